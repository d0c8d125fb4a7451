import type { Files } from '../../../shared/formats/common.ts';
import { type FilePatch, splitPatch } from '../../../shared/judge/suite/patch.ts';
import { ordered } from '../../data/ordered.ts';

/** A patch to a repository, with the texts of the files that it touches. */
export interface Diff {
  patch: string;
  before: Files;
  after: Files;
}

export interface PatchFile extends FilePatch {
  path: string;
  added: number;
  removed: number;
  isBinary: boolean;
  isTest: boolean;
  /** It has a new name, and nothing else about it changes. */
  isOnlyRenamed: boolean;
}

const LOCK_FILE = /(^|\/)(go\.sum|[^/]*[.-]lock(\.json|\.yaml)?)$/;

/** Diffs stand open until they hold this many files or changed lines. */
const MOST_OPEN = { files: 12, lines: 600 };

function toPatchFile(part: FilePatch, testPaths: Set<string>): PatchFile {
  const path = part.to ?? part.from ?? '';
  const lines = part.parsed.hunks.flatMap((hunk) => hunk.lines);
  const marked = (mark: string): number => lines.filter((line) => line.startsWith(mark)).length;
  return {
    ...part,
    path,
    added: marked('+'),
    removed: marked('-'),
    isBinary: /^GIT binary patch$/m.test(part.text),
    isTest: testPaths.has(path),
    isOnlyRenamed: /^similarity index 100%$/m.test(part.text) && !/^old mode /m.test(part.text),
  };
}

/**
 * The files in the order of review: the suspects, those of the concerns in their order, code, tests, and last what a tool
 * wrote. The largest edits lead.
 */
export function toPatchFiles(patch: string, testPaths: string[], suspects: string[], concerns: string[]): PatchFile[] {
  const tests = new Set(testPaths);
  return ordered(
    splitPatch(patch).map((part) => toPatchFile(part, tests)),
    ({ path, from = path }) => suspects.includes(path) || suspects.includes(from),
    ({ path }) => (concerns.includes(path) ? concerns.length - concerns.indexOf(path) : 0),
    ({ path, isBinary }) => !isBinary && !LOCK_FILE.test(path),
    ({ isTest }) => !isTest,
    ({ to }) => to !== undefined,
    ({ added, removed }) => added + removed,
  );
}

/** The first file is open however long it is. */
export function openAtFirst(files: PatchFile[]): Set<string> {
  const open = new Set<string>();
  let lines = 0;
  for (const { path, added, removed } of files.slice(0, MOST_OPEN.files)) {
    lines += added + removed;
    if (open.size > 0 && lines > MOST_OPEN.lines) break;
    open.add(path);
  }
  return open;
}
