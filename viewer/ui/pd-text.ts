import { html, type TemplateResult } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { download } from './download.ts';
import { count } from './format.ts';
import { icon } from './icons.ts';
import { View } from './view.ts';
import { visible } from './visible.ts';

/** A stretch of a text, as offsets. */
export interface Span {
  start: number;
  end: number;
}

/** Text of any length. A long one is shown as a marked excerpt around `mark`, with a download of its exact bytes. */
@customElement('pd-text')
export class PdText extends View {
  @property({ attribute: false }) text = '';
  @property({ attribute: false }) mark: Span | undefined;
  /** The name of the file that holds the exact bytes. */
  @property() name = 'text.txt';
  @property({ type: Number }) limit = 3000;

  override render(): TemplateResult {
    const { text, limit } = this;
    const mark = this.mark ?? { start: 0, end: 0 };
    const from = text.length <= limit ? 0 : Math.max(0, mark.start - Math.floor(limit / 4));
    const to = Math.min(text.length, from + limit);
    const end = Math.min(mark.end, to);
    const part = (first: number, last: number) => visible(text.slice(first, last), limit);
    const marked = end > mark.start ? html`<mark>${part(mark.start, end)}</mark>` : '';
    const shown = [from > 0 ? '…' : '', part(from, mark.start), marked, part(end, to), to < text.length ? '…' : ''];
    return html`<pre>${shown}</pre>${text.length > limit ? this.renderExcerptNote(from, to) : ''}`;
  }

  private renderExcerptNote(from: number, to: number): TemplateResult {
    return html`<p class="row small muted">
      Excerpt: characters ${count(from + 1)} to ${count(to)} of ${count(this.text.length)}.
      <button class="button small" @click=${() => download(this.name, this.text)}>
        ${icon('download')} Download the exact bytes
      </button>
    </p>`;
  }
}
