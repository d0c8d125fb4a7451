import { html, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import { QUESTIONS, worse } from '../../../shared/evidence/problems.ts';
import { isVerified, type OpenedRecord, openRecord, type VerifiedChange } from '../../data/open-record.ts';
import { link } from '../../data/route.ts';
import { answerStrip, linkMatch } from '../../ui/answers.ts';
import { Loader } from '../../ui/loader.ts';
import { absentRuns, noRuns } from '../../ui/missing-runs.ts';
import { unverifiedNotice } from '../../ui/problems.ts';
import { Page } from '../../ui/view.ts';
import { renderCard } from './card.ts';
import { chooseChange, chooseRepair, openNearMiss } from './choose.ts';
import './start.css';
import { renderTotals } from './totals.ts';

type Shown = OpenedRecord | undefined;

/** One of the page's records. Each loads apart from the others, and from the totals. */
class ShownRecord {
  private readonly opened: Loader<Shown>;
  private readonly derived: Loader<Shown>;

  constructor(private readonly page: Page) {
    this.opened = new Loader(page);
    this.derived = new Loader(page);
  }

  get value(): Shown {
    return this.derived.value ?? this.opened.value;
  }

  load(open: () => Promise<Shown>): void {
    const { store } = this.page;
    this.opened.load([store.pinned, store.index, store.unreachable.length], () => store.loadAll().then(open));
    // The first paint does not wait for the code that derives a run. A run that then fails is taken down.
    const opened = this.opened.value;
    this.derived.load([opened], async () => (opened?.kind === 'run' ? openRecord(store, opened.bundle) : undefined));
  }

  render(renderChange?: (change: VerifiedChange) => unknown): unknown {
    return this.opened.render('Verifying a record', () => {
      const opened = this.value;
      if (opened?.kind === 'run') return renderCard(opened);
      if (opened?.kind === 'change') return renderChange?.(opened);
      return (
        (opened && 'report' in opened && unverifiedNotice('The record chosen for this page', opened.report.problems)) ||
        ''
      );
    });
  }
}

@customElement('pd-start-page')
export class PdStartPage extends Page {
  private readonly repair = new ShownRecord(this);
  private readonly nearMiss = new ShownRecord(this);
  private readonly change = new ShownRecord(this);
  /** The first paint does not wait for the code that shows gated changes. */
  private readonly changes = new Loader<typeof import('./changes.ts')>(this);

  protected override willUpdate(): void {
    const { store } = this;
    this.repair.load(async () => {
      const id = chooseRepair(store)?.summary.id;
      return id ? openRecord(store, id, { derive: false }) : undefined;
    });
    this.nearMiss.load(() => openNearMiss(store));
    this.change.load(async () => {
      const id = chooseChange(store)?.summary.id;
      return id ? openRecord(store, id) : undefined;
    });
    if (store.changes.length > 0) this.changes.load([], () => import('./changes.ts'));
  }

  override render(): TemplateResult {
    const { store } = this;
    const hasChange = chooseChange(store) !== undefined;
    const evidence = () => html`<div class="stack">
        <div class="columns repairs">${hasChange ? this.change.render(this.changes.value?.renderChangeCard) : ''}${this.repair.render()}${this.nearMiss.render()}</div>
        ${this.renderVerified()}
      </div>
      ${store.runs.length > 0 ? renderTotals(store.runs) : ''}`;
    return html`<header class="intro">
        <div class="stack tight">
          <h1>What a patch really does, with the evidence</h1>
          <p class="muted">
            patchdesk takes a patch from a model, an agent or a person, runs it in a sandbox against checks that it cannot
            alter, shows which of its lines they miss, and publishes every attempt for you to verify.
          </p>
        </div>
        <a class="button primary" href=${link(['guide', 'try'])}>Try it in two minutes</a>
      </header>
      ${store.isListed && (hasChange || store.runs.length > 0) ? evidence() : ''}
      ${store.isListed && store.changes.length > 0 ? this.changes.render('Loading', (code) => code.renderNewestChanges(store)) : ''}
      ${store.isListed && store.runs.length + store.changes.length > 0 ? '' : html`<div class="card">${noRuns(store)}</div>`}
      ${absentRuns(store)}`;
  }

  /** Each answer is the weakest of the records'. */
  private renderVerified(): TemplateResult | string {
    const shown = [this.change.value, this.repair.value, this.nearMiss.value].filter(isVerified);
    if (!shown[0]) return '';
    const answers = { ...shown[0].report.answers };
    for (const question of QUESTIONS)
      answers[question] = shown.map(({ report }) => report.answers[question]).reduce(worse);
    const isKept = shown.some(({ fromCache }) => fromCache);
    return html`<div class="card padded row spread">
      ${answerStrip({ answers, pinned: shown.every(({ report }) => report.pinned) })}
      <span class="row small">
        ${linkMatch(shown.flatMap(({ report }) => report.signer ?? []))}
        <span class="muted">${isKept ? 'The host did not deliver a run. This is a copy that your browser kept.' : 'Your browser just verified these records.'}</span>
        <a href=${link('verify')}>Verify everything</a>
      </span>
    </div>`;
  }
}
