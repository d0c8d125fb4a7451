import type { Files } from '../formats/common.ts';
import type { Policy } from '../formats/run.ts';
import type { Task } from '../formats/task.ts';
import type { Outliner } from './answer/outline.ts';
import type { Answer, ParsedSubmission, Reader } from './answer/reader.ts';
import { reader1 } from './reader-1/reader.ts';
import { reader2 } from './reader-2/reader.ts';

export type { ParsedSubmission };
/** A `patch` to a suite task is read by git. To any other task it is a reply. */
export type Submission = Answer | { patch: string };

/** The reader of every new run. */
export const LATEST_READER = 2;

const READERS = { 1: reader1, 2: reader2 };

/** A policy that names no reader was stored when there was only one. */
export function readerOf({ reader = 1 }: Pick<Policy, 'reader'>): Reader {
  return READERS[reader];
}

/** Reads an answer by the reader that a policy names. `base` holds the files of the proposal that it corrects. */
export function readAnswer(
  policy: Pick<Policy, 'reader'>,
  task: Task,
  given: Submission,
  outline: Outliner,
  base: Files = {},
): Promise<ParsedSubmission> {
  return readerOf(policy).read(task, 'patch' in given ? { reply: given.patch } : given, outline, base);
}
