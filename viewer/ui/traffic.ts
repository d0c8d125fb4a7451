import { html, type TemplateResult } from 'lit';
import type { TrafficRow } from '../../shared/present/checks.ts';
import { counted } from './format.ts';
import './pd-text.ts';
import { checkStatus } from './status.ts';
import './traffic.css';
import { visible } from './visible.ts';

const MOST_ROWS = 30;

function text(value: string, name: string): TemplateResult {
  return html`<pd-text name=${name} limit="600" .text=${value}></pd-text>`;
}

function renderMade({ expected, made, same, note }: TrafficRow): TemplateResult {
  const fault = made === undefined ? 'never made' : expected === undefined ? 'not expected' : 'differs';
  return html`<td class=${same ? '' : 'stray'}>
    ${made === undefined ? '' : text(made, 'made.txt')}
    <span class="small">${checkStatus(same ? 'passed' : 'failed', same ? 'as expected' : fault)} ${note && visible(note)}</span>
  </td>`;
}

/** The calls or requests that a check expects, each with its answer, beside those that the code made. */
export function trafficTable(rows: TrafficRow[], isObserved: boolean): TemplateResult | string {
  if (rows.length === 0) return '';
  // In a long exchange, the rows worth reading are those around the first that went wrong.
  const first = rows.length <= MOST_ROWS ? 0 : Math.max(0, rows.findIndex(({ same }) => !same) - 5);
  const shown = rows.slice(first, first + MOST_ROWS);
  const row = (each: TrafficRow, index: number) => html`<tr>
    <th scope="row" class="muted">${first + index + 1}</th>
    <td>
      ${each.expected === undefined ? html`<span class="muted">No further call</span>` : text(each.expected, 'expected.txt')}
      ${each.answer === undefined ? '' : html`<div class="answer muted">${text(each.answer, 'answer.txt')}</div>`}
    </td>
    ${isObserved ? renderMade(each) : ''}
  </tr>`;
  return html`<div class="card">
    <table class="table traffic">
      <thead><tr><th>#</th><th>Expected call, and its answer</th>${isObserved ? html`<th>Call made</th>` : ''}</tr></thead>
      <tbody>${shown.map(row)}</tbody>
    </table>
    ${shown.length < rows.length ? html`<p class="padded small muted">Excerpt of ${counted(rows.length, 'call')}. The bundle holds them all.</p>` : ''}
  </div>`;
}
