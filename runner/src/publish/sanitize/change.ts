import { mapSaid } from '../../../../shared/evidence/change/said.ts';
import type { Change } from '../../../../shared/formats/change.ts';
import { findPlace, stringsOf } from './run.ts';
import type { Scanner } from './scanner.ts';
import { isPlaceholder, settingsOf } from './settings.ts';

/**
 * Redacts the words around a gated change, and its commands, which no verdict is computed from. Its diff and its tests'
 * names are never altered; a secret in one of those holds the change back instead.
 */
export function sanitizeChange(change: Change, usual: Scanner): { change: Change; hold: string | null } {
  const { title, author, runtime, suite, diff, tries } = change;
  const { command, environment } = suite;
  const scanner = usual.knowing(settingsOf([suite, diff]));
  const isUnset = (value: string): boolean => isPlaceholder(value.split(':').at(-1) ?? value);
  const fixed = fixedTexts(mapSaid(change, () => ''));
  const allFixed = fixed.map(([, text]) => text).join('\n');
  const redact = (text: string): string => scanner.redact(text, (value) => allFixed.includes(value));
  const words = {
    ...scanner.redactAll({ title, author, runtime }),
    suite: { ...suite, ...scanner.redactAll({ command, environment }, isUnset) },
    tries: tries.map((each) => ({ ...each, outside: each.outside?.map(redact) })),
  };
  return { change: mapSaid({ ...change, ...words }, redact), hold: findPlace(fixed, scanner) };
}

/** Each text that cannot be redacted, after the name of its place. A field that is not named here is one of them. */
function fixedTexts({
  title: _title,
  author: _author,
  runtime: _runtime,
  suite: { command: _command, environment: _environment, ...suite },
  diff,
  tries,
  ...rest
}: Change): [string, string][] {
  return [
    ...Object.entries(diff.after),
    ...Object.entries(diff.before).map(([path, text]): [string, string] => [`the base's ${path}`, text]),
    ['the patch', diff.patch],
    ['the names of the tests', stringsOf(tries.map(({ files, selection }) => [files, selection]))],
    ...Object.entries({ suite, ...rest }).map(([field, value]): [string, string] => [
      `the change's ${field}`,
      stringsOf(value),
    ]),
  ];
}
