import { posix } from 'node:path';
import { groupBy } from '../../../shared/collections.ts';
import type { SuiteTry } from '../../../shared/formats/suite.ts';
import { declaresDependencies } from '../environments/dependencies.ts';
import { isManifest } from '../runners/manifests.ts';
import { grammarOf } from '../runners/syntax/parse.ts';
import type { Repository } from '../system/repository.ts';
import type { PathChange } from './changes.ts';

const DATA_FOLDER = /(?:^|\/)(_*(?:fixtures?|goldens?|expected|snapshots?|baselines?|test[-_]?data)_*)\//i;
const DATA_FILE = /\.(golden|snap|expected|approved)(\.|$)/;
const OTHER_SOURCE = /\.(c|cc|cpp|h|hpp|pyx|pxd|vue|svelte|rb|php|cs|kt|scala|swift)$/;

export interface DataSearch {
  repository: Repository;
  /** The trees before and after the changes. */
  from: string;
  to: string;
  tries: SuiteTry[];
  isTest(path: string): boolean;
}

/** Who is seen to use a file. */
interface Users {
  tests: boolean;
  code: boolean;
}

/**
 * Finds the changed files that tests take expected values or inputs from. Data that the code itself uses stays code.
 * It goes by who opened a file, where the reporter saw that, and by whose source names it.
 */
export async function findTestData(search: DataSearch, changes: PathChange[]): Promise<PathChange[]> {
  const { tries, from, to, isTest } = search;
  const candidates = changes.filter(({ path }) => mayBeData(path));
  const readers = groupBy(
    tries.flatMap(({ reads = [] }) => reads),
    ({ path }) => path,
  );
  // A file that was there is judged by the old sources, so that a change cannot claim it for its code.
  const [old, fresh] = [candidates.filter(({ before }) => before), candidates.filter(({ before }) => !before)];
  const [namesOld, namesFresh] = await Promise.all([whoNames(search, from, old), whoNames(search, to, fresh)]);
  return candidates.filter(({ path, before }) => {
    const byTests = readers.get(path)?.map(({ by }) => isTest(by)) ?? [];
    const opened = { tests: byTests.includes(true), code: byTests.includes(false) };
    return isTestData(path, opened, before ? namesOld : namesFresh);
  });
}

/** Watching costs time, so it is spent on files that may be data and are not prose. */
export function filesToWatch(changes: PathChange[]): string[] {
  return changes.map(({ path }) => path).filter((path) => mayBeData(path) && !/\.(md|rst)$|^\./.test(path));
}

function mayBeData(path: string): boolean {
  if (DATA_FOLDER.test(path)) return true;
  return !grammarOf(path) && !OTHER_SOURCE.test(path) && !declaresDependencies(path) && !isManifest(path);
}

function isTestData(path: string, opened: Users, naming: (word: string) => Users): boolean {
  if (opened.tests && !opened.code) return true;
  const [file, folder] = wordsOf(path).map(naming) as [Users, Users?];
  if (file.code || folder?.code) return false;
  if (folder || DATA_FILE.test(path)) return !opened.code || file.tests || folder?.tests === true;
  return file.tests;
}

/** The file's name, and that of its folder of data if it has one. */
function wordsOf(path: string): string[] {
  const folder = DATA_FOLDER.exec(path)?.[1];
  return [posix.basename(path), ...(folder ? [folder] : [])];
}

/** A source names a file if the word stands in it as a part of a path, or of an import. */
async function whoNames(
  { repository, isTest }: DataSearch,
  tree: string,
  changes: PathChange[],
): Promise<(word: string) => Users> {
  const words = [...new Set(changes.flatMap(({ path }) => wordsOf(path)))];
  const paths = new Set(words.length > 0 ? await repository.filesMentioning(tree, words, '*') : []);
  const entries = (await repository.list(tree)).filter(
    ({ path }) => paths.has(path) && (grammarOf(path) || OTHER_SOURCE.test(path)) && !DATA_FOLDER.test(path),
  );
  const named = { tests: new Set<string>(), code: new Set<string>() };
  for (const [index, bytes] of (await repository.read(entries)).entries()) {
    const path = entries[index]?.path ?? '';
    // Settings name the folders that tools should skip.
    if (/(^|\/)(\.[^/]*|[^/]*\.config\.\w+|setup\.py)$/.test(path)) continue;
    const parts = bytes
      .toString()
      .matchAll(/(?<=['"`/])[^'"`/\n]+(?=['"`/])|(?<=^\s*(?:from|import) [\w.]*)\b\w+|(?<=go:embed )[\w.-]+/gm);
    for (const [word] of parts) named[isTest(path) ? 'tests' : 'code'].add(word);
  }
  return (word) => ({ tests: named.tests.has(word), code: named.code.has(word) });
}
