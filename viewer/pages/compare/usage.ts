import { html, type TemplateResult } from 'lit';
import { count, counted, dollars, duration, NOT_MEASURED } from '../../ui/format.ts';
import { scrolling } from '../../ui/scrolling.ts';
import { sideLabel } from './label.ts';
import type { Side } from './sides.ts';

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
