import { html, type TemplateResult } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import type { Problem } from '../../../shared/evidence/problems.ts';
import type { BundleReport } from '../../../shared/evidence/reports.ts';
import { type Replay, Replays } from '../../../shared/evidence/witness/replays.ts';
import { broughtReceipts } from '../../data/receipts.ts';
import type { EvidenceStore } from '../../data/store.ts';
import { Loader } from '../loader.ts';
import { problemList } from '../problems.ts';
import { renderReplay } from '../replay.ts';
import { notice } from '../states.ts';
import { View } from '../view.ts';

/** The replays of a record. With `disputed`, only a warning of those that disagree, for the top of the page. */
@customElement('pd-replays')
export class PdReplays extends View {
  @property({ attribute: false }) view!: { report: BundleReport; store: EvidenceStore };
  @property({ type: Boolean }) disputed = false;
  private readonly found = new Loader<{ replays: Replay[]; problems: Problem[] }>(this);

  protected override willUpdate(): void {
    const { report, store } = this.view;
    const { index } = store;
    const key = [report, index, index.receipts.length, index.witnesses.length];
    this.found.load(key, async () => new Replays(index, await broughtReceipts(store.site)).of(report), { keep: true });
  }

  override render(): unknown {
    if (!this.disputed) return this.found.render('Reading receipts', (found) => this.renderAll(found));
    const differing = this.found.value?.replays.filter(({ receipt }) => receipt.result === 'differs') ?? [];
    this.hidden = differing.length === 0;
    const body = html`<div class="stack tight">${differing.map(renderReplay)}</div>`;
    return this.hidden ? '' : notice('bad', 'A replay disagrees with this record', body);
  }

  private renderAll({ replays, problems }: { replays: Replay[]; problems: Problem[] }): TemplateResult {
    const { store } = this.view;
    const isUnread = store.hasIndex && !store.index.done;
    const none = isUnread ? 'Receipts are in the index, which has not been read.' : 'No replay of it is on record.';
    return html`<div class="card">
      <header><h3>Replays</h3></header>
      <ul class="bare divided">
        ${replays.map((replay) => html`<li class="padded stack tight">${renderReplay(replay)}</li>`)}
        ${problems.length > 0 ? html`<li class="padded">${notice('bad', 'A listed receipt does not verify', problemList(problems))}</li>` : ''}
        <li class="padded muted">
          ${replays.length === 0 ? none : 'A receipt is the word of whoever holds its key, and anyone can make a second key.'}
          None of the five answers shows that the code really ran. A replay does, and the command for your own is under Export.
        </li>
      </ul>
    </div>`;
  }
}
