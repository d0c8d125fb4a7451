import { html, type PropertyValues, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { count, counted } from '../format.ts';
import { icon } from '../icons.ts';
import { Loader } from '../loader.ts';
import { View } from '../view.ts';
import { visible } from '../visible.ts';
import { type Block, type Line, type Row, toBlocks, toRows } from './changes.ts';
import './code.css';
import type { Token } from './highlighter.ts';
import { highlight, LINES_AT_ONCE, renderLine } from './line.ts';
import { type DiffNote, renderNote, rowOf } from './notes.ts';

type DiffSide = 'before' | 'after';

/** The changes to one file. */
@customElement('pd-diff')
export class PdDiff extends View {
  @property() path = '';
  @property({ attribute: false }) oldText = '';
  @property({ attribute: false }) newText = '';
  @property({ type: Boolean }) split = false;
  /** It stands in a fold that names its file. Each run of changed lines is then a stop for the keys j and k. */
  @property({ type: Boolean }) folded = false;
  @property({ attribute: false }) notes: DiffNote[] = [];
  @state() private unfolded = new Set<number>();
  @state() private shown = LINES_AT_ONCE;
  private blocks: Block[] = [];
  private readonly tokens = new Loader<Record<DiffSide, Token[][]>>(this);

  protected override willUpdate(changed: PropertyValues): void {
    const { path, oldText: before, newText: after } = this;
    if (changed.has('oldText') || changed.has('newText')) {
      this.blocks = toBlocks(before, after);
      this.unfolded = new Set();
    }
    this.tokens.load([path, before, after], async () => ({
      before: await highlight(path, before),
      after: await highlight(path, after),
    }));
  }

  override render(): TemplateResult {
    const rows = toRows(this.blocks, this.split, this.unfolded);
    const isStop = (row: Row, index: number): boolean =>
      this.folded && row.kind === 'changed' && rows[index - 1]?.kind !== 'changed';
    const placed = this.notes.map((note) => ({ note, row: rowOf(note, rows) }));
    // A concern is never behind "Show more".
    const shown = Math.max(this.shown, ...placed.map(({ note, row }) => (note.isConcern ? row + 1 : 0)));
    const renderRow = (row: Row, index: number): unknown[] => [
      isStop(row, index) ? html`<div data-stop tabindex="-1">${this.renderRow(row)}</div>` : this.renderRow(row),
      placed.flatMap(({ note, row }) => (row === index ? renderNote(note) : [])),
    ];
    const lines = html`<div class="code ${this.split ? 'split' : 'unified'}" translate="no">
        ${rows.slice(0, shown).map(renderRow)}
        ${rows.length > shown ? this.renderMore(shown, rows.length - shown) : ''}
      </div>
      ${this.renderLastLineNote()}`;
    return this.folded ? lines : html`<div class="card">${this.renderHeader()}${lines}</div>`;
  }

  private renderHeader(): TemplateResult {
    const total = (side: DiffSide) =>
      this.blocks.reduce((sum, block) => sum + (block.changed ? block[side].length : 0), 0);
    return html`<header class="row spread">
      <code><b>${visible(this.path)}</b></code>
      <span class="row small">
        <span class="status good">${count(total('after'))} added</span>
        <span class="status bad">${count(total('before'))} removed</span>
      </span>
    </header>`;
  }

  private renderRow(row: Row): TemplateResult {
    if (row.kind === 'fold') {
      return html`<button class="fold" @click=${() => this.unfold(row.block)}>
        ${icon('unfold')} Show ${counted(row.lines, 'unchanged line')}
      </button>`;
    }
    const { before, after } = row;
    const changed = row.kind === 'changed';
    if (this.split) {
      return html`<div class="pair">
        ${this.renderSide('before', before, changed, [before])}${this.renderSide('after', after, changed, [after])}
      </div>`;
    }
    return this.renderSide(after ? 'after' : 'before', after ?? before, changed, [before, after]);
  }

  private renderSide(side: DiffSide, line: Line | undefined, changed: boolean, numbered: (Line | undefined)[]) {
    if (!line) return html`<div class="line absent"></div>`;
    const text = renderLine(line.text, this.tokens.value?.[side][line.number - 1], line.marks);
    const numbers = numbered.map((each) => html`<span class="gutter">${each?.number}</span>`);
    if (!changed) return html`<div class="line">${numbers}<span class="text">${text}</span></div>`;
    if (side === 'before') return html`<div class="line removed">${numbers}<del class="text">${text}</del></div>`;
    const note = this.notes.find(
      ({ lines: [first, last], removed }) => !removed && first <= line.number && line.number <= last,
    );
    return html`<div class="line added ${note ? `noted ${note.look[0]}` : ''}">${numbers}<ins class="text">${text}</ins></div>`;
  }

  private renderMore(shown: number, rest: number): TemplateResult {
    const more = (): void => {
      this.shown = shown + LINES_AT_ONCE;
    };
    return html`<button class="fold" @click=${more}>${icon('down')} Show more (${counted(rest, 'line')} left)</button>`;
  }

  private renderLastLineNote(): TemplateResult | string {
    const ends = this.newText.endsWith('\n');
    if (this.oldText === '' || this.newText === '' || this.oldText.endsWith('\n') === ends) return '';
    return html`<p class="padded small muted">The line break at the end of the file was ${ends ? 'added' : 'removed'}.</p>`;
  }

  private unfold(block: number): void {
    this.unfolded = new Set([...this.unfolded, block]);
  }
}
