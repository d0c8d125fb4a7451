import { firstDifference, type MatchOptions } from './values/compare.ts';
import { parseValue } from './values/parse.ts';
import { orNull } from './values/value.ts';

/** Whether two literals hold the same value. Text that is no literal matches nothing. */
export function isSameLiteral(expected: string, observed: string, comparison: MatchOptions = {}): boolean {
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
