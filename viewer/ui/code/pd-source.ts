import './code.css';
import { html, type PropertyValues, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import type { Files } from '../../../shared/formats/common.ts';
import { counted } from '../format.ts';
import { icon } from '../icons.ts';
import { Loader } from '../loader.ts';
import { View } from '../view.ts';
import { visible } from '../visible.ts';
import type { Token } from './highlighter.ts';
import { highlight, LINES_AT_ONCE, renderLine, splitLines } from './line.ts';

/** One whole file. */
@customElement('pd-source')
export class PdSource extends View {
  @property() path = '';
  @property({ attribute: false }) text = '';
  @property({ type: Boolean }) editable = false;
  /** The line that a link points to. 0 for none. */
  @property({ type: Number }) line = 0;
  @state() private more = 0;
  private readonly tokens = new Loader<Token[][]>(this);

  protected override willUpdate(): void {
    this.tokens.load([this.path, this.text], () => highlight(this.path, this.text));
  }

  protected override updated(changed: PropertyValues): void {
    if (!changed.has('line')) return;
    requestAnimationFrame(() => {
      const target = this.querySelector<HTMLElement>('.target');
      target?.scrollIntoView({ block: 'center' });
      target?.focus({ preventScroll: true });
    });
  }

  override render(): TemplateResult {
    const lines = splitLines(this.text);
    const first = Math.max(0, Math.min(this.line, lines.length) - LINES_AT_ONCE / 2 - this.more);
    const last = Math.max(0, this.line) + LINES_AT_ONCE + this.more;
    return html`<div class="card">
      <header class="row spread">
        <code><b>${visible(this.path)}</b></code>
        ${
          this.editable
            ? html`<span class="badge info">${icon('pen')} Editable</span>`
            : html`<span class="badge plain">${icon('lock')} Read-only</span>`
        }
      </header>
      <div class="code" translate="no">
        ${this.renderMore(first, 'above')}
        ${lines.slice(first, last).map((text, index) => this.renderRow(text, first + index + 1))}
        ${this.renderMore(lines.length - last, 'below')}
      </div>
      ${lines.length === 0 ? html`<p class="padded muted">This file is empty.</p>` : ''}
    </div>`;
  }

  private renderRow(text: string, number: number): TemplateResult {
    const content = html`<span class="gutter">${number}</span><span class="text">${renderLine(text, this.tokens.value?.[number - 1])}</span>`;
    return number === this.line
      ? html`<div class="line target" tabindex="-1" aria-current="location">${content}</div>`
      : html`<div class="line">${content}</div>`;
  }

  private renderMore(rest: number, where: string): TemplateResult | string {
    if (rest <= 0) return '';
    const more = (): void => {
      this.more += LINES_AT_ONCE;
    };
    return html`<button class="fold" @click=${more}>${icon('unfold')} Show more (${counted(rest, 'line')} ${where})</button>`;
  }
}

/** A project's files, the editable ones first. `at` is the line that a link points to. */
export function sourceFiles(
  files: Files,
  editable: string[],
  at?: { file: string | null; line: number },
): TemplateResult[] {
  const rank = (path: string): number => (editable.includes(path) ? 0 : 1);
  return Object.entries(files)
    .sort(([a], [b]) => rank(a) - rank(b))
    .map(
      ([path, text]) =>
        html`<pd-source .path=${path} .text=${text} .editable=${editable.includes(path)} .line=${(at?.file === path && at.line) || 0}></pd-source>`,
    );
}
