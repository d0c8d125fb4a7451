import { html, svg, type TemplateResult } from 'lit';
import { describeInterval, describeRate } from '../../../shared/present/statistics/wording.ts';
import { count } from '../../ui/format.ts';
import { sideLabel } from './label.ts';
import type { Side } from './sides.ts';

const TICKS = [0, 0.25, 0.5, 0.75, 1];
const at = (share: number): string => `${share * 100}%`;

/** Every figure stands in words beside its mark, so the drawing itself is hidden from screen readers. */
export function renderChart(sides: Side[]): TemplateResult {
  return html`<section class="stack" aria-labelledby="rates">
    <div>
      <h2 id="rates">Tasks solved</h2>
      <p class="muted">Each rate is over that campaign’s own tasks, with its 95% Wilson interval. An inconclusive task stays in the total.</p>
    </div>
    <div class="card">
      <ul class="bare divided">${sides.map(renderRate)}</ul>
      <div class="rate axis small muted" aria-hidden="true">
        <svg>${TICKS.map((tick) => svg`<text x=${at(tick)} y="13">${at(tick)}</text>`)}</svg>
      </div>
    </div>
  </section>`;
}

function renderRate(side: Side): TemplateResult {
  const { solved, runs, campaign } = side.figures;
  const repeats = runs.total > solved.total ? `, any of ${count(runs.total)} runs` : '';
  return html`<li class="rate ${'AB'.includes(side.letter) ? 'compared' : ''}">
    ${sideLabel(side, `${side.approach}${repeats} · ${campaign}`)}
    <svg aria-hidden="true">
      ${TICKS.map((tick) => svg`<line class="tick" x1=${at(tick)} x2=${at(tick)} y1="0" y2="100%"></line>`)}
      <line class="interval" x1=${at(solved.low)} x2=${at(solved.high)} y1="50%" y2="50%"></line>
      <circle cx=${at(solved.count / solved.total)} cy="50%" r="6"></circle>
    </svg>
    <span class="figure">
      <strong>${describeRate(solved)}</strong>
      <span class="small muted">${describeInterval(solved)} · ${count(solved.inconclusive)} inconclusive</span>
    </span>
  </li>`;
}
