import { html, type TemplateResult } from 'lit';
import type { Receipt } from '../../../shared/formats/receipt.ts';
import { answerList, signerRow } from '../../ui/answer-list.ts';
import { fileTable } from '../../ui/file-table.ts';
import { count, counted, moment } from '../../ui/format.ts';
import { runtimeWords } from '../../ui/meanings.ts';
import { type Appearance, status } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';
import { renderCalls, renderLimits, renderTimeline } from './record.ts';
import type { RunView } from './run-view.ts';

const RECEIPT_LOOKS: Record<Receipt['result'], Appearance> = {
  agrees: ['good', 'passed'],
  differs: ['bad', 'failed'],
  inconclusive: ['warn', 'warning'],
};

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
    ${renderReceipts(view)}
    <div class="columns">${renderTimeline(run)}${renderLimits(run)}</div>
    ${renderCalls(run)}`;
}

function isIndexUnread({ store }: RunView): boolean {
  return store.hasIndex && !store.index.done;
}

function renderReceipt({ result, at, runtime, compared, withheld, differences }: Receipt): TemplateResult {
  return html`<li class="padded stack tight">
    <p class="row">
      ${status(RECEIPT_LOOKS[result], result === 'inconclusive' ? 'Replay inconclusive' : `Replay ${result}`)}
      <span>${counted(compared, 'status', 'statuses')} compared${withheld > 0 ? `, ${count(withheld)} withheld` : ''}</span>
      <span class="muted">${moment(at)} on ${visible(runtimeWords(runtime))}</span>
    </p>
    ${differences
      .slice(0, 20)
      .map(
        ({ attempt, check, recorded, replayed }) =>
          html`<p>${attempt === 0 ? 'Starting code' : `Attempt ${attempt}`}, <code>${visible(check, 200)}</code>: recorded ${recorded}, replayed ${replayed}.</p>`,
      )}
  </li>`;
}

function renderReceipts(view: RunView): TemplateResult {
  const receipts = view.store.index.receipts.filter(({ bundle }) => bundle === view.bundle);
  const none = isIndexUnread(view)
    ? 'Receipts are in the index, which has not been read.'
    : 'No replay of this run is on record.';
  return html`<div class="card">
    <header><h3>Replays</h3></header>
    <ul class="bare divided">
      ${receipts.map(renderReceipt)}
      <li class="padded muted">
        ${receipts.length === 0 ? none : ''}
        None of the five answers shows that the code really ran. A replay does, and the command for your own is under Export.
      </li>
    </ul>
  </div>`;
}
