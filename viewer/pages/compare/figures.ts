import { html, svg, type TemplateResult } from 'lit';
import { describeInterval, describeRate } from '../../../shared/present/statistics/wording.ts';
import { count, counted, dollars, duration, NOT_MEASURED } from '../../ui/format.ts';
import { scrolling } from '../../ui/scrolling.ts';
import { type Side, sideLabel } from './sides.ts';

const TICKS = [0, 0.25, 0.5, 0.75, 1];
const at = (share: number): string => `${share * 100}%`;

/** Every figure is written out beside its mark, so the drawing itself is hidden from screen readers. */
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

const HEADINGS = ['Runs', 'Attempts', 'Calls', 'Tokens in', 'Tokens out', 'Time of all runs', 'Cost'];

export function renderUsage(sides: Side[]): TemplateResult {
  const table = html`<table class="table sides">
    <thead>
      <tr><th scope="col">Campaign</th>${HEADINGS.map((name) => html`<th scope="col" class="number">${name}</th>`)}</tr>
    </thead>
    <tbody>${sides.map(renderRow)}</tbody>
  </table>`;
  const unmetered = sides.filter(({ figures }) => figures.usage.unmetered > 0);
  return html`<section class="stack" aria-labelledby="usage">
    <h2 id="usage">Usage, failed work included</h2>
    <div class="card">${scrolling('Usage of each campaign', table)}</div>
    ${unmetered.map(
      ({ letter, figures }) =>
        html`<p class="muted">The tokens of ${letter} leave out ${counted(figures.usage.unmetered, 'call')} with no usage.</p>`,
    )}
  </section>`;
}

function renderRow(side: Side): TemplateResult {
  const { runs, attempts, usage } = side.figures;
  const tokens = usage.tokens ? [usage.tokens.input, usage.tokens.output].map(count) : [NOT_MEASURED, NOT_MEASURED];
  const cells = [
    ...[runs.total, attempts.total, usage.calls].map(count),
    ...tokens,
    duration(usage.ms),
    dollars(usage.usd),
  ];
  return html`<tr>
    <th scope="row">${sideLabel(side, side.approach)}</th>
    ${cells.map((cell) => html`<td class="number">${cell}</td>`)}
  </tr>`;
}
