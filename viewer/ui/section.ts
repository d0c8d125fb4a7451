import { html, nothing, type TemplateResult } from 'lit';

export function section(title: string, body: unknown, id?: string): TemplateResult {
  return html`<section class="stack" id=${id ?? nothing} tabindex="-1"><h2>${title}</h2>${body}</section>`;
}
