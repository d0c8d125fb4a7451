import type { Change } from '../../../../shared/formats/change.ts';
import { findPlace, type Redact, redactTry, stringsOf } from './run.ts';
import type { Scanner } from './scanner.ts';

/**
 * Redacts the words around a gated change. Its diff, its tests' names and all that a replay needs are never altered; a
 * secret in one of those holds the change back instead.
 */
export function sanitizeChange(change: Change, scanner: Scanner): { change: Change; hold: string | null } {
  const { title, author, runtime, tries } = change;
  const fixed = fixedTexts(change);
  const allFixed = fixed.map(([, text]) => text).join('\n');
  const redact: Redact = (value) => scanner.redactAll(value, (text) => allFixed.includes(text));
  const words = {
    ...scanner.redactAll({ title, author, runtime }),
    tries: tries.map((each) => redactTry(each, redact)),
  };
  return { change: { ...change, ...words }, hold: findPlace(fixed, scanner) };
}

/** Each text that cannot be redacted, after the name of its place. A field that is not named here is one of them. */
function fixedTexts({
  title: _title,
  author: _author,
  runtime: _runtime,
  diff,
  tries,
  ...rest
}: Change): [string, string][] {
  return [
    ...Object.entries(diff.after),
    ...Object.entries(diff.before).map(([path, text]): [string, string] => [`the base's ${path}`, text]),
    ['the patch', diff.patch],
    ['the names of the tests', stringsOf(tries.map(({ files, selection }) => [files, selection]))],
    ...Object.entries(rest).map(([field, value]): [string, string] => [`the change's ${field}`, stringsOf(value)]),
  ];
}
