import * as z from 'zod';
import { ProjectPath } from '../../../shared/formats/common.ts';
import type { Suite } from '../../../shared/formats/suite.ts';

export const SUITE_SECONDS = 1800;

const text = z.string().trim().min(1);
export const ImageName = z.string().regex(/^\w[\w./:@-]*$/, 'must be an image name');
const exclude = z.array(text).optional().describe('Paths to leave out of every copy, such as a submodule.');

export const ProjectFile = z.strictObject({
  repository: text.describe("The repository's address, or its path from the task's folder."),
  commit: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, 'must be a full hash, as git rev-parse prints it')
    .describe('The full hash of the starting commit.'),
  exclude,
});

export const SuiteFile = z.strictObject({
  command: text.describe("A shell command that runs the tests, at the project's root."),
  runner: text.optional().describe('The test runner that the command starts. By default: pytest or unittest.'),
  junit: z
    .optional(ProjectPath)
    .describe(
      'The JUnit XML file that it writes, or a pattern of such files, for a runner that patchdesk does not know.',
    ),
  protect: z
    .array(text)
    .optional()
    .describe("Paths that a patch cannot change. By default: tests, their data and the runner's settings."),
  env: z
    .array(z.string().regex(/^[A-Za-z_]\w*$/, "must be a variable's name, without a value"))
    .optional()
    .describe('The names of your variables that the tests get with --sandbox host.'),
  must_pass: z
    .array(text)
    .min(1)
    .optional()
    .describe('The ids of the tests that must pass. By default: all that pass with the reference.'),
  fail_to_pass: z
    .array(text)
    .optional()
    .describe("In place of must_pass: SWE-bench's list, with its ids. If empty, the tests that the reference mends."),
  pass_to_pass: z.array(text).optional().describe("SWE-bench's other list."),
  whole: z
    .strictObject({
      command: text.describe('A shell command that runs the test file in $1.'),
      files: z.array(text).min(1).describe('Patterns of all test files, as in .gitignore.'),
    })
    .optional()
    .describe('What run --whole-suite runs.'),
  seconds: z.number().positive().max(86_400).default(SUITE_SECONDS).describe('Time for one run of the command.'),
});

export const EnvironmentFile = z.strictObject({
  image: ImageName.optional().describe('A ready image, in place of base and install.'),
  base: ImageName.optional().describe('The image on which install runs.'),
  install: z.array(text).optional().describe('Commands that run once, with a network, on the starting code alone.'),
});

/** patchdesk.toml: the settings of `check --base` for a repository. */
export const SettingsFile = z.strictObject({
  project: z.strictObject({ exclude }).optional(),
  suite: SuiteFile.omit({ must_pass: true, fail_to_pass: true, pass_to_pass: true, whole: true })
    .partial({ command: true })
    .extend({ known_failures: z.array(text).optional() })
    .optional(),
  environment: EnvironmentFile.optional(),
});
export type SettingsFile = z.infer<typeof SettingsFile>;

export function toSuite(
  { must_pass: _, pass_to_pass: __, fail_to_pass, ...suite }: z.infer<typeof SuiteFile>,
  environment: Suite['environment'],
): Suite {
  return { ...suite, environment, ...(fail_to_pass && { benchmark: 'swebench' }) };
}
