import { mostCostOf, type Tokens, toPico } from '../../../shared/derive/price.ts';
import { CHANGE_LIMIT } from '../../../shared/derive/prompt-2/change.ts';
import { mostObserved } from '../../../shared/derive/prompt-2/examples.ts';
import { allowanceOf, promptOf, worstTokens } from '../../../shared/derive/request.ts';
import { FEEDBACK_LIMIT } from '../../../shared/derive/wording/feedback.ts';
import { utf8 } from '../../../shared/digest.ts';
import { type AgentPolicy, agentName } from '../../../shared/formats/agent.ts';
import type { Policy, Rates } from '../../../shared/formats/run.ts';
import type { Task, Terms } from '../../../shared/formats/task.ts';
import { formatUsd } from '../../../shared/money.ts';
import { plural } from '../../../shared/text.ts';
import type { Caps, ModelSettings } from '../journal/records.ts';
import { profileOf } from './profiles.ts';

/** The most that some runs can use. */
export interface WorstCase {
  calls: number;
  tokens: Tokens;
  usd: string | null;
}

/** What a campaign would do, for an operator to read before paying for it. */
export interface Estimate extends WorstCase {
  model: string;
  host: string;
  runs: number;
  approach: Policy['approach'];
  price: (Omit<Rates, 'cached'> & { source: 'stated' | 'listed' | 'reported' }) | null;
  caps: Caps;
  /** An agent's input is its own choice, so `tokens` then counts output alone, and `usd` is the sum of its limits. */
  agent?: AgentPolicy;
  /** What leaves this machine, beside each task's request, requirements and examples. */
  files: { task: string; paths: string[]; bytes: number }[];
}

function worstCallsOf(terms: Terms, policy: Policy): Tokens[] {
  const { messages, showsStart, asksForEdits } = promptOf(policy);
  const observed = showsStart ? mostObserved(terms) : 0;
  const change = asksForEdits(terms) ? CHANGE_LIMIT : 0;
  const plus = ({ input, output }: Tokens, more: number): Tokens => ({ input: input + more, output });
  const first = plus(worstTokens(messages(terms, null), policy), observed);
  // The files that a correction shows are at most the starting ones and a whole reply.
  const bare = worstTokens(messages(terms, null, { files: {}, feedback: '' }), policy);
  const correction = plus(bare, observed + change + bare.output + FEEDBACK_LIMIT);
  return [...Array<Tokens>(policy.samples).fill(first), ...Array<Tokens>(policy.corrections).fill(correction)];
}

export function worstCaseOf(tasks: Task[], policy: Policy, price: Rates | null): WorstCase {
  const calls = tasks.flatMap(({ terms }) => worstCallsOf(terms, policy));
  const sum = (side: 'input' | 'output'): number => calls.reduce((total, call) => total + call[side], 0);
  const usd = price && formatUsd(calls.reduce((total, call) => total + mostCostOf(call, price), 0n));
  return { calls: calls.length, tokens: { input: sum('input'), output: sum('output') }, usd };
}

function worstCaseOfAgent(runs: number, agent: AgentPolicy, policy: Policy): WorstCase & { agent: AgentPolicy } {
  const { calls, usd } = agent.limits;
  const tokens = { input: 0, output: runs * calls * allowanceOf(policy) };
  return { calls: runs * calls, tokens, usd: usd && formatUsd(BigInt(runs) * toPico(usd)), agent };
}

function priceToShow({ price, endpoint }: ModelSettings): Estimate['price'] {
  if (price) {
    const { input, output, written, readAt } = price;
    return { input, output, ...(written && { written }), source: readAt ? 'listed' : 'stated' };
  }
  const { models } = profileOf(endpoint.provider);
  const reported = Object.hasOwn(models, endpoint.model) ? models[endpoint.model] : null;
  return reported ? { ...reported, source: 'reported' } : null;
}

export function estimate(tasks: Task[], policy: Policy, calling: ModelSettings, caps: Caps): Estimate {
  const price = priceToShow(calling);
  const { model, baseUrl } = calling.endpoint;
  const files = tasks.map(({ id, terms }) => ({
    task: id,
    paths: Object.keys(terms.files).sort(),
    bytes: utf8(Object.values(terms.files).join('')).length,
  }));
  const { approach } = policy;
  const { agent } = policy;
  const worst = agent ? worstCaseOfAgent(tasks.length, agent, policy) : worstCaseOf(tasks, policy, price);
  return { model, host: new URL(baseUrl).host, runs: tasks.length, approach, ...worst, price, caps, files };
}

const PRICE_SOURCES = {
  stated: 'as --price states',
  listed: 'as the provider lists now',
  reported: 'as reported in October 2026; a cap uses the current price',
};

export function describeEstimate(plan: Estimate): string {
  const { model, host, runs, approach, calls, tokens, usd, price, caps, agent } = plan;
  const input = agent ? 'as much input as the agent sends,' : `${tokens.input} input`;
  const limits = [
    caps.usd !== null && `$${caps.usd}`,
    caps.calls !== null && plural(caps.calls, 'call'),
    caps.tokens !== null && plural(caps.tokens, 'token'),
    caps.seconds !== null && `${caps.seconds} s`,
  ].filter(Boolean);
  return [
    `Plan: ${plural(runs, 'run')} of ${model} at ${host}, approach ${approach}.`,
    agent &&
      `Agent: ${agentName(agent)}, with ${plural(agent.limits.calls, 'call')}, ${agent.limits.usd ? `$${agent.limits.usd}, ` : ''}${agent.limits.seconds} s for each run.`,
    `Worst case: ${plural(calls, 'call')}, ${input} and ${tokens.output} output tokens${usd ? `, $${usd}` : ''}.`,
    price && `Price: $${price.input} in and $${price.output} out for a million tokens, ${PRICE_SOURCES[price.source]}.`,
    price?.written && `Input that the provider writes to its cache counts as $${price.written}.`,
    limits.length > 0 && `Caps: ${limits.join(', ')}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function describeFiles({ host, files, agent }: Estimate): string {
  if (agent) return `Each task's request goes to ${host}, with whatever the agent reads of its project.`;
  const lines = files.map(({ task, paths, bytes }) => `  ${task}: ${paths.join(', ')} (${plural(bytes, 'byte')})`);
  return [`These files go to ${host}, with each task's request, requirements and public examples:`, ...lines].join(
    '\n',
  );
}
