import { html, type TemplateResult } from 'lit';
import type { Entrant } from '../../../shared/present/statistics/entrants.ts';
import { limitedTo, rank, sharedTasks } from '../../../shared/present/statistics/ranking.ts';
import {
  describeInterval,
  describePrice,
  describeRate,
  letterOf,
  notesOn,
} from '../../../shared/present/statistics/wording.ts';
import { count, counted } from '../../ui/format.ts';
import { scrolling } from '../../ui/scrolling.ts';
import { type LetteredRow, renderChart } from './chart.ts';
import { sideLabel } from './sides.ts';

const MOST_ROWS = 20;

/** Ranks every campaign that ran the tasks which the chosen ones share. A script stands in it only if chosen. */
export function renderRanking(chosen: Entrant[], entrants: Entrant[]): TemplateResult | string {
  const candidates = entrants.filter((entrant) => entrant.kind !== 'scripted' || chosen.includes(entrant));
  const ranking = rank(limitedTo(sharedTasks(chosen), candidates));
  if (ranking.rows.length === 0) return '';
  const ids = chosen.map(({ id }) => id);
  const shown = ranking.rows.filter(({ id }, index) => index < MOST_ROWS || ids.includes(id));
  const order = [...new Set([...ids, ...shown.map(({ id }) => id)])];
  const rows = shown.map((row) => ({ ...row, letter: letterOf(order.indexOf(row.id)) }));
  const left = ranking.rows.length - rows.length;
  const table = html`<table class="table ranking stacked">
    <thead><tr>
      <th scope="col">Rank</th><th scope="col">Model or agent</th>
      <th scope="col" class="number">Solved, 95% interval</th><th scope="col" class="number">Cost a task</th>
    </tr></thead>
    <tbody>${rows.map(renderRow)}</tbody>
  </table>`;
  return html`<section class="stack" aria-labelledby="rates">
    <div>
      <h2 id="rates">Ranked on the same ${counted(ranking.tasks.length, 'task')}</h2>
      <p class="muted">
        ${chosen.length > 1 ? 'Every campaign that ran all the tasks that A and B share, on those tasks alone.' : ''}
        Costs are estimates, and include failed work.
      </p>
    </div>
    <div class="ranked">
      <div class="stack">
        <div class="card">${scrolling('Ranking', table)}</div>
        <p class="small muted">${notesOn(rows).join(' ')} ${left > 0 ? `${counted(left, 'lower row')} not shown.` : ''}</p>
      </div>
      ${renderChart(rows)}
    </div>
  </section>`;
}

function renderRow(row: LetteredRow): TemplateResult {
  const { solved, cost } = row;
  const aside = (text: string) => html`<span class="small muted">${text}</span>`;
  return html`<tr>
    <td class="rank">${row.rank ?? html`<span aria-hidden="true">–</span><span class="offscreen">not ranked</span>`}</td>
    <th scope="row">${sideLabel(row.letter, row, `${row.approachLabel} · ${row.campaign}`)}</th>
    <td class="number figure" data-label="Solved">
      <strong>${describeRate(solved)}</strong> ${aside(describeInterval(solved))}
      ${solved.inconclusive > 0 ? aside(`${count(solved.inconclusive)} inconclusive`) : ''}
    </td>
    <td class="number figure" data-label="Cost a task">
      ${cost.usdPerTask === null ? html`<span class="muted">${describePrice(cost)}</span>` : html`<strong>${describePrice(cost)}</strong>`}
      ${cost.tokensPerTask === null ? '' : aside(counted(cost.tokensPerTask, 'token'))}
    </td>
  </tr>`;
}
