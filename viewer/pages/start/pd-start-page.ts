import { html, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import { QUESTIONS, worse } from '../../../shared/evidence/problems.ts';
import { type OpenedRecord, openRecord } from '../../data/open-record.ts';
import { link } from '../../data/route.ts';
import { answerStrip, linkMatch } from '../../ui/answers.ts';
import { Loader } from '../../ui/loader.ts';
import { absentRuns, noRuns } from '../../ui/missing-runs.ts';
import { unverifiedNotice } from '../../ui/problems.ts';
import { Page } from '../../ui/view.ts';
import { renderCard } from './card.ts';
import { chooseRepair, openNearMiss } from './choose.ts';
import './start.css';
import { renderTotals } from './totals.ts';

type Shown = OpenedRecord | undefined;

/** One of the page's two runs. Each loads apart from the other, and from the totals. */
class ShownRun {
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

  render(): unknown {
    return this.opened.render('Verifying a run', () => {
      const opened = this.value;
      if (opened?.kind === 'run') return renderCard(opened);
      return (
        (opened && 'report' in opened && unverifiedNotice('The run chosen for this page', opened.report.problems)) || ''
      );
    });
  }
}

@customElement('pd-start-page')
export class PdStartPage extends Page {
  private readonly repair = new ShownRun(this);
  private readonly nearMiss = new ShownRun(this);
  /** The first paint does not wait for the code that shows gated changes. */
  private readonly changes = new Loader<typeof import('./changes.ts')>(this);

  protected override willUpdate(): void {
    const { store } = this;
    this.repair.load(async () => {
      const id = chooseRepair(store)?.summary.id;
      return id ? openRecord(store, id, { derive: false }) : undefined;
    });
    this.nearMiss.load(() => openNearMiss(store));
    if (store.changes.length > 0) this.changes.load([], () => import('./changes.ts'));
  }

  override render(): TemplateResult {
    const { store } = this;
    const evidence = () => html`<div class="stack">
        <div class="columns repairs">${this.repair.render()}${this.nearMiss.render()}</div>
        ${this.renderVerified()}
      </div>
      ${renderTotals(store.runs)}`;
    return html`<header class="intro">
        <div class="stack tight">
          <h1>Code repairs, with the evidence</h1>
          <p class="muted">
            patchdesk takes a patch from a model, an agent or a person, runs it in a sandbox against checks that it cannot
            alter, and publishes every attempt for you to verify.
          </p>
        </div>
        <a class="button primary" href=${link(['guide', 'try'])}>Try it in two minutes</a>
      </header>
      ${store.isListed && store.runs.length > 0 ? evidence() : ''}
      ${store.isListed && store.changes.length > 0 ? this.changes.render('Loading', (code) => code.renderNewestChanges(store)) : ''}
      ${store.isListed && store.runs.length + store.changes.length > 0 ? '' : html`<div class="card">${noRuns(store)}</div>`}
      ${absentRuns(store)}`;
  }

  /** Each answer is the weaker of the two runs'. */
  private renderVerified(): TemplateResult | string {
    const shown = [this.repair.value, this.nearMiss.value].filter((opened) => opened?.kind === 'run');
    const [first, second = first] = shown;
    if (!first || !second) return '';
    const [a, b] = [first.report, second.report];
    const answers = { ...a.answers };
    for (const question of QUESTIONS) answers[question] = worse(answers[question], b.answers[question]);
    const isKept = first.fromCache || second.fromCache;
    return html`<div class="card padded row spread">
      ${answerStrip({ answers, pinned: a.pinned && b.pinned })}
      <span class="row small">
        ${linkMatch(shown.flatMap(({ report }) => report.signer ?? []))}
        <span class="muted">${isKept ? 'The host did not deliver a run. This is a copy that your browser kept.' : 'Your browser just verified these records.'}</span>
        <a href=${link('verify')}>Verify everything</a>
      </span>
    </div>`;
  }
}
