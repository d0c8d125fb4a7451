import type { HttpRequest, Observation } from '../formats/observation.ts';
import type { Check, ExchangeStep, HttpStep, Terms } from '../formats/task.ts';
import { isSameCall } from '../judge/exchange.ts';
import { requestMismatches, toRequestLine } from '../judge/http.ts';
import { type Difference, firstDifference } from '../judge/values/compare.ts';
import { formatValue } from '../judge/values/format.ts';
import { parseValue } from '../judge/values/parse.ts';
import { orNull, type Value } from '../judge/values/value.ts';

// These three are apart so that the viewer's first page can load them alone.
export { describeExpected, describeInput, describeObserved } from './check-words.ts';

/** Where the returned value first parts from the expected one, if it does. */
export function differenceOf(check: Check, { end }: Observation): Difference | null {
  const { returns } = check;
  if (returns === undefined || end.kind !== 'returned') return null;
  return orNull(() => firstDifference(parseValue(returns), parseValue(end.value), check));
}

export function describeDifference({ path, expected, observed }: Difference): string {
  const show = (value: Value | undefined): string => (value ? formatValue(value) : 'nothing');
  return `${path && `at ${path}: `}expected ${show(expected)}, got ${show(observed)}`;
}

/** One place in a check's sequence of API calls or HTTP requests. */
export interface TrafficRow {
  expected?: string;
  /** What the host answers to the expected call. */
  answer?: string;
  made?: string;
  same: boolean;
  /** How they differ, and the nearest expected request where that is another one. */
  note?: string;
}

/** The calls and requests that were made, beside those expected. Without an observation, the expected ones alone. */
export function trafficRows(terms: Terms, check: Check, observation?: Observation): TrafficRow[] {
  const { exchange = [], http = [] } = check;
  const { calls = [], requests = [] } = observation ?? {};
  const callRows = Array.from({ length: Math.max(exchange.length, calls.length) }, (_, index): TrafficRow => {
    const [step, made] = [exchange[index], calls[index]];
    const same = step !== undefined && made !== undefined && isSameCall(terms.api ?? [], step.call, made);
    return { expected: step?.call, answer: step && describeReturn(step), made, same };
  });
  const requestRows = Array.from({ length: Math.max(http.length, requests.length) }, (_, index) =>
    toRequestRow(http, http[index], requests[index]),
  );
  return [...callRows, ...requestRows];
}

function toRequestRow(steps: HttpStep[], step: HttpStep | undefined, request: HttpRequest | undefined): TrafficRow {
  const body = step?.request_json ?? step?.request_body;
  const row = { expected: step && withBody(step.request, body), answer: step && describeResponse(step) };
  if (!request) return { ...row, same: false };
  const made = withBody(toRequestLine(request), request.body);
  const mismatches = step ? requestMismatches(step, request) : ['no further request was expected'];
  if (mismatches.length === 0) return { ...row, made, same: true };
  const distance = (each: HttpStep): number => requestMismatches(each, request).length;
  const [nearest] = [...(step ? [step] : []), ...steps].sort((a, b) => distance(a) - distance(b));
  const hint =
    nearest && nearest !== step ? [`nearest expected: ${nearest.request} (step ${steps.indexOf(nearest) + 1})`] : [];
  return { ...row, made, same: false, note: [...mismatches, ...hint].join('; ') };
}

function withBody(line: string, body: string | undefined): string {
  return body ? `${line} ${body}` : line;
}

function describeReturn(step: ExchangeStep): string {
  return step.raises === undefined ? (step.returns ?? 'None') : `raises ${step.raises}`;
}

function describeResponse(step: HttpStep): string {
  if (step.raises !== undefined) return `raises ${step.raises}`;
  const headers = Object.entries(step.headers ?? {}).map(([name, value]) => ` [${name}: ${value}]`);
  return withBody(`${step.status ?? 200}${headers.join('')}`, step.json ?? step.body);
}
