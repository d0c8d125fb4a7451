// Which file an answer is for. Every reader uses it, so what it gives may not change.
import type { Terms } from '../../formats/task.ts';

// It reads text, not syntax trees: a block must be chosen before its syntax is known to be good.
const DEFINITION = /^(?:(?:async +)?def +|class +)(\p{ID_Continue}+)|^(\p{ID_Continue}+) *(?::[^=\n]+)?=(?!=)/gmu;

/** The names that source defines at its top level. */
export function definedNames(source: string): string[] {
  return [...source.matchAll(DEFINITION)].map((found) => found[1] ?? found[2] ?? '');
}

export function fileDefining({ files, editable }: Pick<Terms, 'files' | 'editable'>, name: string): string | undefined {
  return editable.find((path) => definedNames(files[path] ?? '').includes(name));
}

/** The file that code with no path is for, where the task leaves no doubt. */
export function soleTarget(terms: Terms): string | undefined {
  if (terms.editable.length === 1) return terms.editable[0];
  return terms.function && fileDefining(terms, terms.function);
}
