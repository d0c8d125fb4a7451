import type { Observation } from '../../../shared/formats/observation.ts';
import type { CheckResult } from '../../../shared/formats/result.ts';
import type { Check } from '../../../shared/formats/task.ts';
import { firstDifference } from '../../../shared/judge/values/compare.ts';
import { formatValue } from '../../../shared/judge/values/format.ts';
import { parseValue } from '../../../shared/judge/values/parse.ts';
import { orNull, type Value } from '../../../shared/judge/values/value.ts';
import { describeExpected, describeObserved } from '../../../shared/present/checks.ts';
import type { Span } from '../../ui/pd-text.ts';

export interface Marks {
  expected?: Span;
  observed?: Span;
}

/** Where a failed check's observed value parts from the expected one, in the text of each. */
export function marksOf(check: Check, { status, reason, observation }: CheckResult): Marks {
  if (!observation || status !== 'failed') return {};
  return check.prints !== undefined && reason === 'wrong-value'
    ? textMarks(describeExpected(check), describeObserved(check, observation))
    : valueMarks(check, observation);
}

/** The stretch of each text that is left when what they share at both ends is set aside. */
function textMarks(expected: string, observed: string): Required<Marks> {
  const most = Math.min(expected.length, observed.length);
  let start = 0;
  while (start < most && expected[start] === observed[start]) start++;
  let tail = 0;
  while (tail < most - start && expected.at(-1 - tail) === observed.at(-1 - tail)) tail++;
  return {
    expected: widen(expected, start, expected.length - tail),
    observed: widen(observed, start, observed.length - tail),
  };
}

/** A mark must not split the two halves of one character. */
function widen(text: string, start: number, end: number): Span {
  const isSecondHalf = (offset: number): boolean => /[\udc00-\udfff]/.test(text[offset] ?? '');
  return { start: isSecondHalf(start) ? start - 1 : start, end: isSecondHalf(end) ? end + 1 : end };
}

/** A copy in which no part occurs twice. The parser gives one object for every `None`. */
function unshare<T>(value: T): T {
  if (Array.isArray(value)) return value.map(unshare) as T;
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, unshare(part)])) as T;
}

/** Where a part of a value stands in its text. The part is swapped for a stand-in, to see where the text changes. */
function locate(text: string, whole: Value, part: Value | undefined): Span | undefined {
  if (!part || formatValue(whole) !== text) return undefined;
  const { length } = formatValue(part);
  Object.assign(part, { kind: 'opaque', type: '\0' });
  const start = formatValue(whole).indexOf('<\0>');
  return start < 0 ? undefined : { start, end: start + length };
}

/** The first difference between the expected and the returned value, as a stretch of each one's text. */
function valueMarks(check: Check, { end }: Observation): Marks {
  const { returns } = check;
  if (returns === undefined || end.kind !== 'returned') return {};
  const marks = orNull((): Marks => {
    const [expected, observed] = [unshare(parseValue(returns)), unshare(parseValue(end.value))];
    const difference = firstDifference(expected, observed, check);
    const areStrings = difference?.expected?.kind === 'str' && difference.observed?.kind === 'str';
    const left = locate(returns, expected, difference?.expected);
    const right = locate(end.value, observed, difference?.observed);
    if (!left || !right || !areStrings || left.end - left.start < 24) return { expected: left, observed: right };
    const inner = textMarks(returns.slice(left.start, left.end), end.value.slice(right.start, right.end));
    return { expected: shift(inner.expected, left.start), observed: shift(inner.observed, right.start) };
  });
  return marks ?? {};
}

function shift({ start, end }: Span, by: number): Span {
  return { start: start + by, end: end + by };
}
