import type { Submission } from '../../../shared/derive/readers.ts';
import type { Message } from '../../../shared/derive/wording/message.ts';
import type { Outcome } from '../../../shared/formats/result.ts';
import type { Attempt, Call, Transcript } from '../../../shared/formats/run.ts';
import type { Stop } from '../journal/records.ts';
import type { LoadedTask } from '../tasks/load.ts';

/** The attempt for which an answer is wanted. */
export interface Turn {
  run: string;
  number: number;
  /** The attempt that it corrects. */
  failed?: Attempt;
  messages(): Message[];
}

/** An attempt that ended with no verdict. One that `isOpen` has used nothing up, so `resume` makes it again. */
export interface NoVerdict {
  outcome: Outcome;
  reason: string;
  detail?: string;
  isOpen: boolean;
}

/** What an attempt got to work with: an answer, or the reason why there is none. */
export type ProposerResult = { calls: Call[]; exchange: Transcript; agent?: Attempt['agent'] } & (
  | { answer: Submission }
  | { ended: NoVerdict }
);

/** Where a run's answers come from: a model, a file, or the run that it verifies again. */
export interface Proposer {
  /** How many answers it can give. */
  available: number;
  propose(turn: Turn): Promise<ProposerResult>;
}

export const NO_TRANSCRIPT: Transcript = { request: null, reply: null, replyFormat: 'text' };

export function notRun(stop: Stop): NoVerdict {
  return { outcome: 'not-run', reason: stop.reason, detail: 'The campaign stopped first.', isOpen: true };
}

/** A run that is asked for. */
export interface Order {
  loaded: LoadedTask;
  model: string;
  /** Recorded answers, in order. Absent when a model is asked. */
  answers?: Submission[];
}

/** The runs that a file of answers asks for, and the number of its answers that are for other tasks. */
export interface RecordedOrders {
  orders: Required<Order>[];
  skipped: number;
}
