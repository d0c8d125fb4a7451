import './pd-drop-zone.ts';
import './pd-keys.ts';
import './verify.css';
import { html, type TemplateResult } from 'lit';
import { customElement, state } from 'lit/decorators.js';
import type { EvidenceIndex } from '../../../shared/evidence/index/open.ts';
import type { History } from '../../data/history.ts';
import { fileCache } from '../../data/open-record.ts';
import { broughtReceipts } from '../../data/receipts.ts';
import { go, link } from '../../data/route.ts';
import { drops, type EvidenceStore } from '../../data/store.ts';
import { count, counted } from '../../ui/format.ts';
import { icon } from '../../ui/icons.ts';
import { section } from '../../ui/labelled.ts';
import { failure } from '../../ui/states.ts';
import { Page } from '../../ui/view.ts';
import { renderCommands } from './commands.ts';
import { renderResult } from './result.ts';
import type { Job, Message } from './verify.worker.ts';
import VerifyWorker from './verify.worker.ts?worker';

const HISTORY_WORDS: Record<History['kind'], string> = {
  'first-visit': 'This browser now remembers the index, and will warn if a later one does not extend it.',
  'not-kept': 'This browser cannot keep the index, so it cannot warn on a later visit if history was rewritten.',
  extends: 'The index extends the one that this browser saw here before.',
  rewritten: 'The index does not extend the one that this browser saw here before.',
  unchecked: '',
};

@customElement('pd-verify-page')
export class PdVerifyPage extends Page {
  @state() private work: Message | undefined;
  @state() private hasForgotten = false;
  private verifiedIndex: EvidenceIndex | undefined;
  private stop: (() => void) | undefined;

  protected override willUpdate(): void {
    if (!this.store.isListed && this.store.isSmall) void this.store.loadAll();
    if (!this.hasUpdated && this.store.dropped !== null) void this.start();
    if (this.work?.kind === 'done' && this.verifiedIndex !== this.store.index) this.work = undefined;
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.stop?.();
  }

  override render(): TemplateResult {
    const { store, work } = this;
    const found = work?.kind === 'done' ? work.result.report.signers.map(({ fingerprint }) => fingerprint) : [];
    const signers = [...new Set([...store.index.signers, ...found])];
    return html`
      <header class="stack tight">
        <h1>Verify</h1>
        <p class="prose muted">
          <a href=${link(['guide', 'questions'])}>Five questions</a>, answered apart, by the same code as <code>patchdesk verify</code>. None of them shows that the
          code really ran: a replay does. None shows that the operator published every campaign.
        </p>
      </header>
      ${store.hasIndex || store.dropped !== null ? this.renderEverything() : ''}
      ${section('Your own copy', html`<pd-drop-zone .store=${this.store} @receipts=${this.repeat}></pd-drop-zone>`)}
      ${section('Signing keys', html`<pd-keys .store=${store} .route=${this.route} .signers=${signers}></pd-keys>`)}
      ${section('Without this page', renderCommands(store, signers))}
      <p class="row small muted" role="status">
        This browser keeps verified files and what you drop here.
        <button class="button small" @click=${this.forget}>Forget them</button>${this.hasForgotten ? 'Forgotten.' : ''}
      </p>
    `;
  }

  private renderEverything(): TemplateResult {
    const { store, work } = this;
    const isRunning = work?.kind === 'progress';
    const { opened } = store;
    const about =
      store.indexProblems.length > 0
        ? 'The index could not be read in full, or did not verify.'
        : `${describeListed(store)} ${HISTORY_WORDS[store.history.kind]}`;
    return html`<section class="card divided" aria-labelledby="everything">
      <div class="padded row spread">
        <div>
          <h2 id="everything">${store.dropped === null ? 'This site’s evidence' : 'The evidence that you dropped'}</h2>
          <p class="muted">${opened.kind === 'bundle' ? 'One bundle, without an index.' : about}</p>
        </div>
        <div class="row">
          ${store.dropped === null ? '' : this.renderWayIn()}
          <button class="button ${work ? '' : 'primary'}" @click=${isRunning ? this.cancel : this.start}>
            ${isRunning ? 'Stop' : 'Verify everything'}
          </button>
        </div>
      </div>
      ${
        isRunning
          ? html`<label class="padded stack tight">
              <span>${work.total === 0 ? 'Reading the index…' : `${count(work.done)} of ${counted(work.total, 'bundle')} verified…`}</span>
              <progress max=${work.total || 1} .value=${work.done}></progress>
            </label>`
          : ''
      }
      ${work?.kind === 'done' ? renderResult(store, work.result) : ''}
      ${work?.kind === 'failed' ? html`<div class="padded">${failure(work.message)}</div>` : ''}
    </section>`;
  }

  private renderWayIn(): TemplateResult {
    const { opened, runs, changes } = this.store;
    const kind = this.work?.kind === 'done' ? this.work.result.kind : undefined;
    const list = runs.length === 0 && changes.length > 0 ? 'changes' : 'runs';
    const [href, what] =
      opened.kind === 'bundle'
        ? [link([kind ?? 'run', opened.bundle ?? 'dropped']), `the ${kind ?? 'bundle'}`]
        : [link(list), `its ${list}`];
    return html`<a class="button primary" href=${href}>Open ${what} ${icon('right')}</a>`;
  }

  /** The worker verifies the index that the page has just read, compared with its history and remembered. */
  private async start(): Promise<void> {
    const { store } = this;
    let isStopped = false;
    let stopWorker: (() => void) | undefined;
    this.stop = () => {
      isStopped = true;
      stopWorker?.();
    };
    this.work = { kind: 'progress', done: 0, total: 0 };
    const [receipts] = await Promise.all([broughtReceipts(store.site), store.refresh()]);
    if (isStopped) return;
    const { index, location } = store;
    const heads = location.kind === 'url' && index.exists && store.unreachable.length === 0 ? index.names : undefined;
    stopWorker = startVerification({ location, heads, receipts }, async (message) => {
      if (message.kind === 'done' && message.result.report.problems.length > 0) {
        // A publish or a retraction may have come in between. The index also names the damaged runs.
        await store.refresh();
        await store.loadAll();
        if (store.index !== index && !isStopped) return this.start();
      }
      if (message.kind === 'done') await store.loadAll();
      if (isStopped) return;
      if (message.kind === 'done') {
        this.verifiedIndex = index;
        store.damaged.clear();
        for (const bundle of message.result.damaged) store.damaged.add(bundle);
      }
      this.work = message;
    });
  }

  /** A result that stands, or is on its way, has not counted the receipts that were just dropped. */
  private repeat(): void {
    if (!this.work) return;
    this.stop?.();
    void this.start();
  }

  private cancel(): void {
    this.stop?.();
    this.work = undefined;
  }

  private async forget(): Promise<void> {
    await Promise.all([fileCache.clear(), drops.clear()]);
    this.hasForgotten = true;
    go(link('verify', { in: null }));
  }
}

/** Until a large index has been read, only its heads speak, and they do not count changes. */
function describeListed({ isListed, isSmall, totals, changes }: EvidenceStore): string {
  if (isSmall && !isListed) return '';
  const gated = changes.length > 0 ? ` and ${counted(changes.length, 'gated change')}` : '';
  return `The signed index lists ${counted(totals.runs, 'run')}${gated}.`;
}

/** Verifies all of some evidence off the page's thread. Returns a function that stops it. */
function startVerification(job: Job, onMessage: (message: Message) => void): () => void {
  const worker = new VerifyWorker();
  const tell = (message: Message): void => {
    if (message.kind !== 'progress') worker.terminate();
    onMessage(message);
  };
  worker.addEventListener('message', ({ data }: MessageEvent<Message>) => tell(data));
  worker.addEventListener('error', () => tell({ kind: 'failed', message: 'The verifier could not be started.' }));
  worker.postMessage(job);
  return () => worker.terminate();
}
