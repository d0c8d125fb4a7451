import type { Files } from '../../formats/common.ts';
import type { Attempt, Proposal } from '../../formats/run.ts';
import type { Task } from '../../formats/task.ts';
import type { Outliner } from './outline.ts';

export type Answer = { reply: string } | { source: string } | { completion: string } | { files: Files };

export type ParsedSubmission =
  | { kind: 'patch'; proposal: Proposal; summary?: string }
  | { kind: 'question'; question: string }
  | { kind: 'rejected'; reason: string; detail: string };

/** An attempt as it is stored. `base` holds the files of the proposal that it corrects. */
export interface Recorded {
  task: Task;
  attempt: Pick<Attempt, 'proposal' | 'outcome' | 'reason'>;
  base: Files;
}

/** One version of the rules that read an answer. All but `read` is for verification, which never starts CPython. */
export interface Reader {
  read(task: Task, answer: Answer, outline: Outliner, base: Files): Promise<ParsedSubmission>;
  /** As much of `read` as needs no CPython. `null` where that is nothing. */
  reread(task: Task, answer: Answer, base: Files): Promise<ParsedSubmission | null>;
  /** Whether the steps that `reread` left out can have led from its result to the record. */
  mayRestOnPython(recorded: Recorded, answer: Answer, reread: ParsedSubmission | null): boolean;
  /** Whether checks that are still sealed can have led from the reply to the record. */
  mayRestOnHiddenChecks(recorded: Recorded, reply: string): boolean;
}
