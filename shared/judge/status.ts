import { digestOf } from '../digest.ts';
import type { Ending, Observation } from '../formats/observation.ts';
import type { CheckReason, CheckResult, Failure, Status } from '../formats/result.ts';
import type { Check, Terms } from '../formats/task.ts';
import { isSameCall } from './exchange.ts';
import { requestMismatch, toRequestLine } from './http.ts';
import { firstDifference, type MatchOptions } from './values/compare.ts';
import { keyOf } from './values/key.ts';
import { parseValue } from './values/parse.ts';
import { orNull } from './values/value.ts';

/** Sleeps are floats that code computes, so the last bits may differ from the task's decimal. */
const SLEEP_SLACK = 1e-9;

/** The one place where a check and an observation become a status. The runner decides with it; verifiers recheck. */
export function judge(terms: Terms, check: Check, observation: Observation): { status: Status; reason: CheckReason } {
  if (observation.end.kind === 'fault') return { status: 'inconclusive', reason: observation.end.fault };
  const failure =
    limitFailure(observation) ??
    strayCallFailure(terms, check, observation) ??
    endingFailure(check, observation) ??
    missingCallFailure(check, observation) ??
    sleepFailure(check, observation) ??
    changedInputFailure(check, observation);
  return failure ? { status: 'failed', reason: failure } : { status: 'passed', reason: 'as-expected' };
}

export async function toResult(terms: Terms, check: Check, observation: Observation): Promise<CheckResult> {
  const verdict = judge(terms, check, observation);
  if (verdict.status !== 'failed') return { id: check.id, ...verdict, observation };
  const failure = [check.id, check.call ?? check.run, verdict.reason, symptomOf(verdict.reason, check, observation)];
  return { id: check.id, ...verdict, fingerprint: (await digestOf(failure)).slice(0, 12), observation };
}

function limitFailure({ end, stdout, stderr }: Observation): Failure | null {
  if (end.kind === 'limit') return end.limit === 'output' ? 'output-limit' : end.limit;
  return stdout?.cut || stderr?.cut ? 'output-limit' : null;
}

function strayCallFailure(terms: Terms, check: Check, { end, calls = [], requests = [] }: Observation): Failure | null {
  const callsFit = calls.every((call, index) => {
    const step = check.exchange?.[index];
    return step && isSameCall(terms.api ?? [], step.call, call);
  });
  const requestsFit = requests.every((request, index) => {
    const step = check.http?.[index];
    return step && requestMismatch(step, request) === null;
  });
  return callsFit && requestsFit && end.kind !== 'stopped' ? null : 'wrong-api-call';
}

function endingFailure(check: Check, { end, stdout }: Observation): Failure | null {
  if (end.kind === 'raised' && !isExpectedException(check, end)) return 'exception';
  if (end.kind === 'exited' && (check.run === undefined || end.code !== 0)) return 'exit';
  if (end.kind !== 'raised' && check.raises !== undefined) return 'wrong-value';
  if (check.returns !== undefined && !(end.kind === 'returned' && isSameLiteral(check.returns, end.value, check))) {
    return 'wrong-value';
  }
  return check.prints === undefined || trimOutput(check.prints) === trimOutput(stdout?.text ?? '')
    ? null
    : 'wrong-value';
}

function isExpectedException(check: Check, end: Extract<Ending, { kind: 'raised' }>): boolean {
  if (end.phase !== 'call' || check.raises === undefined || !end.types.includes(check.raises)) return false;
  return check.message === undefined || check.message === end.message;
}

function missingCallFailure(
  { exchange = [], http = [] }: Check,
  { calls = [], requests = [] }: Observation,
): Failure | null {
  return calls.length === exchange.length && requests.length === http.length ? null : 'wrong-api-call';
}

function sleepFailure({ sleeps: expected, tolerance = 0 }: Check, { sleeps = [] }: Observation): Failure | null {
  if (!expected) return null;
  const isClose = (seconds: number, index: number): boolean =>
    Math.abs(seconds - (sleeps[index] ?? Number.NaN)) <= tolerance + SLEEP_SLACK;
  return sleeps.length === expected.length && expected.every(isClose) ? null : 'wrong-sleep';
}

/** The first variable of `unchanged` that was not seen to keep its value. */
export function changedInput(check: Check, { watched = [] }: Observation): string | undefined {
  return check.unchanged?.find((name) => {
    const seen = watched.find((each) => each.name === name);
    return !seen || !isSameLiteral(seen.before, seen.after);
  });
}

function changedInputFailure(check: Check, observation: Observation): Failure | null {
  return changedInput(check, observation) === undefined ? null : 'input-changed';
}

/** What sets one failure of a check apart from another. Messages, times and addresses vary by machine and are left out. */
function symptomOf(reason: CheckReason, check: Check, observation: Observation): unknown {
  const { end, stdout, calls = [], requests = [] } = observation;
  const withoutAddresses = (text: string): string => text.replace(/ at 0x[0-9a-f]+/gi, '');
  if (reason === 'wrong-api-call') return [...calls, ...requests.map(toRequestLine)].map(withoutAddresses);
  if (reason === 'wrong-sleep') return observation.sleeps?.length ?? 0;
  if (reason === 'input-changed') return changedInput(check, observation);
  if (reason === 'exception' && end.kind === 'raised') return end.types[0];
  if (reason !== 'wrong-value') return null;
  const value =
    end.kind === 'returned' ? orNull(() => keyOf(parseValue(withoutAddresses(end.value)), 'identity')) : null;
  return [value, check.prints === undefined ? null : withoutAddresses(trimOutput(stdout?.text ?? ''))];
}

/** Whether two literals hold the same value. Text that is no literal matches nothing. */
function isSameLiteral(expected: string, observed: string, comparison: MatchOptions = {}): boolean {
  // Most checks pass, in the same words. Only nan and opaque objects can differ from themselves.
  if (expected === observed && !/<|nan/i.test(expected)) return true;
  return orNull(() => firstDifference(parseValue(expected), parseValue(observed), comparison) === null) ?? false;
}

/** A program's output without white space at the end of its lines or of the whole. */
export function trimOutput(text: string): string {
  return text
    .split('\n')
    .map((line) => line.trimEnd())
    .join('\n')
    .trimEnd();
}
