import { html, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { counted } from './format.ts';
import { View } from './view.ts';

/** A long list, put on the page a part at a time. */
@customElement('pd-parts')
export class PdParts extends View {
  @property({ type: Number }) total = 0;
  @property({ type: Number }) size = 20;
  /** What one item is called. */
  @property() noun = '';
  /** Renders this many items from the start of the list. */
  @property({ attribute: false }) first!: (count: number) => unknown;
  @state() private parts = 1;

  override render(): TemplateResult {
    const left = this.total - this.parts * this.size;
    const show = (parts: number) => (): void => {
      this.parts = parts;
    };
    const more = html`<p class="padded row">
      <button class="button small" @click=${show(this.parts + 1)}>Show more (${counted(left, this.noun)} left)</button>
      <button class="button small quiet" ?hidden=${left <= this.size} @click=${show(Math.ceil(this.total / this.size))}>Show all ${this.noun}s</button>
    </p>`;
    return html`${this.first(this.parts * this.size)}${left > 0 ? more : ''}`;
  }
}
