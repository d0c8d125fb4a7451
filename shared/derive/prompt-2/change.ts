import type { Files } from '../../formats/common.ts';
import type { Terms } from '../../formats/task.ts';
import { cut } from './files.ts';

export const CHANGE_LIMIT = 3000;

/** Tells a correction, which is shown the repaired files alone, what the earlier repair did. */
export function describeChange({ editable, files }: Terms, changed: Files): string {
  const parts = editable.flatMap((path) => {
    if (!Object.hasOwn(changed, path)) return [];
    const [before = [], after = []] = [files[path], changed[path]].map((text = '') => text.split(/\r?\n/));
    const lines = [
      ...surplus(before, after).map((line) => `-${line}`),
      ...surplus(after, before).map((line) => `+${line}`),
    ];
    return [`In ${path}:`, ...(lines.length > 0 ? lines : ['lines were moved'])];
  });
  if (parts.length === 0) return 'An earlier repair changed nothing.';
  const heading = 'The code above already holds an earlier repair, which removed (-) and added (+) these lines.';
  return cut([heading, ...parts].join('\n'), CHANGE_LIMIT);
}

/** The lines that one text has more often than the other. A library's diff could change under this prompt's number. */
function surplus(lines: string[], others: string[]): string[] {
  const left = new Map<string, number>();
  for (const line of others) left.set(line, (left.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const count = left.get(line) ?? 0;
    left.set(line, count - 1);
    return count <= 0;
  });
}
