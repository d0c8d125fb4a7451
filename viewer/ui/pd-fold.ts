import { html, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { View } from './view.ts';

/** A fold whose content is rendered only while it is open. */
@customElement('pd-fold')
export class PdFold extends View {
  @property({ attribute: false }) summary: unknown;
  @property({ attribute: false }) content!: () => unknown;
  @state() private isOpen = false;

  override render(): TemplateResult {
    return html`<details class="folded" @toggle=${this.onToggle}>
      <summary>${this.summary}</summary>
      <div class="stack">${this.isOpen ? this.content() : ''}</div>
    </details>`;
  }

  private onToggle({ target }: Event): void {
    this.isOpen = (target as HTMLDetailsElement).open;
  }
}

export function lazyFold(summary: unknown, content: () => unknown): TemplateResult {
  return html`<pd-fold .summary=${summary} .content=${content}></pd-fold>`;
}
