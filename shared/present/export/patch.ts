import { diffArrays } from 'diff';
import type { Files } from '../../formats/common.ts';
import type { Task } from '../../formats/task.ts';
import { toPlainText } from '../../text.ts';

const CONTEXT = 3;
const BOM = '\ufeff';

interface PatchLine {
  mark: ' ' | '-' | '+';
  text: string;
}

/** A patch that `git apply` takes in the tree that the task came from, in that tree's own line ends. */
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
  const lines = diffArrays(saved.map(toPlainText), splitLines(text)).flatMap((part) => {
    if (part.added) return part.value.map((line) => line.replace(/\n$/, end));
    next += part.count;
    return part.removed ? [] : saved.slice(next - part.count, next);
  });
  return (original.startsWith(BOM) ? BOM : '') + lines.join('');
}

function diffFile(path: string, before: string | undefined, after: string): string {
  if (before === after) return '';
  const lines = diffArrays(splitLines(before ?? ''), splitLines(after)).flatMap((part) =>
    part.value.map((text): PatchLine => ({ mark: part.added ? '+' : part.removed ? '-' : ' ', text })),
  );
  const [from, to] = [quotePath(`a/${path}`), quotePath(`b/${path}`)];
  // A tab ends a name that holds spaces.
  const tab = path.includes(' ') ? '\t' : '';
  const source = before === undefined ? 'new file mode 100644\n--- /dev/null' : `--- ${from}${tab}`;
  return `diff --git ${from} ${to}\n${source}\n+++ ${to}${tab}\n${formatHunks(lines)}`;
}

function quotePath(path: string): string {
  return path.includes('"') ? `"${path.replaceAll('"', '\\"')}"` : path;
}

function formatHunks(lines: PatchLine[]): string {
  const spans: [number, number][] = [];
  for (const [index, { mark }] of lines.entries()) {
    if (mark === ' ') continue;
    const last = spans.at(-1);
    if (last && index - CONTEXT <= last[1]) last[1] = index + CONTEXT + 1;
    else spans.push([Math.max(0, index - CONTEXT), index + CONTEXT + 1]);
  }
  return spans.map(([start, end]) => formatHunk(lines.slice(0, start), lines.slice(start, end))).join('');
}

function formatHunk(earlier: PatchLine[], hunk: PatchLine[]): string {
  const range = (other: PatchLine['mark']): string => {
    const [skipped = 0, length = 0] = [earlier, hunk].map((part) => part.filter(({ mark }) => mark !== other).length);
    return `${length === 0 ? skipped : skipped + 1},${length}`;
  };
  const body = hunk.map(
    ({ mark, text }) => mark + (text.endsWith('\n') ? text : `${text}\n\\ No newline at end of file\n`),
  );
  return `@@ -${range('+')} +${range('-')} @@\n${body.join('')}`;
}
