import { knownChecks, type Task, type Terms } from '../../formats/task.ts';

// These read text, not syntax trees: a block must be chosen before its syntax is known to be good.
const DEFINITION = /^(?:(?:async +)?def +|class +)(\p{ID_Continue}+)|^(\p{ID_Continue}+) *(?::[^=\n]+)?=(?!=)/gmu;
const WORD = /\p{ID_Continue}+/gu;

/** The names that source defines at its top level. */
export function definedNames(source: string): string[] {
  return [...source.matchAll(DEFINITION)].map((found) => found[1] ?? found[2] ?? '');
}

export function wordsOf(text: string): Set<string> {
  return new Set(text.match(WORD));
}

/** Every word in the task's own Python. */
export function wordsOfChecks(task: Task): Set<string> {
  const snippets = knownChecks(task).flatMap(({ setup, call, exchange = [] }) => [
    setup,
    call,
    ...exchange.map((step) => step.raises),
  ]);
  return wordsOf([task.terms.setup, ...snippets].join('\n'));
}

export function fileDefining({ files, editable }: Pick<Terms, 'files' | 'editable'>, name: string): string | undefined {
  return editable.find((path) => definedNames(files[path] ?? '').includes(name));
}

/** The file that code with no path is for, where the task leaves no doubt. */
export function soleTarget(terms: Terms): string | undefined {
  if (terms.editable.length === 1) return terms.editable[0];
  return terms.function && fileDefining(terms, terms.function);
}

/** The names by which a block is known to be this file: the task's function, or those that the checks use. */
export function neededNames(task: Task, path: string): string[] {
  const defined = definedNames(task.terms.files[path] ?? '');
  if (task.terms.function && defined.includes(task.terms.function)) return [task.terms.function];
  const used = wordsOfChecks(task);
  return defined.filter((name) => used.has(name));
}
