import type { Execution } from '../../../shared/formats/result.ts';
import type { Checked } from '../../../shared/present/export/suite-markdown.ts';
import { SandboxError } from '../sandbox/sandbox.ts';

/** One candidate's outcome, beside the checks on the starting code. */
export interface CheckReport extends Checked {
  start: Execution | null;
  /** The id of the run that keeps it, if it was saved. */
  run?: string;
  /** Present where the candidate is uncommitted work: the files in it that no commit holds. */
  untracked?: string[];
}

export function toUnchecked(outcome: 'rejected' | 'error', reason: string, detail: string): CheckReport {
  const exchange = { request: null, reply: null, replyFormat: 'text', detail } as const;
  return { outcome, reason, exchange, start: null, execution: null, proposal: null };
}

export function unlessSandboxFails(checking: Promise<CheckReport>): Promise<CheckReport> {
  return checking.catch((error) => {
    if (error instanceof SandboxError) return toUnchecked('error', error.reason, error.message);
    throw error;
  });
}
