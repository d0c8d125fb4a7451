import { whyUnchecked } from '../../derive/agent/ending.ts';
import { AGENT_PROMPT, agentRequest } from '../../derive/agent/request.ts';
import { requestAt } from '../../derive/agent/trajectory.ts';
import { worstOfRequest } from '../../derive/agent/worst.ts';
import type { ParsedReply } from '../../derive/delivery.ts';
import { dialectOf } from '../../derive/dialects.ts';
import { findProtocol, protocolOf } from '../../derive/protocols/registry.ts';
import { canonicalJson } from '../../digest.ts';
import type { AgentPolicy, AgentSession, Trajectory } from '../../formats/agent.ts';
import type { Attempt, Call, Plan, Run, Transcript } from '../../formats/run.ts';
import { wasDeclined } from '../../judge/summary.ts';
import { jsonIn } from '../../text.ts';
import { deriveCost, deriveUsage, readRecorded } from './calls.ts';
import { agreed, contradicted, type Finding, notDerived } from './findings.ts';
import { isRedactionOf, unlessRedacted } from './redaction.ts';

interface Context {
  run: Run;
  attempt: Attempt;
  exchange: Transcript;
  failed?: Attempt;
  plan?: Plan;
  original?: Attempt;
}

/** Each call is read again, and a trajectory names a whole conversation in a few bytes, so a forged one could stall a reader. */
const MOST_READ_CHARACTERS = 2 ** 31;
/** Why an agent can leave nothing to check, beside what a reader of its files can reject. */
const NOTHING_LEFT = ['no-change', 'too-large', 'no-code', 'agent-disk'];

/** An agent's calls follow from its trajectory. Its proposal does not: that would take running it again. */
export async function deriveAgent(context: Context): Promise<(Finding | null)[]> {
  const { run, attempt, exchange, plan } = context;
  if (run.follows) return deriveRechecked(context);
  const { trajectory } = exchange;
  const { agent: session, calls } = attempt;
  if (!trajectory || !session) {
    const isUnbegun = !trajectory && !session && calls.length === 0 && attempt.outcome === 'not-run';
    return [isUnbegun ? agreed('outcome') : contradicted('request', "It is an agent's, and holds no trajectory.")];
  }
  if (!listsEachCall(trajectory, calls)) return [contradicted('usage', 'Its trajectory does not list its calls.')];
  const isKnown = dialectOf(run.provider) && calls.every(({ protocol }) => findProtocol(protocol));
  if (run.policy.agent?.prompt !== AGENT_PROMPT || !isKnown) return [notDerived('request', 'newer')];
  const findings: (Finding | null)[] = [deriveTask(context, trajectory), deriveLimits(run, attempt)];
  let last: ParsedReply | null = null;
  let characters = 0;
  for (const [place, { request: places, reply }] of trajectory.calls.entries()) {
    const request = requestAt(trajectory.bodies, places);
    if (request === null) return [contradicted('request', `Its trajectory lacks the request of call ${place + 1}.`)];
    characters += request.length;
    if (characters > MOST_READ_CHARACTERS) return [contradicted('request', 'Its requests are too long to be read.')];
    const call = calls[place] as Call;
    last = readRecorded(run, call, { request, reply, replyFormat: 'chat-completion' });
    const ofCall = deriveCall(run, call, { request, reply, reading: last }, plan);
    findings.push(...ofCall.map((each) => each && inCall(place + 1, each)));
  }
  return [
    ...findings,
    ...deriveEnding(attempt, session, last).map((each) => unlessRedacted(each, trajectory.calls.at(-1))),
  ];
}

function listsEachCall({ calls: listed }: Trajectory, calls: Call[]): boolean {
  const isInOrder = listed.every(({ id }, place) => id === calls[place]?.id && id > (listed[place - 1]?.id ?? 0));
  return isInOrder && listed.length === calls.length;
}

function inCall(number: number, finding: Finding): Finding {
  return finding.answer === 'no' ? { ...finding, detail: `Call ${number}: ${finding.detail}` } : finding;
}

function deriveTask({ run, failed }: Context, { request }: Trajectory): Finding {
  const expected = agentRequest(run.task, run.policy, failed);
  if (request === expected) return agreed('request');
  if (isRedactionOf(request, expected)) return notDerived('request', 'redacted');
  const finding = contradicted('request', 'What its agent was asked is not what the task and the policy give.');
  return unlessRedacted(finding, failed?.execution);
}

function deriveLimits({ policy, attempts }: Run, { number }: Attempt): Finding | null {
  const { calls: most } = (policy.agent as AgentPolicy).limits;
  const made = attempts.slice(0, number).reduce((sum, { calls }) => sum + calls.length, 0);
  return made > most ? contradicted('attempts', `Its run made ${made} calls, and its policy allows ${most}.`) : null;
}

function deriveCall(
  run: Run,
  call: Call,
  { request, reply, reading }: { request: string; reply: string | null; reading: ParsedReply },
  plan?: Plan,
): (Finding | null)[] {
  const bounded = protocolOf(call).bound(run, run.policy, jsonIn(request));
  const isOurs = 'body' in bounded && JSON.stringify(bounded.body) === request;
  const worst = isOurs ? worstOfRequest(request, bounded) : undefined;
  const stray = contradicted('request', 'Its request is not one that the policy lets through.');
  const cost = deriveCost(call, reading, worst, plan);
  return [
    isOurs ? agreed('request') : unlessRedacted(stray, request),
    unlessRedacted(deriveUsage([call], reply, reading), reply),
    cost && unlessRedacted(cost, [request, reply]),
  ];
}

function deriveEnding(attempt: Attempt, { end }: AgentSession, last: ParsedReply | null): Finding[] {
  const { outcome, reason, proposal, execution, calls } = attempt;
  const isServed = !calls.every(wasDeclined);
  const unchecked = whyUnchecked(end, isServed, last);
  const isRecorded = (given: typeof unchecked): boolean =>
    !proposal && given?.outcome === outcome && given.reason === reason;
  const otherwise = contradicted(
    'outcome',
    `It is recorded as ${outcome} (${reason}), which its calls and its ending do not give.`,
  );
  if (unchecked) return [isRecorded(unchecked) ? agreed('outcome') : otherwise];
  if (execution) return [notDerived('proposal', 'agent')];
  if (outcome === 'error' || outcome === 'not-run') return [notDerived('outcome', 'fault')];
  const isNothing = NOTHING_LEFT.some((nothing) => isRecorded(whyUnchecked(end, isServed, last, nothing)));
  return [isNothing || (outcome === 'rejected' && !proposal) ? notDerived('outcome', 'agent') : otherwise];
}

/** A later verification runs no agent. It checks the proposal of the run that it follows. */
function deriveRechecked({ attempt, original }: Context): Finding[] {
  if (!original) return [notDerived(attempt.proposal ? 'proposal' : 'outcome', 'no-first-run')];
  if (!original.proposal && original.outcome === 'error') return [notDerived('proposal', 'agent')];
  const isSame = (part: 'proposal' | 'agent'): boolean =>
    canonicalJson(attempt[part] ?? null) === canonicalJson(original[part] ?? null);
  if (!attempt.proposal && (attempt.outcome === 'error' || attempt.outcome === 'not-run'))
    return [notDerived('outcome', 'fault')];
  const isCopy =
    isSame('proposal') && isSame('agent') && (attempt.proposal !== null || attempt.reason === original.reason);
  return [isCopy ? agreed('proposal') : contradicted('proposal', 'It is not the proposal of the run that it follows.')];
}
