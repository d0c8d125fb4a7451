import { html, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { icon } from './icons.ts';
import { View } from './view.ts';

async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Plain HTTP has no clipboard API, but a copy event may still set the clipboard.
    document.addEventListener(
      'copy',
      (event) => {
        event.clipboardData?.setData('text/plain', text);
        event.preventDefault();
      },
      { once: true },
    );
    return document.execCommand('copy');
  }
}

@customElement('pd-copy')
export class PdCopy extends View {
  @property({ attribute: false }) text = '';
  /** What is copied, for those who cannot see what the button stands beside. */
  @property() what = '';
  @state() private result = '';

  override render(): TemplateResult {
    return html`<button class="button quiet small" @click=${this.copy}>
      ${icon(this.result === 'Copied' ? 'tick' : 'copy')}
      <span aria-live="polite">${this.result || 'Copy'}</span><span class="offscreen">${this.what}</span>
    </button>`;
  }

  private async copy(): Promise<void> {
    this.result = (await copy(this.text)) ? 'Copied' : 'Could not copy';
    setTimeout(() => {
      this.result = '';
    }, 2000);
  }
}
