import { html, type TemplateResult } from 'lit';

/** A table that may be wider than the screen. The keyboard can reach it and scroll it. */
export function scrolling(label: string, table: TemplateResult): TemplateResult {
  return html`<div class="scroll" role="group" aria-label=${label} tabindex="0">${table}</div>`;
}
