import { html, type TemplateResult } from 'lit';
import { addFindings } from '../../../shared/evidence/derived/findings.ts';
import type { BundleReport } from '../../../shared/evidence/reports.ts';
import { derivedList } from '../derived.ts';
import { fileTable } from '../file-table.ts';
import { count } from '../format.ts';

/** What was derived again from a bundle, and its files. */
export function renderBundleParts({ findings, files, change }: BundleReport): TemplateResult {
  // Those parts are a run's, and format 2 only made them up for a gate.
  const derived = change ? '' : derivedList(addFindings({}, findings));
  return html`<div class="card divided">
    ${derived && html`<details class="folded flush"><summary>What this browser derived again from the record</summary>${derived}</details>`}
    <details class="folded flush"><summary>The ${count(files.length)} files of this bundle</summary>${fileTable(files)}</details>
  </div>`;
}
