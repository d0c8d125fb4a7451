import { html, type TemplateResult } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { amend } from '../../data/route.ts';
import { icon } from '../../ui/icons.ts';
import { moment } from '../../ui/measures.ts';
import { notice } from '../../ui/states.ts';
import { View } from '../../ui/view.ts';
import { renderEvidence } from './evidence.ts';
import { renderExport } from './export.ts';
import { renderFailure } from './failure.ts';
import { renderPatch } from './patch.ts';
import type { RunView } from './run-view.ts';

const STEPS = [
  { id: 'failure', title: 'Understand the failure', short: 'Failure', render: renderFailure },
  { id: 'patch', title: 'Inspect the patch', short: 'Patch', render: renderPatch },
  { id: 'evidence', title: 'Review the evidence', short: 'Evidence', render: renderEvidence },
  { id: 'export', title: 'Export', short: 'Export', render: renderExport },
];
type Step = (typeof STEPS)[number];

/** Links from the first release name a check under the first step. The checks are now under the third. */
function stepOf(params: URLSearchParams): string | null {
  const step = params.get('step');
  return step === 'failure' && params.has('check') ? 'evidence' : step;
}

/** The four steps of a review: on one page, or one at a time when the link has `tour`. */
@customElement('pd-steps')
export class PdSteps extends View {
  @property({ attribute: false }) view!: RunView;
  private scrolledTo = '';

  protected override updated(): void {
    const { params } = this.view;
    const place = `${stepOf(params)} ${params.get('tour')}`;
    if (place !== this.scrolledTo && !params.has('line')) requestAnimationFrame(() => this.show(stepOf(params)));
    this.scrolledTo = place;
  }

  override render(): TemplateResult {
    const { params } = this.view;
    const at = Math.max(
      0,
      STEPS.findIndex(({ id }) => id === stepOf(params)),
    );
    const isTour = params.has('tour');
    return html`
      <nav class="steps" aria-label="Steps">
        ${STEPS.map(
          (step, index) => html`<a href=${this.linkTo(step)} aria-current=${isTour && index === at ? 'step' : 'false'}
            @click=${() => requestAnimationFrame(() => this.show(step.id))}>
            <span class="numeral">${index + 1}</span><span class="wide">${step.title}</span><span class="slim">${step.short}</span>
          </a>`,
        )}
        <a class="button small wide" href=${amend({ tour: isTour ? null : 1, ...(isTour ? {} : { step: 'failure', check: null, on: null }) })}>
          ${isTour ? 'Show all four' : html`${icon('play')} Step through`}
        </a>
      </nav>
      <div class="stages ${isTour || params.get('diff') === 'split' ? '' : 'paired'}" @click=${this.onClick}>
        ${STEPS.map((step, index) => (isTour && index !== at ? '' : this.renderStep(step, index, isTour)))}
      </div>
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

  /** A link to a check leads there even when the address already names its step. */
  private onClick({ target }: Event): void {
    if (!(target as Element).closest('a.to-check')) return;
    this.scrolledTo = '';
    requestAnimationFrame(() => this.show('evidence'));
  }

  private linkTo(step: Step): string {
    return amend({ step: step.id, line: null, check: null, on: null });
  }

  /** A link to the evidence with a check in it leads to that check. */
  private show(id: string | null): void {
    const section = document.getElementById(`step-${id}`);
    section?.scrollIntoView();
    section?.focus({ preventScroll: true });
    if (id === 'evidence' && this.view.params.has('check')) {
      section?.querySelector('.detail')?.scrollIntoView({ block: 'nearest' });
      section?.querySelector<HTMLElement>('.open button')?.focus({ preventScroll: true });
    }
  }
}
