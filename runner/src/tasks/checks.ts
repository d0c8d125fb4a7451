import type { Files } from '../../../shared/formats/common.ts';
import {
  LONGEST_MESSAGE,
  MOST_SLEEPS,
  STREAM_LIMIT_BYTES,
  VALUE_LIMIT_BYTES,
} from '../../../shared/formats/observation.ts';
import type { Check, ExchangeStep, HttpStep } from '../../../shared/formats/task.ts';
import { toBoundCall } from '../../../shared/judge/exchange.ts';
import { parseRequestLine } from '../../../shared/judge/http.ts';
import { trimOutput } from '../../../shared/judge/status.ts';
import { formatCall, formatValue } from '../../../shared/judge/values/format.ts';
import { parseJsonValue } from '../../../shared/judge/values/json.ts';
import { keyOf } from '../../../shared/judge/values/key.ts';
import { parseCall, parseValue } from '../../../shared/judge/values/parse.ts';
import { parseSignature } from '../../../shared/judge/values/signature.ts';
import { ValueError } from '../../../shared/judge/values/value.ts';
import { suggestNearest } from '../system/nearest.ts';
import { adviceOnCharacters, type Faults } from './faults.ts';
import type { CheckFile, TaskFile } from './file.ts';
import type { FieldPath } from './positions.ts';

type ReportProblem = (path: FieldPath, problem: string) => void;

/** Returns a task's checks in canonical form, which does not depend on spacing, quotes or defaults. */
export function toChecks(file: TaskFile, files: Files, faults: Faults): Check[] {
  for (const [index, signature] of (file.api ?? []).entries()) {
    tryReading(
      () => parseSignature(signature),
      (problem) => faults.add(['api', index], problem),
    );
  }
  faults.assertNone();
  if (file.checks.length === 0 && !file.decision) faults.add(['checks'], 'a task needs at least one [[checks]] table.');
  const ids = new Set<string>();
  return file.checks.map((check, index) => {
    const report: ReportProblem = (path, problem) => faults.add(['checks', index, ...path], problem);
    if (ids.has(check.id)) report(['id'], 'duplicate id: an earlier check has it.');
    ids.add(check.id);
    reportFieldConflicts(check, report);
    reportUnknownNames(check, file, files, report);
    const canonical = toCheck({ clock: file.clock, ...check }, file.api ?? [], report);
    reportUnobservable(canonical, report);
    return canonical;
  });
}

function reportFieldConflicts(check: CheckFile, report: ReportProblem): void {
  const has = (field: keyof CheckFile): boolean => check[field] !== undefined;
  if (has('call') === has('run')) report([], 'it needs either call or run.');
  if (has('returns') && has('raises')) report(['raises'], 'a check has returns or raises, not both.');
  if (!has('returns') && !has('raises') && !has('prints'))
    report([], 'it expects nothing. Add returns, raises or prints, or run `patchdesk init DIR --record`.');
  if (has('message') && !has('raises')) report(['message'], 'it needs raises.');
  if (has('run') && has('returns')) report(['returns'], 'a program returns nothing. Use prints.');
  if (has('run') && (has('tolerance') || has('match')) && !has('sleeps')) {
    report([], 'match and tolerance apply to returns, not to prints.');
  }
  if (check.raises !== undefined && !/^[\p{ID_Continue}.]+$/u.test(check.raises.trim())) {
    report(['raises'], 'must be a class name, such as ValueError. Its text goes in message.');
  }
}

function reportUnknownNames(check: CheckFile, file: TaskFile, files: Files, report: ReportProblem): void {
  const requirements = Object.keys(file.requirements);
  for (const name of check.covers.filter((each) => !requirements.includes(each))) {
    report(['covers'], `unknown requirement "${name}".${suggestNearest(name, requirements)}`);
  }
  if (check.run !== undefined && !Object.hasOwn(files, check.run)) report(['run'], `start/ has no file ${check.run}.`);
}

/** The sandbox cuts off what goes over these limits, so no repair could pass. */
function reportUnobservable(
  { returns, prints, message, sleeps, exchange = [], http = [] }: Check,
  report: ReportProblem,
): void {
  const limit = (path: FieldPath, text: string | undefined, bytes: number, name: string): void => {
    if (Buffer.byteLength(text ?? '') <= bytes) return;
    report(path, `it is over the limit of ${name}, so no repair could pass. Check a part, a length or a digest.`);
  };
  limit(['returns'], returns, VALUE_LIMIT_BYTES, '4 MiB for a value');
  limit(['prints'], prints && trimOutput(prints), STREAM_LIMIT_BYTES, '64 KiB for output');
  for (const [at, { call }] of exchange.entries()) limit(['exchange', at], call, VALUE_LIMIT_BYTES, '4 MiB for a call');
  for (const [at, step] of http.entries())
    limit(['http', at], step.request_body, VALUE_LIMIT_BYTES, '4 MiB for a request');
  if ([...(message ?? '')].length > LONGEST_MESSAGE) report(['message'], `it has over ${LONGEST_MESSAGE} characters.`);
  if ((sleeps ?? []).length > MOST_SLEEPS) report(['sleeps'], `at most ${MOST_SLEEPS} sleeps are recorded.`);
}

function toCheck(check: CheckFile, api: string[], report: ReportProblem): Check {
  const within =
    (...outer: FieldPath): ReportProblem =>
    (path, problem) =>
      report([...outer, ...path], problem);
  const exchange = check.exchange?.map((step, index) => toExchangeStep(step, api, within('exchange', index)));
  return withoutUndefined({
    ...check,
    setup: check.setup?.trim() || undefined,
    returns: toLiteral(check.returns, report),
    raises: check.raises?.trim().split('.').at(-1),
    stdin: check.stdin || undefined,
    unchanged: check.unchanged?.length ? check.unchanged : undefined,
    match: check.match === 'exact' ? undefined : check.match,
    tolerance: check.tolerance || undefined,
    clock: check.clock === 'real' ? check.clock : undefined,
    exchange: exchange?.length ? exchange : undefined,
    http: check.http?.map((step, index) => toHttpStep(step, within('http', index))),
  });
}

function toExchangeStep(step: ExchangeStep, api: string[], report: ReportProblem): ExchangeStep {
  if (step.returns !== undefined && step.raises !== undefined) report([], 'a step has returns or raises, not both.');
  const readCall = (): string => {
    toBoundCall(api, step.call);
    return formatCall(parseCall(step.call));
  };
  const call = tryReading(readCall, (problem) => report(['call'], problem)) ?? step.call;
  if (step.raises !== undefined) return { call, raises: step.raises };
  return { call, returns: toLiteral(step.returns ?? 'None', report) };
}

function toHttpStep(step: HttpStep, report: ReportProblem): HttpStep {
  const line = parseRequestLine(step.request);
  if (!line) {
    const advice = /:\/\/\S+ +\S/.test(step.request) ? ' Write a space in the URL as %20.' : '';
    report(['request'], `must be a method and a full URL, such as GET https://shop.example/orders.${advice}`);
  }
  if (step.json !== undefined && step.body !== undefined) report([], 'a step has json or body, not both.');
  if (step.request_json !== undefined && step.request_body !== undefined) {
    report([], 'a step has request_json or request_body, not both.');
  }
  if (
    step.raises !== undefined &&
    [step.status, step.headers, step.json, step.body].some((part) => part !== undefined)
  ) {
    report([], 'a step that raises has no response.');
  }
  for (const field of ['json', 'request_json'] as const) {
    const text = step[field];
    if (text !== undefined)
      tryReading(
        () => parseJsonValue(text),
        (problem) => report([field], problem),
      );
  }
  const wanted = Object.entries(step.request_headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
  return withoutUndefined({
    ...step,
    request: step.request.trim().replace(/^\w+ +/, `${line?.method} `),
    request_headers: wanted.length > 0 ? Object.fromEntries(wanted) : undefined,
    status: step.raises === undefined ? (step.status ?? 200) : undefined,
  });
}

function toLiteral(text: string | undefined, report: ReportProblem): string | undefined {
  if (text === undefined) return undefined;
  const value = tryReading(
    () => parseValue(text),
    (problem) => report(['returns'], `bad Python literal: ${problem}${adviceOnCharacters(text) || adviceOnText(text)}`),
  );
  if (value && keyOf(value, 'exact') === null) report(['returns'], 'it holds an opaque object, which equals nothing.');
  return value && formatValue(value);
}

function adviceOnText(text: string): string {
  return /^\p{L}[^'"(]*$/u.test(text) ? ' Text needs quotes of its own inside the TOML string.' : '';
}

function tryReading<T>(read: () => T, complain: (problem: string) => void): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    complain(`${error.message}.`);
    return undefined;
  }
}

function withoutUndefined<T extends object>(record: T): T {
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined)) as T;
}
