import { html, type TemplateResult } from 'lit';
import { renderBundleParts } from '../../ui/record/files.ts';
import './pd-check-grid.ts';
import '../../ui/record/pd-replays.ts';
import { renderCalls, renderLimits, renderTimeline } from './record.ts';
import type { RunView } from './run-view.ts';
import { renderSuiteTests } from './suite.ts';

/** The third step: every check, why the record can be believed, and what it cost to make. */
export function renderEvidence(view: RunView): TemplateResult {
  const { run, report } = view;
  const { suite, outline } = run.task.terms;
  return html`${suite && renderSuiteTests(view)}
    ${suite && outline.length === 0 ? '' : html`<pd-check-grid .view=${view}></pd-check-grid>`}
    <pd-replays .view=${view}></pd-replays>
    ${renderCalls(run)}
    <div class="columns">${renderLimits(run)}${renderTimeline(run)}</div>
    ${renderBundleParts(report)}`;
}
