import type { Block, Line } from './changes.ts';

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
