import { Rejection } from '../rejection.ts';
import type { FileEdit, Hunk, HunkLine } from './hunks.ts';

export const SEARCH_START = /^\s*(<{4,9}|-{5,9}) ?(SEARCH|ORIGINAL)>?\s*$/i;
export const REPLACE_END = /^\s*(>{4,9}|\+{5,9}) ?(REPLACE|UPDATED)\s*(<\|\w+\|>)?$/i;
const DIVIDER = /^\s*={4,9}\s*$/;

export function holdsReplacements(text: string): boolean {
  return text.split('\n').some((line) => SEARCH_START.test(line));
}

/** Reads SEARCH/REPLACE blocks. `nameIn` gives the file that a line between them names. */
export function readReplacements(text: string, nameIn: (line: string) => string | undefined): FileEdit[] {
  const edits: FileEdit[] = [];
  let name: string | undefined;
  let open: string[] | undefined;
  for (const line of text.split('\n')) {
    if (SEARCH_START.test(line)) {
      if (open) break;
      open = [];
    } else if (!open) {
      name = nameIn(line) ?? name;
    } else if (REPLACE_END.test(line)) {
      edits.push({ name, hunks: [toHunk(open)] });
      open = undefined;
    } else {
      open.push(line);
    }
  }
  if (open) throw new Rejection('bad-diff', 'A SEARCH block has no REPLACE line at its end.');
  return edits;
}

function toHunk(all: string[]): Hunk {
  const start = /^:start_line:\s*(\d+)/.exec(all[0] ?? '')?.[1];
  const lines = start ? all.slice(all.findIndex((line) => !line.startsWith(':')) + 1) : all;
  const similar = lines.flatMap((line, at) => (DIVIDER.test(line) ? at : []));
  // A heading's underline may look like the divider, and some models write the divider again at the end.
  const marks = similar.length > 1 ? similar.filter((at) => lines[at]?.trim().length === 7) : similar;
  const [divider, end = lines.length] = marks;
  if (divider === undefined || end < lines.length - 1)
    throw new Rejection('bad-diff', 'A SEARCH block needs exactly one ======= line before its replacement.');
  const replacement = lines.slice(divider + 1, end);
  return { ...toReplacement(lines.slice(0, divider), replacement), line: start ? Number(start) : undefined };
}

function toReplacement(search: string[], replacement: string[]): Hunk {
  const marked = (mark: HunkLine['mark'], lines: string[]): HunkLine[] => lines.map((text) => ({ mark, text }));
  const isFenced = [search, replacement].every((lines) => /^```py/.test(lines[0] ?? '') && lines.at(-1) === '```');
  const unfenced = (lines: string[]): string[] => (isFenced ? lines.slice(1, -1) : lines);
  return {
    lines: [...marked('-', unfenced(search)), ...marked('+', unfenced(replacement))],
    anchors: [],
    isSearch: true,
  };
}

export function formatReplacement(search: string, replacement: string): string {
  const asLines = (text: string): string => (text === '' ? '' : text.replace(/\n?$/, '\n'));
  return `<<<<<<< SEARCH\n${asLines(search)}=======\n${asLines(replacement)}>>>>>>> REPLACE\n`;
}
