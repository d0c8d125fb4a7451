import { diffLines, diffWordsWithSpace } from 'diff';
import type { Span } from '../pd-text.ts';
import { LONGEST_LINE, splitLines } from './line.ts';

/** A line on one side of a diff. */
export interface Line {
  number: number;
  text: string;
  marks: Span[];
}

/** A stretch of lines that the two files share, or one in which they differ. */
export interface Block {
  changed: boolean;
  before: Line[];
  after: Line[];
}

/** Finding the shortest diff is quadratic. Past this many edits the file is shown as replaced. */
const MOST_EDITS = 2000;
const MOST_LINES_TO_PAIR = 40;

export function toBlocks(before: string, after: string): Block[] {
  const parts = diffLines(before, after, { maxEditLength: MOST_EDITS }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  const blocks: Block[] = [];
  const next = { before: 1, after: 1 };
  for (const { value, added, removed } of parts) {
    const changed = added || removed;
    const last = blocks.at(-1);
    const block: Block = changed && last?.changed ? last : { changed, before: [], after: [] };
    if (block !== last) blocks.push(block);
    for (const text of splitLines(value)) {
      if (!added) block.before.push({ number: next.before++, text, marks: [] });
      if (!removed) block.after.push({ number: next.after++, text, marks: [] });
    }
  }
  for (const block of blocks) if (block.changed) markWords(block);
  return blocks;
}

/** Pairs each removed line with the next added line that resembles it, and marks the words in which they differ. */
function markWords({ before, after }: Block): void {
  let from = 0;
  for (const old of before.slice(0, MOST_LINES_TO_PAIR)) {
    for (const [offset, line] of after.slice(from, MOST_LINES_TO_PAIR).entries()) {
      const marks = wordMarks(old.text, line.text);
      if (!marks) continue;
      [old.marks, line.marks] = marks;
      from += offset + 1;
      break;
    }
  }
}

/** `null` when the lines share so little that marks would be noise. */
function wordMarks(before: string, after: string): [Span[], Span[]] | null {
  if (Math.max(before.length, after.length) > LONGEST_LINE) return null;
  const parts = diffWordsWithSpace(before, after, { maxEditLength: 40 });
  if (!parts) return null;
  const shared = parts.reduce((sum, part) => sum + (part.added || part.removed ? 0 : part.value.trim().length), 0);
  if (shared * 4 <= before.trim().length + after.trim().length) return null;
  const spansWithout = (side: 'added' | 'removed'): Span[] => {
    let end = 0;
    return parts.flatMap((part) => {
      if (part[side]) return [];
      end += part.value.length;
      return part.added || part.removed ? [{ start: end - part.value.length, end }] : [];
    });
  };
  return [spansWithout('added'), spansWithout('removed')];
}

export type Row =
  | { kind: 'same' | 'changed'; before: Line | undefined; after: Line | undefined }
  | { kind: 'fold'; block: number; lines: number };

const CONTEXT = 3;

function sideBySide({ changed, before, after }: Block): Row[] {
  return Array.from({ length: Math.max(before.length, after.length) }, (_, index) => ({
    kind: changed ? 'changed' : 'same',
    before: before[index],
    after: after[index],
  }));
}

function oneAboveTheOther({ before, after }: Block): Row[] {
  return [
    ...before.map((line): Row => ({ kind: 'changed', before: line, after: undefined })),
    ...after.map((line): Row => ({ kind: 'changed', before: undefined, after: line })),
  ];
}

/** The rows of a diff. Unchanged lines away from a change are folded, unless their block is in `unfolded`. */
export function toRows(blocks: Block[], split: boolean, unfolded: ReadonlySet<number>): Row[] {
  return blocks.flatMap((block, index): Row[] => {
    if (block.changed) return split ? sideBySide(block) : oneAboveTheOther(block);
    const rows = sideBySide(block);
    const head = index === 0 ? 0 : CONTEXT;
    const tail = index === blocks.length - 1 ? 0 : CONTEXT;
    const lines = rows.length - head - tail;
    if (unfolded.has(index) || lines < 2) return rows;
    return [...rows.slice(0, head), { kind: 'fold', block: index, lines }, ...rows.slice(head + lines)];
  });
}
