import { fencedBlock } from '../../escape.ts';
import type { Terms } from '../../formats/task.ts';

/** The characters that a request spends on files that cannot be changed. */
const READ_ONLY_LIMIT = 16_000;
const NAMES_LIMIT = 2000;
const HEADER = /^[ \t]*(class|(async )?def) .*/gm;
const WORD = /[\p{L}\p{N}_]+/gu;

/**
 * Shows the files that cannot be changed while there is room: first those that the task or the editable code names,
 * and the smallest first. A named Python file that does not fit is outlined. The rest are listed.
 */
export function describeReadOnly(terms: Terms): string[] {
  const { files, editable, request, setup, examples } = terms;
  const inputs = examples.flatMap((check) => [check.setup, check.call, check.run]);
  const words = new Set([request, setup, ...inputs, ...editable.map((path) => files[path])].join('\n').match(WORD));
  const candidates = Object.entries(files)
    .filter(([path]) => !editable.includes(path))
    .map(([path, text]) => ({ path, text, isNamed: moduleWords(path).every((word) => words.has(word)) }))
    .sort((a, b) => +b.isNamed - +a.isNamed || a.text.length - b.text.length || (a.path < b.path ? -1 : 1));
  const shown: string[] = [];
  const unshown = Object.keys(terms.binary ?? {});
  let room = READ_ONLY_LIMIT;
  for (const { path, text, isNamed } of candidates) {
    const headers = isNamed && path.endsWith('.py') && text.match(HEADER)?.join('\n');
    const section = [
      `${path}, which cannot be changed:\n${fenced(path, text)}`,
      headers && `An outline of ${path}, which cannot be changed:\n${fenced(path, headers)}`,
    ].find((each) => each && each.length <= room);
    if (section) room -= section.length;
    (section ? shown : unshown).push(section || path);
  }
  const rest = `Other files of the project, which are not shown: ${cut(unshown.sort().join(', '), NAMES_LIMIT)}`;
  return unshown.length > 0 ? [...shown, rest] : shown;
}

/** The name by which code would import or open a file. */
function moduleWords(path: string): string[] {
  const name =
    path
      .replace(/\/__init__\.py$/, '')
      .split('/')
      .at(-1) ?? '';
  return name.replace(/(?<=.)\.\w+$/, '').match(WORD) ?? [];
}

/** It escapes nothing: the model has to see the source as it is. */
export function fenced(path: string, text: string): string {
  return fencedBlock(text, path.endsWith('.py') ? 'python' : '');
}

/** Half a character is never left, as some servers refuse it. */
export function cut(text: string, length: number): string {
  return (text.length <= length ? text : `${text.slice(0, length)}…`).replace(/\p{Surrogate}/gu, '\ufffd');
}
