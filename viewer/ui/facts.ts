import { html, type TemplateResult } from 'lit';
import { visible } from './visible.ts';

export function renderFacts(facts: [string, string][]): TemplateResult {
  const isCode = (label: string): boolean => ['Base', 'Head', 'Command', 'Image', 'Install'].includes(label);
  return html`<dl class="facts padded">
    ${facts.map(([label, text]) => html`<dt>${label}</dt><dd>${isCode(label) ? html`<code>${visible(text)}</code>` : visible(text)}</dd>`)}
  </dl>`;
}
