import { html, type PropertyValues, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { changeReview, DECISIONS, type Review, reviewChanges, reviewOf } from '../../data/reviews.ts';
import { download } from '../download.ts';
import { short } from '../format.ts';
import { icon } from '../icons.ts';
import { View } from '../view.ts';

/** The reader's own decision on one attempt. It stays in this browser until it is downloaded. */
@customElement('pd-review')
export class PdReview extends View {
  @property() bundle = '';
  @property() run = '';
  @property({ type: Number }) attempt = 1;
  /** What is decided on, where that is no run's attempt. */
  @property() subject = '';
  /** The name of the file that it is downloaded as. */
  @property() name = '';
  @state() private review: Review | undefined;
  @state() private message = '';

  /** Changes that are still being saved. Until they are, what is stored is older than what is on the page. */
  private saving = 0;

  override connectedCallback(): void {
    super.connectedCallback();
    reviewChanges.addEventListener('change', this.recall);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    reviewChanges.removeEventListener('change', this.recall);
  }

  protected override willUpdate(changed: PropertyValues): void {
    if (!changed.has('attempt')) return;
    this.review = undefined;
    this.message = '';
    void this.recall();
  }

  override render(): TemplateResult {
    const { review } = this;
    const choice = ([decision, label]: [string, string]) => html`<label class="choice">
      <input type="radio" name="decision" .checked=${review?.decision === decision}
        @change=${() => this.change({ decision: decision as Review['decision'] })}>
      ${label}
    </label>`;
    return html`<div class="card padded stack">
      <h3 id="review-title">Your decision on ${this.subject || `attempt ${this.attempt}`}</h3>
      <div class="row" role="radiogroup" aria-labelledby="review-title">${Object.entries(DECISIONS).map(choice)}</div>
      <label class="field">
        <span>Note</span>
        <textarea rows="3" .value=${review?.note ?? ''}
          @input=${(event: Event) => this.change({ note: (event.target as HTMLTextAreaElement).value })}></textarea>
      </label>
      <p class="row">
        <button class="button" ?disabled=${!review} @click=${() => download(this.name, `${JSON.stringify(review, null, 2)}\n`)}>
          ${icon('download')} Download decision
        </button>
        <span class="small muted" role="status">${this.message}</span>
      </p>
      <p class="small muted">It belongs to bundle <code>${short(this.bundle)}</code>, is sent nowhere, and merges nothing.</p>
    </div>`;
  }

  private readonly recall = async (): Promise<void> => {
    const { attempt, review } = this;
    const saved = await reviewOf(this.bundle, attempt);
    if (attempt === this.attempt && review === this.review && this.saving === 0) this.review = saved;
  };

  private async change(part: Partial<Review>): Promise<void> {
    const { bundle, run, attempt } = this;
    const blank: Review = { format: 1, bundle, run, attempt, decision: null, note: '', at: '' };
    const change = { ...part, at: new Date().toISOString() };
    this.review = { ...blank, ...this.review, ...change };
    this.saving += 1;
    const isKept = await changeReview(blank, change);
    this.saving -= 1;
    this.message = isKept ? 'Saved in this browser.' : 'This browser cannot keep it. Download it before you leave.';
    await this.recall();
  }
}
