import * as z from 'zod';
import { ProjectPath } from '../../../shared/formats/common.ts';
import { Decision, Match, Represented } from '../../../shared/formats/task.ts';
import { EnvironmentFile, ImageName, ProjectFile, SuiteFile } from './suite-file.ts';

export const TASK_FORMAT = 2;

const python = (what: string): z.ZodString =>
  z.string({ error: (issue) => (issue.input === undefined ? undefined : `must be ${what} in quotes`) });
const literal = python('a Python literal');
const expression = python('a Python expression').trim().min(1);
const name = z.string().regex(/^[\p{ID_Start}_]\p{ID_Continue}*$/u, 'must be a Python name');
const label = z.string().trim().min(1).max(200);
const clock = z.enum(['simulated', 'real']).optional();
const headers = z.record(z.string(), z.string());

export const ExchangeStepFile = z.strictObject({
  call: expression.describe("The expected call, with literal arguments, such as fetch('p2')."),
  returns: literal.optional().describe('What the call returns. None by default.'),
  raises: expression.optional().describe('An exception that the call raises, such as Busy(30).'),
});

export const HttpStepFile = z.strictObject({
  request: z.string().describe('The method and URL, such as GET https://shop.example/orders?page=2.'),
  request_headers: headers.optional().describe('Headers that the request must have. Others are free.'),
  request_json: python('JSON text').optional().describe("The request's body, compared as JSON."),
  request_body: z.string().optional().describe("The request's body, compared as text or as a form."),
  status: z.int().min(100).max(599).optional().describe("The response's status. 200 by default."),
  headers: headers.optional().describe("The response's headers."),
  json: python('JSON text').optional().describe("The response's body, as JSON text."),
  body: z.string().optional().describe("The response's body, as text."),
  raises: expression.optional().describe('A failure in place of a response, such as TimeoutError().'),
});

export const CheckFile = z.strictObject({
  id: label.describe('A name that no other check of the task has. It is published even when the check is sealed.'),
  covers: z.array(z.string()).default([]).describe('The requirements that it tests.'),
  public: z.boolean().default(false).describe('Whether the model sees it as an example.'),
  setup: z.string().optional().describe("Python statements, run after the task's own."),
  call: expression.optional().describe('A Python expression. It may use await.'),
  run: z.optional(ProjectPath).describe('In place of call: a file to run as a program.'),
  stdin: z.string().optional().describe("The program's standard input."),
  returns: literal.optional().describe('The expected value, as a Python literal.'),
  raises: z.string().optional().describe("The expected exception's class name, or that of a base class."),
  message: z.string().optional().describe("The expected exception's exact text."),
  prints: z.string().optional().describe('The expected output. Trailing white space is ignored.'),
  unchanged: z.array(name).optional().describe('Variables from setup that hold the same value after the call.'),
  match: z.optional(Match).describe('How values are compared. exact by default.'),
  tolerance: z.number().nonnegative().optional().describe('The absolute difference allowed between numbers.'),
  exchange: z.array(ExchangeStepFile).optional().describe('Exactly the calls expected on api, in order.'),
  http: z.array(HttpStepFile).optional().describe('Exactly the HTTP requests expected, in order.'),
  sleeps: z.array(z.number().nonnegative()).optional().describe('The seconds that the code is expected to sleep.'),
  clock: clock.describe("This check's clock, in place of the task's."),
});
export type CheckFile = z.infer<typeof CheckFile>;

export const LimitsFile = z.strictObject({
  seconds: z.number().positive().max(600).default(5).describe('Time for one check, computing or blocked.'),
  memory_mb: z.int().min(16).max(4096).default(256).describe('Memory for one check, in MiB.'),
});

/** task.toml, as people write it. */
export const TaskFile = z.strictObject({
  format: z
    .literal([1, TASK_FORMAT])
    .optional()
    .describe("The version of this file's format. With 2, data files keep their bytes."),
  title: label.describe('The fault, in a line.'),
  request: z.string().trim().min(1).describe('What the model is asked to do.'),
  editable: z
    .array(ProjectPath)
    .min(1)
    .optional()
    .describe('The files in start/ that a repair may change. In a suite task: those that a model is shown.'),
  function: name.optional().describe('A reply may be this function alone. Its name and signature must stay.'),
  setup: z.string().default('').describe('Python statements, run before each check.'),
  api: z.array(z.string()).optional().describe('The methods of the object api, such as fetch(cursor).'),
  decision: z.optional(Decision).describe('Makes the task a decision control, and names the right decision.'),
  image: ImageName.optional().describe('The image for Docker and Nebius.'),
  tags: z.array(label).default([]).describe('Labels for choosing tasks. They are not part of the contract.'),
  private: z.boolean().default(false).describe('Its runs are never published, only counted.'),
  salt: z.string().min(1).optional().describe('Random text that keeps sealed checks from being guessed.'),
  copied_from: z
    .string()
    .optional()
    .describe("The folder that start/ was copied from, as a path from the task's folder."),
  converted: z.optional(Represented).describe('How many of the tests that init was given its checks stand for.'),
  project: ProjectFile.optional().describe('A commit of a repository, in place of start/.'),
  suite: SuiteFile.optional().describe("The project's own tests."),
  environment: EnvironmentFile.optional().describe('What the suite runs in.'),
  clock: clock.describe("real gives checks the machine's date and time, and real sleeps. simulated by default."),
  limits: LimitsFile.prefault({}),
  requirements: z.record(label, z.string().trim().min(1)).default({}).describe('What a repair must do, by name.'),
  checks: z.array(CheckFile).default([]),
});
export type TaskFile = z.infer<typeof TaskFile>;

export const SCHEMA_FILE = 'task.schema.json';

/** The JSON Schema of task.toml. Draft 7 is the newest that TOML editors read. */
export function formatSchema(): string {
  const { $schema, ...rest } = z.toJSONSchema(TaskFile, {
    io: 'input',
    target: 'draft-7',
    override: dropUnicodePattern,
  });
  return `${JSON.stringify({ $schema, title: 'A patchdesk task', ...rest }, null, 2)}\n`;
}

/** A validator that lacks Unicode properties would refuse every name, or the whole schema. */
function dropUnicodePattern({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.pattern?.includes('\\p{')) delete jsonSchema.pattern;
}
