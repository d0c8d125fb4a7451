import type { Outcome } from '../../../shared/formats/result.ts';
import type { Call, Exchange } from '../../../shared/formats/run.ts';
import type { Stop } from '../journal/records.ts';
import type { Message } from '../models/model.ts';
import type { Answer } from '../proposal/read.ts';

/** An attempt that ended with no verdict. One that `isOpen` has used nothing up, so `resume` makes it again. */
export interface Ended {
  outcome: Outcome;
  reason: string;
  detail?: string;
  isOpen: boolean;
}

/** What an attempt got to work with: an answer, or the reason why there is none. */
export type Offer = { calls: Call[]; exchange: Exchange } & ({ answer: Answer } | { ended: Ended });

export interface Turn {
  run: string;
  number: number;
  messages(): Message[];
}

/** Where a run's answers come from: a model, a file, or the run that it verifies again. */
export interface Proposer {
  /** How many answers it can give. */
  available: number;
  propose(turn: Turn): Promise<Offer>;
}

export const NO_EXCHANGE: Exchange = { request: null, reply: null, replyFormat: 'text' };

export function notRun(stop: Stop): Ended {
  return { outcome: 'not-run', reason: stop.reason, detail: 'The campaign stopped first.', isOpen: true };
}
