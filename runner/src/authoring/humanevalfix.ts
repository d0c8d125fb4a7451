import { stringify } from 'smol-toml';
import * as z from 'zod';
import type { Files } from '../../../shared/formats/common.ts';
import { messageOf } from '../../../shared/text.ts';
import { type Sandbox, SandboxError } from '../sandbox/sandbox.ts';
import { callTool } from '../sandbox/tool.ts';
import { InputError } from '../system/errors.ts';
import { parseJsonLines } from '../system/json-lines.ts';
import { readText } from '../system/text.ts';
import { toTask } from '../tasks/load.ts';
import { parseTaskFile } from '../tasks/parse.ts';

const SOURCE = 'solution.py';
/** What HumanEval's own evaluator allows for a whole program. */
const SECONDS = 3;

const Row = z.object({
  task_id: z.string().regex(/^Python\/\d+$/, 'must be Python/N, as in the Python part of HumanEvalPack'),
  prompt: z.string(),
  canonical_solution: z.string(),
  buggy_solution: z.string(),
  entry_point: z.string().regex(/^\w+$/, 'must be a Python name'),
  test: z.string(),
  example_test: z.string().default(''),
});

export type Problem = z.infer<typeof Row> & { id: string; place: string };

export function readProblems(path: string): Problem[] {
  const seen = new Set<string>();
  const read = (row: z.infer<typeof Row>, place: string): Problem | string => {
    if (seen.has(row.task_id)) return `an earlier line has ${row.task_id} too.`;
    seen.add(row.task_id);
    return { ...row, id: row.task_id.replace('/', '-'), place };
  };
  const problems = parseJsonLines(path, readText(path), { schema: Row, read });
  if (problems.length === 0) throw new InputError(`${path}: the file is empty.`);
  return problems;
}

/** The files of a problem's task folder. Its test runs in the sandbox, where each assert is written down. */
export async function convertProblem(problem: Problem, sandbox: Sandbox): Promise<{ files: Files; checks: number }> {
  const { id, prompt, entry_point: entry } = problem;
  const [start, reference] = [prompt + problem.buggy_solution, prompt + problem.canonical_solution];
  const checks = await recordChecks(problem, reference, sandbox);
  const toml = stringify({
    title: `${entry} has a bug`,
    request: `Fix ${entry} so that it does what its docstring says.`,
    editable: [SOURCE],
    setup: `from solution import ${entry}`,
    tags: ['humanevalfix'],
    limits: { seconds: SECONDS },
    requirements: { docstring: `${entry} behaves as its docstring describes.` },
    checks: checks.map((check, index) => ({ id: `assert-${index + 1}`, covers: ['docstring'], ...check })),
  });
  const { file, faults } = parseTaskFile(`${problem.place} as ${id}/task.toml`, toml);
  await toTask(id, file, { [SOURCE]: start }, faults);
  const credit = `# From HumanEvalFix ${problem.task_id} (OctoPack, MIT licence), which builds on OpenAI's HumanEval.\n`;
  return {
    files: { 'task.toml': credit + toml, [`start/${SOURCE}`]: start, [`reference/${SOURCE}`]: reference },
    checks: checks.length,
  };
}

async function recordChecks(problem: Problem, reference: string, sandbox: Sandbox): Promise<Record<string, unknown>[]> {
  const argument = { reference, entry: problem.entry_point, test: problem.test, examples: problem.example_test };
  try {
    const answer = await callTool(sandbox, { module: 'humanevalfix', name: 'convert', argument });
    return z.array(z.record(z.string(), z.unknown())).parse(answer);
  } catch (error) {
    if (!(error instanceof SandboxError) || error.reason !== 'tool-failed') throw error;
    throw new InputError(`${problem.place}: the test of ${problem.task_id} cannot be converted. ${messageOf(error)}`);
  }
}
