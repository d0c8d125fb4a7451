import { html, nothing, type TemplateResult } from 'lit';

export function section(title: string, body: unknown, id?: string): TemplateResult {
  return html`<section class="stack" id=${id ?? nothing} tabindex="-1"><h2>${title}</h2>${body}</section>`;
}

/** A table that may be wider than the screen. The keyboard can reach it and scroll it. */
export function scrolling(label: string, table: TemplateResult): TemplateResult {
  return html`<div class="scroll" role="group" aria-label=${label} tabindex="0">${table}</div>`;
}
