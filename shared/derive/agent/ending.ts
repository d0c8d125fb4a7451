import type { Outcome } from '../../formats/result.ts';
import type { ParsedReply } from '../delivery.ts';

export const FINISHED = 'agent-finished';
/** It got no call through and changed nothing, and that is the runner's doing. */
export const UNSERVED = 'agent-unserved';

/** Endings that are the agent's own doing, and what each says. What it left is checked, unless it filled the disk. */
export const AGENT_FAULTS = {
  'agent-crashed': 'The agent ended with an error',
  'agent-forks': 'The agent started more processes than its container allows',
  'agent-memory': 'The agent used more memory than its container has',
  'agent-disk': 'The agent wrote more to its disk than is allowed, so nothing was taken from it',
} as const;

/** Limits of a run or of its campaign. What the agent left is checked, and the run makes no further attempt. */
export const LIMITS_REACHED = {
  'max-run-calls': "The run's calls are used up. Raise --max-run-calls to allow more",
  'max-run-usd': "The run's dollars allow no further call. Raise --max-run-usd to allow more",
  'max-run-seconds': "The agent was still running when the run's time was up. Raise --max-run-seconds to allow more",
  'max-run-bytes': "The run's trajectory has reached the size that a bundle can hold",
  'cap-calls': "The campaign's calls are used up",
  'cap-tokens': "The campaign's tokens allow no further call",
  'cap-usd': "The campaign's dollars allow no further call",
  'cap-seconds': "The campaign's time was up",
  ceiling: "The workspace's ceiling allows no further call",
  overrun: 'A call used more than was reserved for it',
} as const;

export function isLimit(end: string): boolean {
  return Object.hasOwn(LIMITS_REACHED, end);
}

export function isAgentFault(end: string): boolean {
  return Object.hasOwn(AGENT_FAULTS, end);
}

/** Whether the agent had its turn. Any other ending is the doing of the runner, the sandbox or another run's provider. */
export function isScored(end: string): boolean {
  return end === FINISHED || isAgentFault(end) || isLimit(end);
}

/** A sentence on an ending, or `undefined` for one that needs none. */
export function describeEnding(end: string): string | undefined {
  const words: Record<string, string> = { ...AGENT_FAULTS, ...LIMITS_REACHED };
  return Object.hasOwn(words, end) ? `${words[end]}.` : undefined;
}

/** An attempt of which nothing is checked, and whose doing that is. */
export interface Unchecked {
  by: 'provider' | 'runner' | 'budget' | 'agent';
  outcome: Outcome;
  reason: string;
}

/**
 * Why nothing of an agent's attempt is checked, or `null` if what it left is. `last` is the reading of its last call,
 * `isServed` says whether any call was, and `nothing` is the reason why it left nothing to check, if it did not.
 */
export function whyUnchecked(
  end: string,
  isServed: boolean,
  last: ParsedReply | null,
  nothing?: string,
): Unchecked | null {
  if (last?.kind === 'refused' || last?.kind === 'uncertain') {
    return { by: 'provider', outcome: last.kind, reason: last.reason };
  }
  if (!isScored(end)) return { by: 'runner', outcome: isServed ? 'uncertain' : 'not-run', reason: end };
  if (nothing === undefined) return null;
  if (nothing !== 'no-change') return { by: 'agent', outcome: 'rejected', reason: nothing };
  if (!isServed && isLimit(end) && end !== 'max-run-seconds') return { by: 'budget', outcome: 'refused', reason: end };
  return { by: 'agent', outcome: 'rejected', reason: end === FINISHED ? nothing : end };
}
