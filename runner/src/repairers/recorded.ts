import type { Submission } from '../../../shared/derive/readers.ts';
import { NO_PREDICTION } from '../../../shared/derive/unchecked.ts';
import type { Attempt } from '../../../shared/formats/run.ts';
import type { Journal } from '../journal/journal.ts';
import { readCall } from '../metering/meter.ts';
import type { StopController } from '../metering/stop-controller.ts';
import { InputError } from '../system/errors.ts';
import type { LoadedTask } from '../tasks/load.ts';
import { NO_TRANSCRIPT, notRun, type Order, type Proposer, type ProposerResult } from './proposer.ts';

const UNANSWERED = {
  outcome: 'rejected',
  reason: NO_PREDICTION,
  detail: 'The predictions hold none for this task.',
  isOpen: false,
} as const;

function textOf(answer: Submission): string | null {
  if ('files' in answer) return null;
  if ('reply' in answer) return answer.reply;
  if ('patch' in answer) return answer.patch;
  return 'source' in answer ? answer.source : answer.completion;
}

/** Returns recorded answers in their order. */
export function recordedProposer(answers: Submission[], halt: StopController): Proposer {
  return {
    available: answers.length,
    async propose({ number }) {
      const answer = answers[number - 1];
      if (!answer) return { calls: [], exchange: NO_TRANSCRIPT, ended: UNANSWERED };
      const proposed = { calls: [], exchange: { ...NO_TRANSCRIPT, reply: textOf(answer) } };
      return halt.stop ? { ...proposed, ended: notRun(halt.stop) } : { ...proposed, answer };
    },
  };
}

/** Returns the answers of a finished run again, from the journal, for a later verification. It makes no call. */
export function followingProposer(journal: Journal, first: string): Proposer {
  const attempts = journal.runs.attempts(first);
  const { answers } = journal.runs.planned(first);
  const storedReply = (number: number): Submission | undefined => {
    const { agent, outcome, execution } = attempts[number - 1] as Attempt;
    if (agent) {
      const left = journal.agents.session(first, number)?.left;
      return left && 'answer' in left && (execution || outcome === 'error') ? left.answer : undefined;
    }
    const call = journal.calls.ofAttempt(first, number).at(-1);
    const reading = call?.delivery && readCall(journal.campaigns.find(call.campaign), call, call.delivery);
    return reading?.kind === 'text' ? { reply: reading.text } : undefined;
  };
  return {
    available: attempts.length,
    async propose({ number }): Promise<ProposerResult> {
      const { outcome, reason, agent, exchange: earlier = NO_TRANSCRIPT } = attempts[number - 1] as Attempt;
      const { request, reply, replyFormat, detail } = earlier;
      const proposed = { calls: [], agent, exchange: { request, reply, replyFormat } };
      const answer = answers?.[number - 1] ?? storedReply(number);
      return answer ? { ...proposed, answer } : { ...proposed, ended: { outcome, reason, detail, isOpen: false } };
    },
  };
}

export const BASELINES = ['reference', 'unchanged'] as const;

/** A run for each task that needs no model: its reference repair, or its starting code. */
export function baselineOrders(tasks: LoadedTask[], baseline: (typeof BASELINES)[number]): Required<Order>[] {
  return tasks.map((loaded) => {
    const patch = baseline === 'reference' ? loaded.patches?.reference : undefined;
    if (patch !== undefined) return { loaded, model: baseline, answers: [{ patch }] };
    const files = baseline === 'reference' ? loaded.reference : {};
    if (files) return { loaded, model: baseline, answers: [{ files }] };
    throw new InputError(
      `${loaded.folder} has no ${loaded.patches ? 'reference.patch' : 'reference/ folder'}. Add one, or leave the task out.`,
    );
  });
}
