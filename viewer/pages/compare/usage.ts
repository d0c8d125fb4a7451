import { html, type TemplateResult } from 'lit';
import { describeInterval, describeRate } from '../../../shared/present/statistics/wording.ts';
import { count, counted } from '../../ui/format.ts';
import { dollars, duration, NOT_MEASURED } from '../../ui/measures.ts';
import { scrolling } from '../../ui/scrolling.ts';
import { type Side, sideLabel } from './sides.ts';

const HEADINGS = ['Solved', 'Runs', 'Attempts', 'Calls', 'Tokens in', 'Tokens out', 'Time of all runs', 'Cost'];

export function renderUsage(sides: Side[]): TemplateResult {
  const table = html`<table class="table stacked">
    <thead>
      <tr><th scope="col">Campaign</th>${HEADINGS.map((name) => html`<th scope="col" class="number">${name}</th>`)}</tr>
    </thead>
    <tbody>${sides.map(renderRow)}</tbody>
  </table>`;
  const unmetered = sides.filter(({ figures }) => figures.usage.unmetered > 0);
  return html`<section class="stack" aria-labelledby="usage">
    <h2 id="usage">Each whole campaign, failed work included</h2>
    <div class="card">${scrolling('Usage of each campaign', table)}</div>
    ${unmetered.map(
      ({ letter, figures }) =>
        html`<p class="small muted">The tokens of ${letter} leave out ${counted(figures.usage.unmetered, 'call')} with no usage.</p>`,
    )}
  </section>`;
}

function renderRow({ letter, figures }: Side): TemplateResult {
  const { solved, runs, attempts, usage } = figures;
  const tokens = usage.tokens ? [usage.tokens.input, usage.tokens.output].map(count) : [NOT_MEASURED, NOT_MEASURED];
  const cells = [
    html`${describeRate(solved)} <div class="small muted">${describeInterval(solved)}</div>`,
    ...[runs.total, attempts.total, usage.calls].map(count),
    ...tokens,
    duration(usage.ms),
    dollars(usage.usd),
  ];
  return html`<tr>
    <th scope="row">${sideLabel(letter, figures, figures.approachLabel)}</th>
    ${cells.map((cell, index) => html`<td class="number" data-label=${HEADINGS[index] ?? ''}>${cell}</td>`)}
  </tr>`;
}
