import { posix } from 'node:path';
import { groupBy } from '../../../shared/collections.ts';
import type { SuiteTry } from '../../../shared/formats/suite.ts';
import { declaresDependencies } from '../environments/dependencies.ts';
import { isManifest } from '../runners/manifests.ts';
import type { Repository } from '../system/repository.ts';
import type { PathChange } from './changes.ts';
import { DATA_FOLDER, isSource, type Users, whoNames } from './naming.ts';

const DATA_FILE = /\.(golden|snap|expected|approved)(\.|$)/;
const PROSE = /\.(md|rst)$|^\./;
const PROGRAM = /\.(ba|z)?sh$|(^|\/)bin\//;
const NOBODY: Users = { tests: false, code: false };

export interface PartSearch {
  repository: Repository;
  /** The trees before and after the changes. */
  from: string;
  to: string;
  tries: SuiteTry[];
  isTest(path: string): boolean;
}

/** What a file is taken for. Where that is only likely, the gate also tries it as the other. */
export type Part = 'test' | 'likely-test' | 'likely-code' | 'code';

/** What is known of a file that may be data. */
interface Uses {
  opened: Users;
  /** Who names it, its folder of data if it has one, and the folder that holds it and no source. */
  file: Users;
  folder?: Users;
  home: Users;
}

/**
 * Finds the changed files that tests take expected values or inputs from. Data that the code itself uses stays code.
 * It goes by who opened a file, where the reporter saw that, and by whose source names it.
 */
export async function findTestData(search: PartSearch, changes: PathChange[]): Promise<[PathChange, Part][]> {
  const { repository, tries, from, to, isTest } = search;
  const candidates = changes.filter(({ path }) => mayBeData(path));
  if (candidates.length === 0) return [];
  const readers = groupBy(
    tries.flatMap(({ reads = [] }) => reads),
    ({ path }) => path,
  );
  const entries = await repository.list(from);
  const withSource = new Set(['.', ...entries.flatMap(({ path }) => (isSource(path) ? posix.dirname(path) : []))]);
  const wordsOf = (path: string): [file: string, folder: string, home: string] => [
    posix.basename(path),
    DATA_FOLDER.exec(path)?.[1] ?? '',
    PROSE.test(path) || withSource.has(posix.dirname(path)) ? '' : posix.basename(posix.dirname(path)),
  ];
  const wordsIn = (isOld: boolean): string[] =>
    candidates.flatMap(({ path, before }) => (isOld === (before !== undefined) ? wordsOf(path).filter(Boolean) : []));
  // A file that was there is judged by the old sources, so that a change cannot claim it for its code.
  const [namesOld, namesFresh, linked] = await Promise.all([
    whoNames(search, from, wordsIn(true)),
    whoNames(search, to, wordsIn(false)),
    linkedFromTests(search),
  ]);
  return candidates.map((change) => {
    const { path, before } = change;
    const byTests = readers.get(path)?.map(({ by }) => isTest(by)) ?? [];
    const isLinked = linked.some((target) => `${path}/`.startsWith(`${target}/`));
    const naming = before ? namesOld : namesFresh;
    const [file = NOBODY, folder, home = NOBODY] = wordsOf(path).map((word) => (word ? naming(word) : undefined));
    const opened = { tests: byTests.includes(true), code: byTests.includes(false) };
    return [change, partOf(change, { opened, file: { ...file, tests: file.tests || isLinked }, folder, home })];
  });
}

/** Watching costs time, so it is spent on files that may be data and are not prose. */
export function filesToWatch(changes: PathChange[]): string[] {
  return changes.map(({ path }) => path).filter((path) => mayBeData(path) && !PROSE.test(path));
}

function mayBeData(path: string): boolean {
  return DATA_FOLDER.test(path) || !(isSource(path) || declaresDependencies(path) || isManifest(path));
}

function partOf({ path, before }: PathChange, { opened, file, folder, home }: Uses): Part {
  const isNamedAsData = folder !== undefined || DATA_FILE.test(path);
  if (opened.tests && !opened.code) return isNamedAsData ? 'test' : 'likely-test';
  if (file.code || folder?.code) return 'code';
  if (isNamedAsData) return !opened.code || file.tests || folder?.tests ? 'test' : 'code';
  // A test may ask the code for one of its own templates by name.
  if (home.code ? opened.code || !file.tests : !file.tests && !home.tests) return 'code';
  return PROGRAM.test(path) || before?.mode === '100755' ? 'likely-code' : 'likely-test';
}

/** Where the links among the tests lead. */
async function linkedFromTests({ repository, from, isTest }: PartSearch): Promise<string[]> {
  const links = (await repository.list(from)).filter(({ mode, path }) => mode === '120000' && isTest(path));
  const targets = await repository.read(links);
  return links.map(({ path }, index) => posix.join(path, '..', String(targets[index]), '.').replace(/\/$/, ''));
}
