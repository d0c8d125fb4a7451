import { html, svg, type TemplateResult } from 'lit';
import { type ChartPoint, toCostChart } from '../../../shared/present/statistics/cost-chart.ts';
import type { RankedRow } from '../../../shared/present/statistics/ranking.ts';
import { describeCost, describeInterval, describeRate, nameOf } from '../../../shared/present/statistics/wording.ts';
import { isCompared } from './sides.ts';

export type LetteredRow = RankedRow & { letter: string };

/** Positions are percentages, so that the plot stretches and its words keep their size. */
const across = (share: number): string => `${share * 100}%`;
const up = (share: number): string => across(1 - share);

function describe(row: LetteredRow): string {
  return `${row.letter}: ${nameOf(row)} solved ${describeRate(row.solved)}, interval ${describeInterval(row.solved)}; ${describeCost(row.cost)}.`;
}

export function renderChart(rows: LetteredRow[]): TemplateResult | string {
  const { points, costTitle, costTicks, rateTicks, unknownFrom } = toCostChart(rows);
  if (points.length === 0) return '';
  const band = (
    from: number,
  ) => svg`<rect class="band" x=${across(from)} width=${across(1 - from)} height="100%"></rect>
    <text x=${across((from + 1) / 2)} y="100%" dy="22">Cost unknown</text>`;
  return html`<figure class="chart card padded">
    <figcaption class="row spread"><b>Solved against cost</b> <span class="small muted">Bars are 95% intervals</span></figcaption>
    <svg role="img" aria-label="Tasks solved against cost. ${points.map(({ row }) => describe(row)).join(' ')}">
      ${unknownFrom === null ? '' : band(unknownFrom)}
      ${rateTicks.map(
        ({ at, text }) => svg`<line class="tick" x2="100%" y1=${up(at)} y2=${up(at)}></line>
          <text class="rate" x="-8" y=${up(at)} dy="4">${text}</text>`,
      )}
      ${costTicks.map(({ at, text }) => svg`<text x=${across(at)} y="100%" dy="22">${text}</text>`)}
      ${points.map(renderPoint)}
    </svg>
    <p class="small muted">${costTitle ?? 'No cost was recorded'}</p>
  </figure>`;
}

function renderPoint({ row, x, y, low, high, crowded }: ChartPoint<LetteredRow>): TemplateResult {
  return svg`<g class="point ${isCompared(row.letter) ? 'compared' : ''}">
    <title>${describe(row)}</title>
    <line x1=${across(x)} x2=${across(x)} y1=${up(low)} y2=${up(high)}></line>
    <circle cx=${across(x)} cy=${up(y)} r="5.5"></circle>
    <text x=${across(x)} y=${up(high)} dy=${-9 - crowded * 12}>${row.letter}</text>
  </g>`;
}
