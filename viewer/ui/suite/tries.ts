import { html, type TemplateResult } from 'lit';
import type { SuiteTry } from '../../../shared/formats/suite.ts';
import { count, counted } from '../format.ts';
import { duration } from '../measures.ts';
import { scrolling } from '../scrolling.ts';

const CONTROL_WORDS = { failed: 'failed, as it must', passed: 'passed', missing: 'missing', none: 'none' };

function scopeOf({ selection, shards, cached }: SuiteTry): string {
  const { ids, files } = selection ?? {};
  const part = ids ? `${counted(ids.length, 'test')} again` : files ? counted(files.length, 'changed file') : 'whole';
  return [part, shards && `in ${shards} parts`, cached && 'cached'].filter(Boolean).join(', ');
}

function renderRow([name, each]: [string, SuiteTry]): TemplateResult {
  const total = (kind: 'passed' | 'failed'): string =>
    count(each.files.reduce((sum, file) => sum + (file[kind]?.length ?? 0), 0));
  return html`<tr>
    <th scope="row">${name}</th><td>${scopeOf(each)}${each.finished ? '' : ', unfinished'}</td>
    <td class="number">${total('passed')}</td><td class="number">${total('failed')}</td>
    <td>${CONTROL_WORDS[each.control ?? 'none']}</td><td class="number">${duration(each.ms)}</td>
  </tr>`;
}

/** Each run of a suite's command, under the name of the code that it ran on. */
export function triesFold(tries: [name: string, SuiteTry][]): TemplateResult | string {
  if (tries.length === 0) return '';
  const table = html`<table class="table">
    <thead><tr><th>Code</th><th>Tests</th><th class="number">Passed</th><th class="number">Failed</th><th>Control</th><th class="number">Time</th></tr></thead>
    <tbody>${tries.map(renderRow)}</tbody>
  </table>`;
  return html`<details class="folded flush"><summary>Every run of the command (${tries.length})</summary>${scrolling('Runs of the command', table)}</details>`;
}
