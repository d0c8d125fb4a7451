import type { Attempt, AttemptSummary, Origin, Policy } from '../formats/run.ts';
import { isDecided } from '../judge/outcome.ts';
import { isAgentFault, isLimit } from './agent/ending.ts';

export const NO_MORE_ANSWERS = 'no-more-answers';

/** Whether its answers come from a server. A scripted agent calls one that plays replies written in advance. */
export function callsServer({ origin, policy }: { origin: Origin; policy: Policy }): boolean {
  return origin === 'live' || (origin === 'scripted' && policy.agent !== undefined);
}

export function kindOfAttempt({ approach }: Policy, number: number): Attempt['kind'] {
  return approach === 'correct' && number > 1 ? 'correction' : 'answer';
}

/** Why no attempt follows this one, or `null` if one does. `available` counts the answers that the run can get. */
export function stoppingReason(
  policy: Policy,
  { number, outcome, agent }: Pick<Attempt, 'number' | 'outcome'> & Pick<AttemptSummary, 'agent'>,
  available: number,
): string | null {
  if (agent && isLimit(agent.end)) return agent.end;
  const reason = reasonByApproach(policy, number, outcome, available);
  return reason && agent && isAgentFault(agent.end) && isDecided(outcome) ? agent.end : reason;
}

function reasonByApproach(
  policy: Policy,
  number: number,
  outcome: Attempt['outcome'],
  available: number,
): string | null {
  if (policy.approach === 'sample') {
    if (number === policy.samples) return 'samples-drawn';
  } else {
    if (outcome !== 'failed') return outcome;
    if (policy.approach === 'single') return 'single-answer';
    if (number > policy.corrections) return 'corrections-used';
  }
  return number === available ? NO_MORE_ANSWERS : null;
}

/** Whether the instrument, and not the answer, left an attempt without a verdict. Only then may a run be followed. */
export function isUnseen({ outcome, reason }: Pick<Attempt, 'outcome' | 'reason'>): boolean {
  return (outcome === 'inconclusive' || outcome === 'error') && reason !== 'no-checks';
}
