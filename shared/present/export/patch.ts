import type { Files } from '../../formats/common.ts';
import type { Task } from '../../formats/task.ts';
import { toPlainText } from '../../text.ts';

import { type DiffLine, diffLines } from './line-diff.ts';

const CONTEXT = 3;
const BOM = '\ufeff';

/**
 * A patch that `git apply` takes in the folder that the task came from, in that folder's own line ends. It has no
 * `diff --git` line: with one, git reads paths from the repository's root, and in a subfolder skips them in silence.
 */
export function toPatch(task: Task, changed: Files): string {
  return Object.entries(changed)
    .map(([path, text]) => {
      const [start, original] = [task.terms.files[path], task.originals?.[path]];
      const isUsable = original !== undefined && toPlainText(original) === start;
      return isUsable ? diffFile(path, original, restyle(original, text)) : diffFile(path, start, text);
    })
    .join('');
}

/** A unified diff of the files in `after` that differ from those in `before`. */
export function diffFiles(before: Files, after: Files): string {
  return Object.entries(after)
    .map(([path, text]) => diffFile(path, before[path], text))
    .join('');
}

function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Kept lines keep their own ends, even in a file of mixed ones. New lines take the commoner end. */
function restyle(original: string, text: string): string {
  const saved = splitLines(original.replace(/^\ufeff/, ''));
  const end =
    saved.filter((line) => line.endsWith('\r\n')).length * 2 >= saved.length - 1 && original.includes('\r\n')
      ? '\r\n'
      : '\n';
  let next = 0;
  const lines = diffLines(saved.map(toPlainText), splitLines(text)).flatMap((line) => {
    if (line.mark === '+') return line.text.replace(/\n$/, end);
    next += 1;
    return line.mark === '-' ? [] : saved.slice(next - 1, next);
  });
  return (original.startsWith(BOM) ? BOM : '') + lines.join('');
}

function diffFile(path: string, before: string | undefined, after: string): string {
  if (before === after) return '';
  const lines = diffLines(splitLines(before ?? ''), splitLines(after));
  const [from, to] = [quotePath(`a/${path}`), quotePath(`b/${path}`)];
  // A tab ends a name that holds spaces.
  const tab = path.includes(' ') ? '\t' : '';
  const source = before === undefined ? '--- /dev/null' : `--- ${from}${tab}`;
  return `${source}\n+++ ${to}${tab}\n${formatHunks(lines)}`;
}

function quotePath(path: string): string {
  return path.includes('"') ? `"${path.replaceAll('"', '\\"')}"` : path;
}

function formatHunks(lines: DiffLine[]): string {
  const spans: [number, number][] = [];
  for (const [index, { mark }] of lines.entries()) {
    if (mark === ' ') continue;
    const last = spans.at(-1);
    if (last && index - CONTEXT <= last[1]) last[1] = index + CONTEXT + 1;
    else spans.push([Math.max(0, index - CONTEXT), index + CONTEXT + 1]);
  }
  // How many lines of each side come before each line of the diff.
  const [old, fresh] = [[0], [0]];
  for (const [index, { mark }] of lines.entries()) {
    old.push((old[index] ?? 0) + Number(mark !== '+'));
    fresh.push((fresh[index] ?? 0) + Number(mark !== '-'));
  }
  return spans.map(([start, end]) => formatHunk(lines.slice(start, end), old[start] ?? 0, fresh[start] ?? 0)).join('');
}

function formatHunk(hunk: DiffLine[], oldSkipped: number, freshSkipped: number): string {
  const range = (other: DiffLine['mark'], skipped: number): string => {
    const { length } = hunk.filter(({ mark }) => mark !== other);
    return `${length === 0 ? skipped : skipped + 1},${length}`;
  };
  const body = hunk.map(
    ({ mark, text }) => mark + (text.endsWith('\n') ? text : `${text}\n\\ No newline at end of file\n`),
  );
  return `@@ -${range('+', oldSkipped)} +${range('-', freshSkipped)} @@\n${body.join('')}`;
}
