import { describe, expect, it } from 'vitest';
import type { RunSummary } from '../../../shared/formats/run.ts';
import { toEntrants } from '../../../shared/present/statistics/entrants.ts';
import { toFigures } from '../../../shared/present/statistics/figures.ts';
import { attempt, campaignOf, contractOf } from '../../support/summaries.ts';

function figuresOf({ plan, runs }: ReturnType<typeof campaignOf>, more: RunSummary[] = []) {
  return toEntrants([plan], [...more, ...runs]).map(toFigures);
}

describe('totals', () => {
  it('keeps inconclusive and unrecorded runs', () => {
    const [figures] = figuresOf(campaignOf('c', ['passed', 'failed', 'rejected', 'uncertain', 'error', null]));
    expect(figures.solved).toMatchObject({ count: 1, total: 6, inconclusive: 3 });
    expect(figures.runs).toMatchObject({ count: 1, total: 6, inconclusive: 3, unrecorded: 1 });
    expect(figures.passAtK).toEqual([{ k: 1, value: 1 / 6, expected: 1, tasks: 6 }]);
  });

  it('lists a campaign with no record at all, and runs with no plan', () => {
    expect(figuresOf(campaignOf('c', [null, null]))[0]).toMatchObject({
      runs: { total: 2, unrecorded: 2 },
      usage: { calls: 0, tokens: null, usd: null },
    });
    expect(toEntrants([], campaignOf('c', ['passed', 'failed']).runs).map(toFigures)[0].solved.total).toBe(2);
  });

  it('adds money exactly, over failed work too', () => {
    const unmetered = { outcome: 'uncertain', tokens: null, unmetered: 1 } as const;
    expect(figuresOf(campaignOf('c', ['passed', 'failed', unmetered]))[0].usage).toEqual({
      calls: 3,
      unmetered: 1,
      tokens: { input: 200, output: 20 },
      usd: '0.3',
      ms: 3000,
    });
  });

  it('keeps models, baselines and scripted runs apart, even under one name', () => {
    const all = figuresOf(
      campaignOf('c', [
        { outcome: 'failed', model: 'x' },
        { outcome: 'passed', model: 'y' },
        { outcome: 'passed', model: 'x', origin: 'scripted' },
        { outcome: 'passed', model: 'x', origin: 'reference' },
      ]),
    );
    expect(all.map(({ id, kind, solved }) => [id, kind, solved.count, solved.total])).toEqual([
      ['c:x', 'model', 0, 1],
      ['c:y', 'model', 1, 1],
      ['c:x:scripted', 'scripted', 1, 1],
      ['c:x:baseline', 'baseline', 1, 1],
    ]);
  });
});

describe('a later verification', () => {
  const again = (id: string, follows: string, outcome: RunSummary['outcome'], minute: number): RunSummary => ({
    ...campaignOf('c', [outcome]).runs[0],
    id,
    follows,
    finishedAt: `2026-01-01T00:0${minute}:00.000Z`,
  });

  it('settles an inconclusive run, which counts and is charged once', () => {
    const later = [again('w', 'v', 'passed', 3), again('v', 'c-0', 'inconclusive', 2)];
    expect(figuresOf(campaignOf('c', ['inconclusive']), later)).toMatchObject([
      {
        runs: { count: 1, total: 1, inconclusive: 0, rechecked: 1 },
        attempts: { total: 1 },
        usage: { calls: 1, usd: '0.1', ms: 3000 },
        tasks: [{ runs: ['w'] }],
      },
    ]);
  });

  it('never overturns a decision', () => {
    expect(figuresOf(campaignOf('c', ['failed']), [again('v', 'c-0', 'passed', 2)])[0].solved.count).toBe(0);
    const twice = [again('w', 'c-0', 'passed', 3), again('v', 'c-0', 'failed', 2)];
    expect(figuresOf(campaignOf('c', ['error']), twice)[0].runs.outcomes).toEqual({ failed: 1 });
  });

  it('does not count under another contract', () => {
    const edited = { ...again('v', 'c-0', 'passed', 2), contract: contractOf('edited') };
    expect(figuresOf(campaignOf('c', ['error']), [edited])[0].runs).toMatchObject({ total: 1, inconclusive: 1 });
  });
});

describe('pass@k', () => {
  it('pools the runs of a task, up to the k that every task allows', () => {
    const of = (task: string, outcomes: RunSummary['outcome'][]) => outcomes.map((outcome) => ({ task, outcome }));
    const runs = [...of('a', ['passed', 'failed', 'failed', 'failed']), ...of('b', ['failed', 'failed', 'failed'])];
    const [figures] = figuresOf(campaignOf('c', runs));
    expect(figures.solved).toMatchObject({ count: 1, total: 2 });
    expect(figures.passAtK.map(({ k, value }) => [k, value])).toEqual([
      [1, 0.125],
      [2, 0.25],
      [3, 0.375],
    ]);
  });

  it('counts samples that were never drawn', () => {
    const stopped = { outcome: 'passed' as const, attempts: [attempt('failed'), attempt('passed')] };
    const [figures] = figuresOf(campaignOf('c', [stopped, null], { policy: { approach: 'sample', samples: 4 } }));
    expect(figures.answers).toEqual({ count: 1, total: 8, inconclusive: 6 });
    expect(figures.passAtK.at(-1)).toMatchObject({ k: 4, value: 0.5 });
  });
});

it('scores corrections, and keeps them out of pass@k', () => {
  const corrected = (outcome: RunSummary['outcome'], second: ReturnType<typeof attempt>) => ({
    outcome,
    attempts: [attempt('failed'), second],
  });
  const runs = [
    'passed' as const,
    corrected('passed', attempt('passed', { recovered: 3, broke: 0 })),
    corrected('failed', attempt('failed', { recovered: 1, broke: 2 })),
    corrected('failed', attempt('failed', { recovered: 0, broke: 0, repeats: true })),
    corrected('failed', attempt('refused')),
  ];
  const [figures] = figuresOf(campaignOf('c', runs, { policy: { approach: 'correct', corrections: 1 } }));
  const changes = { made: 4, recovered: 4, broke: 2, regressed: 1, repeated: 1 };
  expect(figures.corrections).toEqual({ count: 1, total: 4, inconclusive: 1, ...changes });
  expect([figures.solved.count, figures.passAtK]).toMatchObject([2, [{ k: 1, expected: 1 }]]);
});

it('scores a decision apart from the patch', () => {
  const [figures] = figuresOf(
    campaignOf('c', [
      { outcome: 'clarify', decision: { expected: 'clarify', made: 'clarify' } },
      { outcome: 'failed', decision: { expected: 'patch', made: 'patch' } },
      { outcome: 'passed', decision: { expected: 'clarify', made: 'patch' } },
      { outcome: 'clarify', decision: { expected: 'patch', made: 'clarify' } },
      { outcome: 'rejected', decision: { expected: 'patch', made: null } },
      { outcome: 'uncertain', decision: { expected: 'patch', made: null } },
      'passed',
    ]),
  );
  expect(figures.decisions).toEqual({ count: 2, total: 6, inconclusive: 1, askedNeedlessly: 1, guessed: 1 });
});
