import { html, type TemplateResult } from 'lit';
import { addFindings } from '../../../shared/evidence/derived/findings.ts';
import { derivedList } from '../../ui/derived.ts';
import { fileTable } from '../../ui/file-table.ts';
import { count } from '../../ui/format.ts';
import './pd-check-grid.ts';
import './pd-replays.ts';
import { renderCalls, renderLimits, renderTimeline } from './record.ts';
import type { RunView } from './run-view.ts';
import './suite/pd-suite-tests.ts';

/** The third step: every check, why the record can be believed, and what it cost to make. */
export function renderEvidence(view: RunView): TemplateResult {
  const { run, report } = view;
  const { suite, outline } = run.task.terms;
  return html`${suite && html`<pd-suite-tests .view=${view}></pd-suite-tests>`}
    ${suite && outline.length === 0 ? '' : html`<pd-check-grid .view=${view}></pd-check-grid>`}
    <pd-replays .view=${view}></pd-replays>
    ${renderCalls(run)}
    <div class="columns">${renderLimits(run)}${renderTimeline(run)}</div>
    <div class="card divided">
      <details class="folded flush"><summary>What this browser derived again from the record</summary>${derivedList(addFindings({}, report.findings))}</details>
      <details class="folded flush"><summary>The ${count(report.files.length)} files of this bundle</summary>${fileTable(report.files)}</details>
    </div>`;
}
