import { describe, expect, it } from 'vitest';
import { mcNemarExact, passAtK, wilsonInterval } from '../../../shared/present/statistics/estimates.ts';
import { describeInterval, percent } from '../../../shared/present/statistics/wording.ts';
import reference from './reference-values.json' with { type: 'json' };

describe(`against ${reference.made_with}`, () => {
  it('gives the Wilson interval', () => {
    for (const [successes, trials, low, high] of reference.wilson) {
      const expected = { low: expect.closeTo(low, 12), high: expect.closeTo(high, 12) };
      expect(wilsonInterval(successes, trials), `${successes} of ${trials}`).toEqual(expected);
    }
  });

  it('gives pass@k as the tail of the hypergeometric distribution', () => {
    for (const [answers, passing, k, value] of reference.pass_at_k) {
      expect(passAtK(answers, passing, k), `${passing} of ${answers} at ${k}`).toBeCloseTo(value, 11);
    }
  });

  it('gives the exact McNemar p-value, also for thousands of pairs and for tiny values', () => {
    for (const [first, second, p] of reference.mcnemar) {
      expect(mcNemarExact(first, second) / p, `${first} against ${second}`).toBeCloseTo(1, 8);
    }
  });
});

it('writes 2 of 40 as 1.4% to 16.5%', () => {
  expect(describeInterval(wilsonInterval(2, 40))).toBe('1.4% to 16.5%');
});

it('knows nothing from no trials, and refuses a k beyond the answers', () => {
  expect(wilsonInterval(0, 0)).toEqual({ low: 0, high: 1 });
  expect(() => passAtK(2, 1, 3)).toThrow('pass@3 needs 3 answers');
});

it('never rounds to none or all', () => {
  expect([0, 0.0001, 0.9999, 1].map(percent)).toEqual(['0.0%', '<0.1%', '>99.9%', '100.0%']);
});
