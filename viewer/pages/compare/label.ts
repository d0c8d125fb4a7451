import { html, type TemplateResult } from 'lit';
import { visible } from '../../ui/visible.ts';
import type { Side } from './sides.ts';

export function letterMark(letter: string): TemplateResult {
  return html`<span class="letter ${'AB'.includes(letter) ? 'compared' : ''}">${letter}</span>`;
}

export function sideLabel({ letter, name }: Side, detail: string): TemplateResult {
  return html`<span class="side">
    ${letterMark(letter)}
    <span>${visible(name, 80)} <span class="small muted">${visible(detail)}</span></span>
  </span>`;
}
