import { knownChecks, type Task } from '../../formats/task.ts';
import { definedNames } from '../answer/target.ts';

const WORD = /\p{ID_Continue}+/gu;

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

/** The names by which a block is known to be this file: the task's function, or those that the checks use. */
export function neededNames(task: Task, path: string): string[] {
  const defined = definedNames(task.terms.files[path] ?? '');
  if (task.terms.function && defined.includes(task.terms.function)) return [task.terms.function];
  const used = wordsOfChecks(task);
  return defined.filter((name) => used.has(name));
}
