import fc from 'fast-check';
import { expect, test } from 'vitest';
import { firstDifference } from '../../../shared/judge/values/compare.ts';
import { parseValue } from '../../../shared/judge/values/parse.ts';

const matches = (expected, observed, match = 'unordered') =>
  firstDifference(parseValue(expected), parseValue(observed), { match, tolerance: 1 }) === null;
const list = (items) => `[${items.join(', ')}]`;
const canPair = ([first, ...rest], others) =>
  first === undefined ||
  others.some((other, at) => matches(first, other, 'exact') && canPair(rest, others.toSpliced(at, 1)));

test.each([(a) => `${a}.5`, (a, b) => `(${a}.0, ${b})`, (a, b) => `{'x': Decimal('${a}'), 'tag': '${b % 2}'}`])(
  'unordered items match when some pairing of them does: %#',
  (write) => {
    const item = fc.tuple(fc.nat(3), fc.nat(3)).map(([a, b]) => write(a, b));
    const verdicts = new Set();
    fc.assert(
      fc.property(fc.array(fc.tuple(item, item), { maxLength: 6 }), (pairs) => {
        const [expected, observed] = [0, 1].map((side) => pairs.map((pair) => pair[side]));
        verdicts.add(canPair(expected, observed));
        expect(matches(list(expected), list(observed))).toBe(canPair(expected, observed));
      }),
      { seed: 20261225, numRuns: 300 },
    );
    expect(verdicts.size).toBe(2);
  },
);

test('a long chain of near numbers matches, until one is out of reach', () => {
  const floats = (shift) => Array.from({ length: 3000 }, (_, n) => (n / 128 + shift).toFixed(7));
  expect(matches(list(floats(0)), list(floats(1).reverse()))).toBe(true);
  expect(matches(list(floats(0)), list(floats(1).with(0, '1.5')))).toBe(false);
});
