import { html, type TemplateResult } from 'lit';
import type { FileReport } from '../../shared/evidence/reports.ts';
import { count, short } from './format.ts';
import { scrolling } from './scrolling.ts';
import { type Appearance, status } from './status.ts';
import { visible } from './visible.ts';

const STATES: Record<FileReport['state'], [Appearance, string]> = {
  verified: [['good', 'passed'], 'intact'],
  changed: [['bad', 'failed'], 'changed'],
  missing: [['bad', 'failed'], 'missing'],
  withheld: [['plain', 'lock'], 'withheld'],
  'not-loaded': [['warn', 'warning'], 'could not load'],
  refused: [['bad', 'barred'], 'refused'],
  unlisted: [['bad', 'failed'], 'not listed'],
};

/** Each file of a bundle, and what became of it in verification. */
export function fileTable(files: FileReport[]): TemplateResult {
  const row = ({ name, state, expected, size }: FileReport) => html`<tr>
    <th scope="row"><code class="whole">${visible(name, 200)}</code></th>
    <td>${status(...STATES[state])}</td>
    <td class="number">${size === null ? '' : count(size)}</td>
    <td><code class="whole" title=${expected ?? ''}>${short(expected ?? '')}</code></td>
  </tr>`;
  return scrolling(
    'Files of the bundle',
    html`<table class="table">
      <thead><tr><th>File</th><th>State</th><th class="number">Bytes</th><th>SHA-256</th></tr></thead>
      <tbody>${files.map(row)}</tbody>
    </table>`,
  );
}
