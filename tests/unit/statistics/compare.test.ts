import { expect, it } from 'vitest';
import { compareEntrants } from '../../../shared/present/statistics/compare.ts';
import { caveatsOf, describeComparability, describeVerdict } from '../../../shared/present/statistics/wording.ts';
import { attempt, campaignOf, contractOf, entrantsOf, times } from '../../support/summaries.ts';

function compare(a: ReturnType<typeof campaignOf>, b: ReturnType<typeof campaignOf>) {
  const [first, second] = entrantsOf(a, b);
  return compareEntrants(first, second);
}

it('needs six one-sided pairs to tell two sides apart', () => {
  const five = compare(campaignOf('a', times(5, 'passed')), campaignOf('b', times(5, 'failed')));
  expect(five).toMatchObject({ comparable: true, verdict: 'not-distinguishable', p: expect.closeTo(0.0625, 12) });
  expect(describeVerdict(five).title).toContain('not distinguishable');
  const six = compare(campaignOf('a', times(6, 'rejected')), campaignOf('b', times(6, 'passed')));
  expect(six).toMatchObject({ verdict: 'b-ahead', robust: true, p: expect.closeTo(0.03125, 12) });
  expect(caveatsOf(six)).toEqual([]);
});

it('pairs by task, whatever the order', () => {
  const a = campaignOf('a', ['passed', 'passed', 'failed', 'failed']);
  const outcomes = { t3: 'failed', t2: 'passed', t1: 'failed', t0: 'passed' } as const;
  const b = Object.entries(outcomes).map(([task, outcome]) => ({ task, outcome }));
  expect(compare(a, campaignOf('b', b))).toMatchObject({
    pairs: { total: 4, both: 1, onlyA: 1, onlyB: 1, neither: 1, inconclusive: 0 },
    solvedOnlyBy: { a: ['t1'], b: ['t2'] },
  });
});

it('never pairs results under two contracts', () => {
  const edited = { outcome: 'failed', contract: contractOf('edited') } as const;
  const comparison = compare(campaignOf('a', ['passed', 'passed']), campaignOf('b', [edited]));
  expect(comparison).toMatchObject({
    comparable: false,
    verdict: 'nothing-to-pair',
    p: null,
    changed: [{ task: 't0', a: contractOf('t0'), b: contractOf('edited') }],
    unshared: { a: ['t1'], b: [] },
  });
  expect(comparison.b.solved.total).toBe(1);
});

it('takes an inconclusive run for no loss, and says when such runs could undo a lead', () => {
  const a = campaignOf('a', [...times(6, 'passed' as const), 'error', null, 'passed']);
  const b = campaignOf('b', [...times(6, 'failed' as const), 'passed', 'passed', 'uncertain']);
  const comparison = compare(a, b);
  expect(comparison).toMatchObject({ pairs: { total: 9, onlyA: 6, onlyB: 0, inconclusive: 3 }, robust: false });
  expect(caveatsOf(comparison).join(' ')).toMatch(/3 of 9 pairs.*would not hold/);
});

it('names each condition that differs', () => {
  const a = campaignOf('a', ['passed', { outcome: 'failed', task: 't0' }]);
  const b = campaignOf('b', [{ outcome: 'passed', runtime: 'bbbbbbbbbbbb' }], {
    policy: { temperature: 0.7, maxOutputTokens: null },
    caps: { usd: '2', calls: null, tokens: null, seconds: null },
  });
  const comparison = compare(a, b);
  expect(comparison.differences.map(({ aspect, a, b }) => [aspect, a, b])).toEqual([
    ['temperature', '0', '0.7'],
    ['output tokens a call', '512', 'not set'],
    ['cap on dollars', 'not set', '2'],
    ['runs of a task', 't0: 2', 't0: 1'],
    ['runtime', 'aaaaaaaaaaaa', 'bbbbbbbbbbbb'],
  ]);
  expect(describeComparability(comparison)).toBe(
    'Not like for like: their settings, limits and runtimes are not the same.',
  );
});

it('takes model and approach for the subject, and warns of a correction that never came', () => {
  const cut = { outcome: 'failed' as const, model: 'other', attempts: [attempt('failed'), attempt('refused')] };
  const b = campaignOf('b', [cut], { policy: { approach: 'correct', corrections: 1, feedback: 'counts' } });
  const comparison = compare(campaignOf('a', ['failed']), b);
  expect(comparison).toMatchObject({ comparable: true, cutShort: { a: 0, b: 1 } });
  expect(comparison.differences.map(({ aspect }) => aspect)).toEqual(['model', 'approach']);
  expect(caveatsOf(comparison)).toHaveLength(2);
});
