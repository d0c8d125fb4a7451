import { FINAL_REFUSALS } from '../../../../shared/derive/advice.ts';
import { describeEnding, type Unchecked, whyUnchecked } from '../../../../shared/derive/agent/ending.ts';
import { condenseReply, requestAt } from '../../../../shared/derive/agent/trajectory.ts';
import type { ParsedReply } from '../../../../shared/derive/delivery.ts';
import { protocolOf } from '../../../../shared/derive/protocols/registry.ts';
import type { Trajectory } from '../../../../shared/formats/agent.ts';
import type { Call } from '../../../../shared/formats/run.ts';
import { wasDeclined } from '../../../../shared/judge/summary.ts';
import { excerpt } from '../../../../shared/text.ts';
import type { StoredSession } from '../../journal/agents.ts';
import type { Stop } from '../../journal/records.ts';
import { NO_TRANSCRIPT, type NoVerdict, notRun, type Proposer, type ProposerResult, type Turn } from '../proposer.ts';
import { type AgentContext, runAgent } from './session.ts';

const CUT_SHORT = 'The runner stopped while the agent was at work.';
const NOT_CONTINUED = 'An agent is never continued, and its calls stay charged. Run the task anew.';

/** Runs an agent. Its result is read back from the journal, so a fresh session and a stored one take the same path. */
export function agentProposer(context: AgentContext): Proposer {
  return {
    available: Number.POSITIVE_INFINITY,
    async propose(turn) {
      const earlier = recall(context, turn);
      const isSpent = earlier && !('ended' in earlier && earlier.ended.isOpen);
      if (!isSpent && !context.halt.stop) await runAgent(context, turn);
      const result = isSpent ? earlier : recall(context, turn);
      return result ?? { calls: [], exchange: NO_TRANSCRIPT, ended: notRun(context.halt.stop as Stop) };
    },
  };
}

function recall({ journal, meter }: AgentContext, { run, number }: Turn): ProposerResult | null {
  const stored = journal.agents.session(run, number);
  if (!stored) return null;
  const bodies = journal.agents.bodies(run, number);
  const entries = journal.calls.ofAttempt(run, number);
  const whole = (entry: (typeof entries)[number]) => ({ ...entry, request: requestAt(bodies, entry.request) ?? '' });
  const settled = entries.map((entry) =>
    entry.settled ? entry : { ...meter.recover(whole(entry)), request: entry.request },
  );
  const calls = settled.map(({ id, settled: call }) => ({ id, ...(call as Call) }));
  const { session, request, refused, removed, setAside, log } = stored;
  const trajectory: Trajectory = {
    ...{ request, bodies },
    calls: settled.map(({ id, request, delivery, protocol }) => ({
      id,
      request,
      reply: condenseReply(protocolOf({ protocol }), delivery?.body ?? null),
    })),
    ...{ refused, ...(removed && { removed }), setAside, log },
  };
  const proposed = { calls, agent: session, exchange: { ...NO_TRANSCRIPT, trajectory } };
  const last = settled.at(-1);
  const ended = toEnding(stored, calls, meter.read(last && whole(last)));
  if (ended) return { ...proposed, ended };
  const { answer } = stored.left as Extract<StoredSession['left'], { answer: unknown }>;
  return { ...proposed, answer, exchange: { ...proposed.exchange, detail: describeEnding(session.end) } };
}

/** Why nothing is checked, or `null` if what the agent left is. One that used nothing up may start again. */
function toEnding(
  { session, left, cause, log }: StoredSession,
  calls: Call[],
  last: ParsedReply | null,
): NoVerdict | null {
  const isServed = !calls.every(wasDeclined);
  const nothing = left && 'reason' in left ? left : null;
  const unchecked = whyUnchecked(session.end, isServed, last, nothing?.reason);
  if (!unchecked) return null;
  const { outcome, reason } = unchecked;
  const isOpen =
    !isServed && outcome !== 'rejected' && !FINAL_REFUSALS.includes(reason) && !reason.startsWith('max-run-');
  const details: Record<Unchecked['by'], (string | false | undefined)[]> = {
    provider: [last !== null && 'detail' in last && last.detail, isServed && 'The agent is not scored.'],
    runner: [cause ?? CUT_SHORT, isServed && NOT_CONTINUED],
    budget: [cause],
    agent: [
      nothing?.reason !== session.end && describeEnding(session.end),
      nothing?.detail,
      lastWords(session.exitCode, log),
    ],
  };
  return { outcome, reason, isOpen, detail: details[unchecked.by].filter(Boolean).join(' ') };
}

function lastWords(exitCode: number | undefined, log: string): string | false {
  const line = excerpt(log.trim().split('\n').at(-1) ?? '', 300);
  return Boolean(exitCode) && `Its exit status was ${exitCode}${line ? `, after: ${line}` : '.'}`;
}
