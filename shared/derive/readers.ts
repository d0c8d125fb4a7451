import type { Files } from '../formats/common.ts';
import type { Policy } from '../formats/run.ts';
import type { Task } from '../formats/task.ts';
import type { Outliner } from './reader-1/outline.ts';
import { type ParsedSubmission, readProposal, type Submission as TextAnswer } from './reader-1/read.ts';
import { readSubmission } from './reader-2/read.ts';

export type { ParsedSubmission };
/** A `patch` to a suite task is read by git. To any other task it is a reply. */
export type Submission = TextAnswer | { patch: string };

/**
 * Reads an answer by the reader that a policy names. `base` holds the files of the proposal that it corrects.
 * Reader 2 is the pure `readSubmission`, followed by CPython's syntax check, which can only turn a patch into `bad-syntax`.
 */
export async function readAnswer(
  { reader = 1 }: Pick<Policy, 'reader'>,
  task: Task,
  given: Submission,
  outline: Outliner,
  base: Files = {},
): Promise<ParsedSubmission> {
  const answer = 'patch' in given ? { reply: given.patch } : given;
  if (reader === 1) return readProposal(task, answer, outline, base);
  const read = readSubmission(task.terms, answer, base);
  const detail = read.kind === 'patch' && (await findSyntaxError(read.proposal.files, outline));
  return detail ? { kind: 'rejected', reason: 'bad-syntax', detail } : read;
}

async function findSyntaxError(files: Files, outline: Outliner): Promise<string | undefined> {
  const paths = Object.keys(files).filter((path) => path.endsWith('.py'));
  const outlines = await outline(paths.map((path) => files[path] ?? ''));
  const at = outlines.findIndex(({ error }) => error);
  const error = outlines[at]?.error;
  return error ? `${paths[at]}${error.line ? `, line ${error.line}` : ''}: ${error.message}` : undefined;
}
