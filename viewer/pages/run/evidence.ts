import { html, type TemplateResult } from 'lit';
import { addFindings } from '../../../shared/evidence/derived/findings.ts';
import { derivedList } from '../../ui/derived.ts';
import './pd-replays.ts';
import { answerList, signerRow } from '../../ui/answer-list.ts';
import { fileTable } from '../../ui/file-table.ts';
import { count, counted } from '../../ui/format.ts';
import { renderCalls, renderLimits, renderTimeline } from './record.ts';
import type { RunView } from './run-view.ts';

/** The third step: why the record can be believed, and what it cost to make. */
export function renderEvidence(view: RunView): TemplateResult {
  const { run, report, store } = view;
  const { recomputed, withheld } = report.checks;
  const more = {
    verdicts: html`<span>${counted(recomputed, 'status', 'statuses')} recomputed${withheld > 0 ? `; ${count(withheld)} withheld and not recomputed` : ''}.</span>`,
    signed: report.signer && signerRow(store, report.signer),
    complete: isIndexUnread(view)
      ? html`<p><button class="button small" @click=${() => store.loadAll()}>Read the whole index</button></p>`
      : '',
  };
  return html`<div class="card divided">
      ${answerList(report, more)}
      <details class="folded flush"><summary>The ${count(report.files.length)} files of this bundle</summary>${fileTable(report.files)}</details>
    </div>
    <div class="card">
      <header><h3>Derived again from the record</h3></header>
      ${derivedList(addFindings({}, report.findings))}
    </div>
    <pd-replays .view=${view}></pd-replays>
    <div class="columns">${renderTimeline(run)}${renderLimits(run)}</div>
    ${renderCalls(run)}`;
}

function isIndexUnread({ store }: RunView): boolean {
  return store.hasIndex && !store.index.done;
}
