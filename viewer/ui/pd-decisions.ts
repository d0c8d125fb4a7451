import { html, type TemplateResult } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { type Decided, type Review, reviewChanges, reviewsOf } from '../data/reviews.ts';
import { Loader } from './loader.ts';
import { type Appearance, badge } from './status.ts';
import { View } from './view.ts';

const MARKS: Record<Decided, [Appearance, string]> = {
  accept: [['good', 'tick'], 'You accepted'],
  reject: [['bad', 'barred'], 'You rejected'],
  unsure: [['warn', 'question'], 'You want a closer look at'],
};

/** The reader's own decisions on a run, as any tab of this browser has saved them. */
@customElement('pd-decisions')
export class PdDecisions extends View {
  @property() bundle = '';
  /** How many attempts the run has. */
  @property({ type: Number }) attempts = 1;
  private readonly reviews = new Loader<Review[]>(this);
  private changes = 0;

  private readonly onChange = (): void => {
    this.changes += 1;
    this.requestUpdate();
  };

  override connectedCallback(): void {
    super.connectedCallback();
    reviewChanges.addEventListener('change', this.onChange);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    reviewChanges.removeEventListener('change', this.onChange);
  }

  protected override willUpdate(): void {
    this.reviews.load([this.bundle, this.changes], () => reviewsOf(this.bundle), { keep: true });
  }

  override render(): TemplateResult {
    const marks = (this.reviews.value ?? []).flatMap(({ bundle, attempt, decision }) => {
      if (!decision || bundle !== this.bundle) return [];
      const [look, words] = MARKS[decision];
      return badge(look, `${words} ${this.attempts > 1 ? `attempt ${attempt}` : 'it'}`);
    });
    this.hidden = marks.length === 0;
    return html`${marks.map((mark) => html`${mark} `)}`;
  }
}
