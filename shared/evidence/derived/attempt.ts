import { ADVICE } from '../../derive/advice.ts';
import { type ParsedReply, wasDeclined } from '../../derive/delivery.ts';
import { callsServer } from '../../derive/policy.ts';
import { worstTokens } from '../../derive/request.ts';
import { EMPTY_PATCH, isEmptyPrediction, NO_PREDICTION, taskFaultOf } from '../../derive/unchecked.ts';
import type { Attempt, Plan, Run, Transcript } from '../../formats/run.ts';
import { deriveAgent } from './agent.ts';
import { deriveCost, deriveUsage, readRecorded } from './calls.ts';
import { agreed, type Cause, contradicted, type Finding, notDerived, type Part } from './findings.ts';
import { type Answered, deriveFromRecorded, deriveFromReply } from './proposal.ts';
import { unlessRedacted } from './redaction.ts';
import { deriveCopy, deriveRequest } from './request.ts';

export interface AttemptContext extends Answered {
  exchange: Transcript;
  /** The attempt that it corrects. */
  failed?: Attempt;
  plan?: Plan;
  /** On a later verification: the same attempt of the run that it follows, if that is at hand. */
  original?: Attempt;
}

type Derivation = (context: AttemptContext) => Promise<(Finding | null)[]>;

/** Each kind of repairer leaves its own kind of record. */
const BY_ORIGIN: Record<Run['origin'], Derivation> = {
  live: deriveChat,
  replay: deriveRechecked,
  imported: deriveRecorded,
  reference: deriveRecorded,
  scripted: deriveRecorded,
};

export async function deriveAttempt(
  run: Run,
  place: number,
  given: Pick<AttemptContext, 'reader' | 'plan' | 'original'>,
): Promise<Finding[]> {
  const attempt = run.attempts[place] as Attempt;
  const { exchange } = attempt;
  if (!exchange) return deriveWithheld(run, attempt);
  const failed = run.policy.approach === 'correct' ? run.attempts[place - 1] : undefined;
  const context = { run, attempt, exchange, failed, base: failed?.proposal?.files ?? {}, ...given };
  const copy = run.follows ? deriveCopy(exchange, given.original?.exchange) : null;
  if (!run.policy.agent && (attempt.agent || exchange.trajectory)) {
    return [contradicted('request', "It holds an agent's record, and its policy names no agent.")];
  }
  const unchecked = deriveUnchecked(context);
  if (unchecked) return [copy, unchecked].filter((finding) => finding !== null);
  const derive = run.policy.agent ? deriveAgent : BY_ORIGIN[run.origin];
  return [copy, ...(await derive(context))].filter((finding) => finding !== null);
}

/** A task's fault, a missing prediction and an empty one each end an attempt before anything is read. */
function deriveUnchecked({ run, attempt, exchange: { request, reply } }: AttemptContext): Finding | null {
  const { outcome, reason, proposal, calls, agent } = attempt;
  const fault = taskFaultOf(run);
  const isBare = !proposal && !agent && calls.length === 0 && request === null;
  const isRejected = isBare && outcome === 'rejected' && !callsServer(run);
  const agreedIf = (holds: boolean, given: string): Finding =>
    holds ? agreed('outcome') : contradicted('outcome', `It is recorded as ${outcome} (${reason}), ${given}.`);
  // A saved check has an execution of its own, which is judged like any other.
  if (fault && !attempt.execution)
    return agreedIf(isBare && outcome === 'error' && reason === fault, `and its task's start gives error (${fault})`);
  if (reason === NO_PREDICTION) return agreedIf(isRejected && reply === null, 'and it had an answer');
  if (reason !== EMPTY_PATCH || !run.task.terms.suite?.benchmark || agent) return null;
  return agreedIf(isRejected && reply !== null && isEmptyPrediction(run.task, reply), 'and its patch is not empty');
}

function deriveWithheld(run: Run, attempt: Attempt): Finding[] {
  if (run.task.hidden || attempt.kind !== 'correction')
    return [contradicted('request', 'Its request and reply are missing.')];
  const isPriced = attempt.calls.some(({ chargedUsd }) => chargedUsd !== null);
  const ofCalls: Part[] = run.origin === 'live' || attempt.calls.length > 0 ? ['request', 'usage', 'replies'] : [];
  return [...ofCalls, ...(isPriced ? ['cost' as const] : [])]
    .map((part) => notDerived(part, 'sealed'))
    .concat(underivedReading(attempt, 'sealed'));
}

function underivedReading({ proposal, execution }: Attempt, cause: Cause): Finding[] {
  return [...(proposal ? [notDerived('proposal', cause)] : []), ...(execution ? [] : [notDerived('outcome', cause)])];
}

async function deriveChat(context: AttemptContext): Promise<(Finding | null)[]> {
  const { run, attempt, exchange, failed, plan } = context;
  const { request, reply, replyFormat } = exchange;
  const last = attempt.calls.at(-1);
  if (!last && request === null && reply === null) return deriveEnding(context, null);
  if (!last || request === null || replyFormat !== 'chat-completion') {
    return [contradicted('request', "It is live, and does not hold a call with its request and the provider's reply.")];
  }
  const { finding, messages } = deriveRequest(run, request, failed);
  const worst = messages && worstTokens(messages, run.policy);
  const reading = readRecorded(run, last, exchange);
  const fromReply = [
    deriveUsage(attempt.calls, reply, reading),
    ...attempt.calls.map((call) => deriveCost(call, call === last ? reading : null, worst, plan)),
    ...(await deriveEnding(context, reading)),
  ];
  return [
    finding,
    ...fromReply.map((each) => each && unlessRedacted(each, [{ ...exchange, detail: null }, last.finishReason])),
  ];
}

async function deriveRechecked(context: AttemptContext): Promise<(Finding | null)[]> {
  const { run, attempt, exchange, original } = context;
  if (!original) return underivedReading(attempt, 'no-first-run');
  const last = original.calls.at(-1);
  const findings = await deriveEnding(context, last ? readRecorded(run, last, exchange) : null);
  return findings.map((each) => each && unlessRedacted(each, exchange));
}

async function deriveRecorded(context: AttemptContext): Promise<(Finding | null)[]> {
  const { exchange } = context;
  if (exchange.request !== null || exchange.replyFormat !== 'text') {
    return [contradicted('request', `It is ${context.run.origin}, and holds a request or a provider's reply.`)];
  }
  const findings = await deriveAnswered(context, (each) => deriveFromRecorded(each, exchange.reply));
  return findings.map((each) => each && unlessRedacted(each, exchange));
}

/** `reading` is `null` when no request was sent. */
async function deriveEnding(context: AttemptContext, reading: ParsedReply | null): Promise<(Finding | null)[]> {
  if (reading?.kind === 'text') return deriveAnswered(context, (each) => deriveFromReply(each, reading.text));
  const { proposal, outcome, reason } = context.attempt;
  if (proposal) return [contradicted('proposal', 'It has a proposal, and no reply that could give one.')];
  if (reading ? outcome === reading.kind && reason === reading.reason : outcome === 'not-run')
    return [agreed('outcome')];
  const isOwnLimit = outcome === 'refused' && !Object.hasOwn(ADVICE, reason);
  if (isOwnLimit && (!reading || wasDeclined(reading))) return [agreed('outcome')];
  const given = reading ? `its call gives ${reading.kind} (${reading.reason})` : 'it made no call';
  return [contradicted('outcome', `It is recorded as ${outcome} (${reason}); ${given}.`)];
}

/** After an answer, only a fault or a stop on the runner's side can keep its checks from running. */
async function deriveAnswered(
  answered: Answered,
  read: (each: Answered) => Promise<Finding | null>,
): Promise<(Finding | null)[]> {
  const { attempt } = answered;
  const { proposal, execution, outcome, reason } = attempt;
  if (execution) return [await read(answered)];
  if (outcome === 'error' || outcome === 'not-run') {
    if (proposal) return [await read(answered), notDerived('outcome', 'fault')];
    // A reason that the answer itself gives is no fault of the runner's.
    const own = await read({
      ...answered,
      attempt: { ...attempt, outcome: reason === 'asked' ? 'clarify' : 'rejected' },
    });
    if (own?.answer !== 'yes') return [notDerived('outcome', 'fault')];
  }
  if (!proposal && (outcome === 'rejected' || outcome === 'clarify')) return [await read(answered)];
  return [contradicted('outcome', `It is recorded as ${outcome} (${reason}), and it had an answer to check.`)];
}
