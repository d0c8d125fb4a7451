import { Rejection } from '../rejection.ts';
import type { FileEdit, Hunk } from './hunks.ts';

const UNSUPPORTED =
  /^(rename from |copy from |deleted file mode |Binary files |GIT binary patch|\*\*\* (Delete File|Move to):|\+\+\+ \/dev\/null)/;
const NOISE = /^(index \w+\.\.|Index: |={20}|(new|old) (file )?mode |diff -|\\ |\*\*\* Begin Patch)/;

/** Whether a block is a unified diff or a `*** Begin Patch`, however loosely written. */
export function isDiff(language: string, text: string): boolean {
  if (
    /^(diff --git |--- .*\n\+\+\+ |@@( |$)|\*\*\* (Begin Patch|Update File:))/m.test(
      text.trimStart().split('\n', 4).join('\n'),
    )
  )
    return true;
  if (/^(u?diff|patch)$/.test(language)) return /^[+-]/m.test(text);
  return /^(py|python3?|)$/.test(language) && /^-.*\n\+/m.test(text) && !/'''|"""/.test(text);
}

/** Line counts are ignored, since models get them wrong, and a line with no mark is context. */
export function readDiff(text: string): FileEdit[] {
  const lines = text
    .slice(Math.max(0, text.search(/^\*\*\* Begin Patch/m)))
    .trimEnd()
    .split('\n');
  let edit: FileEdit = { hunks: [] };
  const edits = [edit];
  let hunk: Hunk | undefined;
  const open = (): Hunk => {
    hunk = { lines: [], anchors: [] };
    edit.hunks.push(hunk);
    return hunk;
  };
  let isOutside = false;
  for (const [at, line] of lines.entries()) {
    if (UNSUPPORTED.test(line))
      throw new Rejection('not-editable', `A repair only edits text files, but the diff says: ${line.slice(0, 200)}`);
    const header = readHeader(line, lines[at - 1] ?? '', lines[at + 1] ?? '');
    if (header) {
      [edit, hunk, isOutside] = [header, undefined, false];
      edits.push(edit);
    } else if (/^\+?\*\*\* End Patch/.test(line)) {
      isOutside = true;
    } else if (line.startsWith('*** End of File')) {
      if (hunk) hunk.isAtEnd = true;
    } else if (line.startsWith('@@')) {
      readRange(line, hunk?.lines.length === 0 ? hunk : open());
    } else if (!isOutside && !NOISE.test(line) && !(line.startsWith('--- ') && lines[at + 1]?.startsWith('+++ '))) {
      const mark = line[0] === '+' || line[0] === '-' ? line[0] : ' ';
      (hunk ?? open()).lines.push({ mark, text: line[0] === mark ? line.slice(1) : line });
    }
  }
  const changing = edits.map((each) => ({
    ...each,
    hunks: each.hunks.filter(({ lines }) => lines.some(({ mark }) => mark !== ' ')),
  }));
  const real = changing.filter(({ hunks, isNew }) => hunks.length > 0 || isNew);
  if (real.length === 0) throw new Rejection('bad-diff', 'The diff changes no line.');
  return real;
}

function readHeader(line: string, previous: string, next: string): FileEdit | undefined {
  const [, action, path] = /^\*\*\* (Update|Add) File:(.*)/.exec(line) ?? [];
  if (path) return { name: path.trim(), isNew: action === 'Add', hunks: [] };
  if (line.startsWith('diff --git ')) return { name: line.split(' ').at(-1), hunks: [] };
  if (!line.startsWith('+++ ') || !(previous.startsWith('--- ') || next.startsWith('@@'))) return undefined;
  const [before, name] = [previous, line].map((each) =>
    each
      .slice(4)
      .replace(/(\t| \d{4}-\d\d-| \().*/, '')
      .trim()
      .replace(/^"|"$/g, ''),
  );
  return { name, oldName: previous.startsWith('--- ') ? before : undefined, isNew: before === '/dev/null', hunks: [] };
}

function readRange(line: string, hunk: Hunk): void {
  const [, start, count] = /^@@+ *-(\d+)(?:,(\d+))?/.exec(line) ?? [];
  if (start) hunk.line = Number(start) + Number(count === '0');
  const anchor = line
    .replace(/^@@+(?: *(?:-[\d,]+ \+[\d,]+|\.\.\.|-\S+ \+\S+)? *@@)?/, '')
    .replace(/@@$/, '')
    .trim();
  if (anchor) hunk.anchors.push(anchor);
}

/** A diff whose header is indented is indented as a whole. */
export function outdentDiff(text: string): string {
  const indent = /^([ \t]+)(diff --git |--- .*\n\1\+\+\+ |@@ -\d|\*\*\* Begin Patch)/.exec(text)?.[1];
  return indent ? text.replace(new RegExp(`^${indent}`, 'gm'), '') : text;
}
