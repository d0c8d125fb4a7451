import { html, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { ListedRun } from '../../../shared/evidence/index/format.ts';
import type { Status } from '../../../shared/formats/result.ts';
import { runLink, selectedAttempt } from '../../data/listed-run.ts';
import { type OpenedRun, openRun } from '../../data/open-run.ts';
import { link } from '../../data/route.ts';
import { Loader } from '../../ui/loader.ts';
import { absentRuns, noRuns } from '../../ui/missing-runs.ts';
import { unverifiedNotice } from '../../ui/problems.ts';
import { checkStatus, isFromModel, originBadge, tally } from '../../ui/status.ts';
import { Page } from '../../ui/view.ts';
import { visible } from '../../ui/visible.ts';
import { type Choice, choose } from './choose.ts';
import { renderFeature } from './feature.ts';
import './start.css';
import { renderTotals } from './totals.ts';

@customElement('pd-start-page')
export class PdStartPage extends Page {
  private readonly chosen = new Loader<{ choice: Choice; opened: OpenedRun | undefined }>(this);
  private readonly derived = new Loader<OpenedRun | undefined>(this);

  protected override willUpdate(): void {
    const { store } = this;
    this.chosen.load([store.pinned, store.index, store.unreachable.length], async () => {
      await store.loadAll();
      const choice = choose(store.runs);
      const bundle = choice.featured?.bundle;
      return { choice, opened: bundle ? await openRun(store, bundle, { derive: false }) : undefined };
    });
    // The first paint does not wait for the code that derives a run. A run that then fails is taken down.
    const { opened } = this.chosen.value ?? {};
    this.derived.load([opened], async () => (opened?.kind === 'verified' ? openRun(store, opened.bundle) : undefined));
  }

  override render(): TemplateResult {
    return html`
      <header class="intro stack">
        <h1>Model-written repairs, with the evidence</h1>
        <p>
          patchdesk asks a model to repair Python code, runs the patch in a sandbox against checks that the model cannot
          see or alter, and publishes every attempt for you to verify. <a href=${link(['guide', 'try'])}>Try it in two minutes</a>
        </p>
      </header>
      ${this.chosen.render('Verifying the evidence', ({ choice, opened }) => this.renderEvidence(choice, this.derived.value ?? opened))}
    `;
  }

  private renderEvidence({ fixed, failed, references }: Choice, opened: OpenedRun | undefined): TemplateResult {
    const { store } = this;
    if (store.runs.length === 0) return html`${absentRuns(store)}<div class="card">${noRuns(store)}</div>`;
    return html`
      ${opened?.kind === 'verified' ? renderFeature(opened) : ''}
      ${opened && opened.kind !== 'verified' && 'report' in opened ? unverifiedNotice('The run chosen for this page', opened.report.problems) : ''}
      <section class="stack" aria-labelledby="ways">
        <h2 id="ways">Where to look first</h2>
        <div class="columns ways">
          ${this.renderWay('passed', 'fixed repair', fixed, 'No model’s patch here passed every check.')}
          ${this.renderWay('failed', 'failed repair', failed, 'No model’s patch here failed a check.')}
          ${this.renderReferences(references)}
        </div>
      </section>
      ${renderTotals(store.runs)}${absentRuns(store)}
    `;
  }

  private renderWay(ending: Status, kind: string, run: ListedRun | undefined, none: string): TemplateResult {
    if (!run) return html`<div class="card padded stack"><h3>No ${kind}</h3><p class="muted">${none}</p></div>`;
    const { title, origin, model } = run.summary;
    const attempt = selectedAttempt(run.summary);
    return html`<div class="card padded stack">
      <div class="row spread"><h3>${checkStatus(ending, `A ${kind}`)}</h3>${attempt && tally(attempt.passed, attempt.total)}</div>
      <a data-stop href=${runLink(run)}>${visible(title, 200)}</a>
      <p class="row small muted">
        ${originBadge(origin)}${isFromModel(origin) ? visible(model, 100) : 'No model here had this outcome.'}
      </p>
    </div>`;
  }

  private renderReferences(references: ListedRun[]): TemplateResult | string {
    if (references.length === 0) return '';
    return html`<div class="card padded stack">
      <h3>Reference demonstrations</h3>
      <ul class="bare stack tight">
        ${references.map((run) => html`<li><a data-stop href=${runLink(run)}>${visible(run.summary.title, 200)}</a></li>`)}
      </ul>
    </div>`;
  }
}
