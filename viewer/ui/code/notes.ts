import { html, type TemplateResult } from 'lit';
import { type Appearance, status } from '../status.ts';
import type { Row } from './changes.ts';

/** What is said of some lines of a diff. It stands below them. */
export interface DiffNote {
  /** A link names it by this. */
  id: number;
  path: string;
  /** The first and the last of the new file's lines. */
  lines: [number, number];
  /** It is about removed lines, and `lines` is where they stood. */
  removed?: boolean;
  look: Appearance;
  label: string;
  body: TemplateResult;
  /** A reviewer should not miss it. */
  isConcern: boolean;
}

/** The row below which a note stands: its last line that is shown, or the removed lines after that. */
export function rowOf({ lines: [, last], removed }: DiffNote, rows: Row[]): number {
  let index = rows.findLastIndex((row) => row.kind !== 'fold' && row.after !== undefined && row.after.number <= last);
  const isRemoved = (row: Row | undefined): boolean => row?.kind === 'changed' && !row.after;
  while ((removed || rows[index]?.kind !== 'same') && isRemoved(rows[index + 1])) index++;
  return Math.max(index, 0);
}

export function renderNote({ id, lines: [first, last], removed, look, label, body }: DiffNote): TemplateResult {
  const place = `${removed ? 'removed at ' : ''}${last > first ? `lines ${first} to ${last}` : `line ${first}`}`;
  return html`<div class="diff-note stack tight ${look[0]}" role="note" data-note=${id} data-stop tabindex="-1" translate="yes">
    <p class="row">${status(look, label)}<span class="muted">${place}</span></p>
    ${body}
  </div>`;
}
