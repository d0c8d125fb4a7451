import { html, type TemplateResult } from 'lit';
import './code/code.css';
import './diff-lines.css';
import { counted } from './format.ts';
import { visible } from './visible.ts';

const LONGEST_LINE = 300;

/** A line of a diff by its mark. `@` is a break between parts, with a file's name or a place for its text. */
export interface MarkedLine {
  mark: string;
  text: string;
}

/** A diff as plain lines, cut after `most` of them. It needs no code but this, so the first page can afford it. */
export function diffLinesView(lines: MarkedLine[], most: number): TemplateResult {
  const rest = lines.length - most;
  return html`<div class="code brief" translate="no">
    ${lines.slice(0, most).map(renderLine)}
    ${rest > 0 ? html`<div class="part">and ${counted(rest, 'more line')}</div>` : ''}
  </div>`;
}

function renderLine({ mark, text }: MarkedLine): TemplateResult {
  const shown = visible(text, LONGEST_LINE);
  if (mark === '@') return html`<div class="part">${shown}</div>`;
  if (mark === '-') return html`<div class="line removed"><del class="text">${shown}</del></div>`;
  if (mark === '+') return html`<div class="line added"><ins class="text">${shown}</ins></div>`;
  return html`<div class="line"><span class="text">${shown}</span></div>`;
}
