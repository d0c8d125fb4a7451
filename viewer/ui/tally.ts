import { html, type TemplateResult } from 'lit';
import { count } from './format.ts';

/** How many checks passed, as a number and a bar. */
export function tally(passed: number, total: number): TemplateResult {
  return html`<span class="tally">
    <svg viewBox="0 0 ${total} 1" preserveAspectRatio="none" aria-hidden="true">
      <rect width=${passed} height="1"></rect>
    </svg>
    <span>${count(passed)} of ${count(total)}</span>
  </span>`;
}
