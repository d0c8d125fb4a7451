import './suite/pd-suite-tests.ts';
import './pd-check-grid.ts';
import { html, type TemplateResult } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { amend } from '../../data/route.ts';
import { moment } from '../../ui/format.ts';
import { icon } from '../../ui/icons.ts';
import { notice } from '../../ui/states.ts';
import { View } from '../../ui/view.ts';
import { visible } from '../../ui/visible.ts';
import { renderEvidence } from './evidence.ts';
import { renderExport } from './export.ts';
import { renderPatch } from './patch.ts';
import type { RunView } from './run-view.ts';

const STEPS = [
  { id: 'failure', title: 'Understand the failure', short: 'Failure', render: renderFailure },
  { id: 'patch', title: 'Inspect the patch', short: 'Patch', render: renderPatch },
  { id: 'evidence', title: 'Review the evidence', short: 'Evidence', render: renderEvidence },
  { id: 'export', title: 'Export', short: 'Export', render: renderExport },
];
type Step = (typeof STEPS)[number];

/** The four steps of a review: on one page, or one at a time when the link has `tour`. */
@customElement('pd-steps')
export class PdSteps extends View {
  @property({ attribute: false }) view!: RunView;
  private scrolledTo = '';

  protected override updated(): void {
    const { params } = this.view;
    const place = `${params.get('step')} ${params.get('tour')}`;
    if (place !== this.scrolledTo && !params.has('line')) requestAnimationFrame(() => this.show(params.get('step')));
    this.scrolledTo = place;
  }

  override render(): TemplateResult {
    const { params } = this.view;
    const at = Math.max(
      0,
      STEPS.findIndex(({ id }) => id === params.get('step')),
    );
    const isTour = params.has('tour');
    return html`
      <nav class="steps" aria-label="Steps">
        ${STEPS.map(
          (step, index) => html`<a href=${this.linkTo(step)} aria-current=${isTour && index === at ? 'step' : 'false'}
            @click=${() => this.show(step.id)}>
            <span class="numeral">${index + 1}</span><span class="wide">${step.title}</span><span class="slim">${step.short}</span>
          </a>`,
        )}
        <a class="button small wide" href=${amend({ tour: isTour ? null : 1, step: isTour ? params.get('step') : 'failure' })}>
          ${isTour ? 'Show all four' : html`${icon('play')} Step through`}
        </a>
      </nav>
      ${STEPS.map((step, index) => (isTour && index !== at ? '' : this.renderStep(step, index, isTour)))}
    `;
  }

  private renderStep(step: Step, index: number, isTour: boolean): TemplateResult {
    const recorded = `Stage ${index + 1} of ${STEPS.length}, as recorded on ${moment(this.view.run.finishedAt)}`;
    return html`<section id="step-${step.id}" class="stack" tabindex="-1" aria-labelledby="title-${step.id}">
      <h2 id="title-${step.id}"><span class="numeral" aria-hidden="true">${index + 1}</span>${step.title}</h2>
      ${isTour ? notice('plain', recorded, 'You are stepping through a record. Nothing is running now.', 'clock') : ''}
      ${step.render(this.view)}
      ${isTour ? this.renderTurn(STEPS[index - 1], STEPS[index + 1]) : ''}
    </section>`;
  }

  private renderTurn(previous: Step | undefined, next: Step | undefined): TemplateResult {
    return html`<p class="row">
      ${previous && html`<a class="button" href=${this.linkTo(previous)}>${icon('left')} Back: ${previous.title}</a>`}
      ${next && html`<a class="button primary" href=${this.linkTo(next)}>Next: ${next.title} ${icon('right')}</a>`}
    </p>`;
  }

  private linkTo(step: Step): string {
    return amend({ step: step.id, line: null });
  }

  /** A link to the first step with a check in it leads to that check. */
  private show(id: string | null): void {
    const section = document.getElementById(`step-${id}`);
    section?.scrollIntoView();
    section?.focus({ preventScroll: true });
    if (id === 'failure' && this.view.params.has('check')) {
      section?.querySelector('.detail')?.scrollIntoView({ block: 'nearest' });
    }
  }
}

/** The first step: what was asked for, and how each version of the code did on each check. */
function renderFailure(view: RunView): TemplateResult {
  const { suite, outline } = view.run.task.terms;
  return html`<div class="stack tight" ?hidden=${suite?.gate}>
      <h3 class="muted small">The request</h3>
      <p class="prose written">${visible(view.run.task.terms.request, 10_000)}</p>
    </div>
    ${suite && html`<pd-suite-tests .view=${view}></pd-suite-tests>`}
    ${suite && outline.length === 0 ? '' : html`<pd-check-grid .view=${view}></pd-check-grid>`}`;
}
