import { html, type TemplateResult } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import './pd-copy.ts';
import { View } from './view.ts';
import { visible } from './visible.ts';

/** One word of a shell command, quoted where the shell would otherwise act on it. */
export function shellWord(word: string): string {
  return /^[\w./:@%+=,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

@customElement('pd-command')
export class PdCommand extends View {
  @property() text = '';

  override render(): TemplateResult {
    return html`<pre>${visible(this.text)}</pre><pd-copy .text=${this.text} what="the command"></pd-copy>`;
  }
}

export function commandLine(about: unknown, text: string): TemplateResult {
  return html`<div class="stack tight"><span class="muted">${about}</span><pd-command .text=${text}></pd-command></div>`;
}
