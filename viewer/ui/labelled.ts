import { html, nothing, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import { excerpt, showUnseen } from '../../shared/text.ts';

export type Option = [value: string, label: string];

export function select(
  label: string,
  options: Option[],
  chosen: string,
  choose: (value: string) => void,
): TemplateResult {
  return html`<label class="field">
    <span>${label}</span>
    <select aria-label=${label} @change=${(event: Event) => choose((event.target as HTMLSelectElement).value)}>
      ${options.map(
        ([value, text]) =>
          html`<option value=${value} .selected=${live(value === chosen)}>${showUnseen(excerpt(text, 120))}</option>`,
      )}
    </select>
  </label>`;
}

export function section(title: string, body: unknown, id?: string): TemplateResult {
  return html`<section class="stack" id=${id ?? nothing} tabindex="-1"><h2>${title}</h2>${body}</section>`;
}
