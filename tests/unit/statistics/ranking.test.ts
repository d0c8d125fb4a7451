import { parseXml } from '@rgrove/parse-xml';
import { describe, expect, it } from 'vitest';
import { toCostChart } from '../../../shared/present/statistics/cost-chart.ts';
import { toChartSvg } from '../../../shared/present/statistics/cost-chart-svg.ts';
import { type Ranking, toRankings } from '../../../shared/present/statistics/ranking.ts';
import { describeDollars, nameOf, notesOn } from '../../../shared/present/statistics/wording.ts';
import { campaignOf, contractOf, entrantsOf } from '../../support/summaries.ts';

function rankingsOf(...campaigns: ReturnType<typeof campaignOf>[]): Ranking[] {
  return toRankings(entrantsOf(...campaigns));
}
const rowsOf = (...campaigns: ReturnType<typeof campaignOf>[]) => rankingsOf(...campaigns)[0]?.rows ?? [];
const costing = (id: string, usd: string | null) => campaignOf(id, [{ outcome: 'passed', usd }]);

describe('a ranking', () => {
  it('counts results and cost on the shared tasks alone, shares a tie, and ranks no baseline', () => {
    const rows = rowsOf(
      campaignOf('wide', ['failed', 'passed', 'passed', 'passed']),
      campaignOf('cheap', [
        { outcome: 'passed', usd: '0.02' },
        { outcome: 'failed', usd: '0.04' },
      ]),
      campaignOf('best', ['passed', 'passed']),
      campaignOf('reference', ['passed', 'passed'], { origin: 'reference' }),
    );
    expect(rows.map(({ id, rank, solved, cost }) => [id, rank, solved.count, solved.total, cost.usd])).toEqual([
      ['best', 1, 2, 2, '0.2'],
      ['cheap', 2, 1, 2, '0.06'],
      ['wide', 2, 1, 2, '0.2'],
      ['reference', null, 2, 2, '0.2'],
    ]);
  });

  it('never joins two versions of a task, and gives each set of tasks its own table', () => {
    const edited = campaignOf('edited', [{ outcome: 'passed', contract: contractOf('other') }]);
    expect(rankingsOf(edited, campaignOf('a', ['passed']))).toEqual([]);
    const two = ['b', 'c'].map((id) => campaignOf(id, ['passed', 'failed']));
    const rankings = rankingsOf(edited, campaignOf('a', ['passed']), ...two);
    expect(rankings.map(({ tasks, rows }) => [tasks, rows.map(({ id }) => id)])).toEqual([
      [
        ['t0', 't1'],
        ['b', 'c'],
      ],
      [['t0'], ['a', 'b', 'c']],
    ]);
  });

  it('gives no cost that it does not know, and spreads none over tasks that never ran', () => {
    const rows = rowsOf(
      campaignOf('stopped', ['failed', null]),
      campaignOf('partly', ['failed', { outcome: 'failed', usd: null, unmetered: 1, tokens: null }]),
      campaignOf('imported', Array(2).fill({ outcome: 'failed', calls: 0, usd: null, tokens: null })),
    );
    expect(rows.map(({ cost }) => cost)).toEqual([
      { usd: '0.1', usdPerTask: 0.1, tokensPerTask: 110 },
      { usd: null, usdPerTask: null, tokensPerTask: 110, unknown: 'partly-priced' },
      { usd: null, usdPerTask: null, tokensPerTask: null, unknown: 'no-calls' },
    ]);
    expect([0.1, 0.00001234, 12, 0].map(describeDollars)).toEqual(['$0.10', '$0.0000123', '$12', '$0']);
  });

  it('names the prompt of each model that was asked, once there are two', () => {
    const labels = (...prompts: number[]) =>
      rowsOf(
        ...prompts.map((prompt, index) => campaignOf(`c${index}`, ['passed'], { policy: { prompt } })),
        campaignOf('reference', ['passed'], { origin: 'reference', policy: { prompt: 2 } }),
      ).map(({ approachLabel }) => approachLabel);
    expect(labels(1, 1)).toEqual(['one answer', 'one answer', 'one answer']);
    expect(labels(1, 2)).toEqual(['one answer, prompt 1', 'one answer, prompt 2', 'one answer']);
  });

  it('names an agent, and the witness of a suite', () => {
    const rows = rowsOf(campaignOf('a', [{ outcome: 'passed', agent: 'pi 1', suite: true }]), costing('b', '1'));
    expect(rows.map(nameOf)).toEqual(['pi 1 with model', 'model']);
    expect(notesOn(rows).join()).toContain("reported by the project's test runner");
  });
});

describe('its chart', () => {
  it('keeps an unknown price off the scale, where a price of zero is on it', () => {
    const chart = toCostChart(rowsOf(costing('free', '0'), costing('paid', '0.5'), costing('unknown', null)));
    const [free, paid, unknown] = chart.points.map(({ x }) => x);
    expect(chart.costTicks.map(({ text }) => text)).toEqual(['$0', '$0.20', '$0.40', '$0.60']);
    expect(free).toBe(0);
    expect(paid).toBeCloseTo(((chart.costTicks.at(-1)?.at ?? 0) * 5) / 6);
    expect(unknown).toBeGreaterThan(chart.unknownFrom ?? 1);
    expect(chart.points[0]).toMatchObject({ y: 1, high: 1, low: expect.closeTo(0.2065, 3) });
  });

  it('uses tokens where nothing has a price, and a log scale for prices far apart', () => {
    const unpriced = toCostChart(rowsOf(costing('a', null), costing('b', null)));
    expect(unpriced).toMatchObject({ unknownFrom: null, points: [{ crowded: 0 }, { crowded: 1 }] });
    expect(unpriced.costTitle).toContain('Tokens');
    const apart = toCostChart(rowsOf(costing('a', '0.01'), costing('b', '0.1'), costing('c', '1')));
    expect(apart.points.map(({ x }) => x)).toEqual([0, 0.5, 1]);
    expect(apart.costTitle).toContain('log scale');
  });

  it("is well-formed XML, whatever a model's name holds", () => {
    const odd = campaignOf('odd', [{ outcome: 'failed', model: '</text><script>&\u0001\uD800\uFFFF' }]);
    const [ranking] = rankingsOf(odd, costing('b', null));
    const svg = toChartSvg(ranking as Ranking);
    expect(parseXml(svg).root?.text).toContain('</text><script>&');
    expect(svg).not.toContain('<script');
    expect(svg).toContain('Cost unknown');
  });
});
