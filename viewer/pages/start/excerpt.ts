// The package's index would bring its patch and word code, which other pages use, into the first page's script.
import { diffArrays } from 'diff/lib/diff/array.js';
import type { Files } from '../../../shared/formats/common.ts';
import type { MarkedLine } from '../../ui/diff-lines.ts';

const CONTEXT = 2;
const MOST_EDITS = 500;

/** The changed lines of each file, with their nearest neighbours. */
export function toExcerpt(before: Files, after: Files): MarkedLine[] {
  return Object.keys(after).flatMap((path) => {
    const [old = [], fresh = []] = [before, after].map((files) => files[path]?.trimEnd().split('\n'));
    const parts = diffArrays(old, fresh, { maxEditLength: MOST_EDITS }) ?? [];
    const lines = parts.flatMap(({ added, removed, value }) =>
      value.map((text) => ({ mark: added ? '+' : removed ? '-' : ' ', text })),
    );
    const isNear = (at: number): boolean =>
      lines.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).some(({ mark, text }) => mark !== ' ' && text);
    return lines.flatMap((line, at) => {
      if (!isNear(at)) return [];
      return at > 0 && isNear(at - 1) ? line : [{ mark: '@', text: path }, line];
    });
  });
}
