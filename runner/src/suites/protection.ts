import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import type { Suite, SuiteTry } from '../../../shared/formats/suite.ts';
import { textIn } from '../environments/dependencies.ts';
import { expandCommand, isManifest, scriptsOf, withTestSettingsOf } from '../runners/manifests.ts';
import { RUNNERS } from '../runners/registry.ts';
import { mayHoldInlineTests, withInlineTestsOf } from '../runners/syntax/inline-tests.ts';
import { grammarOf } from '../runners/syntax/parse.ts';
import { foldersOf, matcherOf } from '../system/patterns.ts';
import type { Repository, TreeEntry } from '../system/repository.ts';
import type { PathChange } from './changes.ts';
import { packageIn } from './package.ts';
import { findTestData } from './test-data.ts';
import { findTestSource, withoutSigns } from './test-source.ts';

/** `test` and `testing` count at the root only: deeper down they are often a library's own code, as in Django. */
const FOLDERS = ['tests', '/test', '/testing'];
const NAMES = RUNNERS.flatMap(({ files }) => files.tests);
const SETTINGS = ['/patchdesk.toml', ...RUNNERS.flatMap(({ files }) => files.settings)];
const SHARED = RUNNERS.flatMap(({ files }) => files.shared ?? []);
const SHADOWS = RUNNERS.flatMap(({ files }) => files.shadows ?? []);
/** Such a folder belongs to the tests once the runner has collected a file below it. */
const TEST_FOLDER = /(^|\/)(test|specs?|testsuite|e2e|checks)$/;

/** A changed file's part in the tests. */
interface TestChange {
  path: string;
  kind: 'module' | 'support' | 'settings';
  /** The file with the new code and the old tests, and the reverse. Absent where it would not exist. */
  undone?: TreeEntry;
  applied?: TreeEntry;
  holdsCode: boolean;
}

export interface TestSearch {
  from: string;
  to: string;
  changes: PathChange[];
  /** Runs of the suite, which show what the runner collects and what the tests read. */
  tries: SuiteTry[];
}

/** What a set of changes does to the tests, as apart from the code. */
export class TestChanges {
  private constructor(
    private readonly repository: Repository,
    private readonly all: PathChange[],
    private readonly found: TestChange[],
    /** The files, among `found` or not, that may as well be the other thing. */
    private readonly doubtful: TestChange[] = [],
  ) {}

  static async find(repository: Repository, suite: Suite, search: TestSearch): Promise<TestChanges> {
    const { kindOf, doubtOf } = await classifierOf(repository, suite, search);
    const rest = search.changes.filter((change) => !kindOf(change));
    // Stated patterns are the whole of it, and a benchmark's patches are taken as its own harness takes them.
    const isSearched = !suite.protect && !suite.benchmark;
    const job = { repository, ...search, isTest: (path: string) => kindOf({ path }) !== undefined };
    const parts = new Map(
      isSearched ? (await Promise.all([findTestSource(job, rest), findTestData(job, rest)])).flat() : [],
    );
    if (isSearched) {
      const having = (doubt: Doubt): PathChange[] => search.changes.filter((change) => doubtOf(change) === doubt);
      for (const change of [...having('shared'), ...(await withoutSigns(job, having('named')))])
        parts.set(change, 'likely-test');
    }
    const isWhole = (change: PathChange): boolean => Boolean(kindOf(change) ?? parts.get(change)?.endsWith('test'));
    const mixed = rest.filter(
      (change) => !suite.protect && !isWhole(change) && (isSearched || isManifest(change.path)),
    );
    const asTest = (change: PathChange): TestChange => {
      const { path, before: undone, after: applied } = change;
      return { path, kind: kindOf(change) ?? 'support', undone, applied, holdsCode: false };
    };
    const doubtful = [...parts].flatMap(([change, part]) => (part.startsWith('likely') ? asTest(change) : []));
    return new TestChanges(
      repository,
      search.changes,
      [...search.changes.filter(isWhole).map(asTest), ...(await findParts(repository, mixed))],
      doubtful,
    );
  }

  /** The same changes with each doubtful file taken for a test, and with each taken for code. A break can hide behind either mistake. */
  get otherReadings(): TestChanges[] {
    const { repository, all, found, doubtful } = this;
    if (doubtful.length === 0) return [];
    const certain = found.filter(({ path }) => !doubtful.some((each) => each.path === path));
    return [[...certain, ...doubtful], certain].map((some) => new TestChanges(repository, all, some));
  }

  get paths(): string[] {
    return this.found.map(({ path }) => path).sort();
  }

  /** The changes that hold code, with or without tests among it. */
  get codeChanges(): PathChange[] {
    const tests = new Set(this.found.flatMap(({ path, holdsCode }) => (holdsCode ? [] : path)));
    return this.all.filter(({ path }) => !tests.has(path));
  }

  /** Whether only collected test files changed, and no helper, data or setting. */
  get areModulesAlone(): boolean {
    return this.found.every(({ kind }) => kind === 'module');
  }

  /** The new tree with the old tests. */
  undoneIn(tree: string): Promise<string> {
    return this.#edit(tree, this.found, 'undone');
  }

  settingsUndoneIn(tree: string): Promise<string> {
    const settings = this.found.filter(({ kind }) => kind === 'settings');
    return this.#edit(tree, settings, 'undone');
  }

  /** The old tree with the new tests. */
  appliedTo(tree: string): Promise<string> {
    return this.#edit(tree, this.found, 'applied');
  }

  #edit(tree: string, some: TestChange[], version: 'undone' | 'applied'): Promise<string> {
    const [paths, entries] = [some.map(({ path }) => path), some.flatMap((each) => each[version] ?? [])];
    return this.repository.edit(tree, paths, entries);
  }
}

/** A file may serve the code as well as the tests, or be taken for a test by its name or its neighbour alone. */
type Doubt = 'shared' | 'named';

interface Classifier {
  kindOf(change: PathChange): TestChange['kind'] | undefined;
  doubtOf(change: PathChange): Doubt | undefined;
}

/** Tells the files that belong to the tests whole: by their names, by the command, and by what the runner collected. */
async function classifierOf(
  repository: Repository,
  { protect, command, folder }: Suite,
  { from, changes, tries }: TestSearch,
): Promise<Classifier> {
  const start = packageIn(await repository.snapshot(from), folder);
  const paths = new Set(start.entries.map(({ path }) => path));
  // A project that is itself a test runner has these packages already, and a patch may add modules to them.
  const isOwn = (name: string): boolean => name.startsWith('/') && paths.has(`${name.slice(1)}/__init__.py`);
  const isShadow = matcherOf(SHADOWS.filter((name) => !isOwn(name)));
  const [isListed, isInFolder] = [matcherOf(protect ?? [...FOLDERS, ...NAMES]), matcherOf(FOLDERS)];
  const [isSettings, isShared] = [matcherOf(protect ? [] : SETTINGS), matcherOf(protect ? [] : SHARED)];
  const isNamedLikeTest = matcherOf(NAMES.filter((pattern) => /^[^/]*\*[^/]*$/.test(pattern)));
  const scripts = protect ? [] : scriptsOf(expandCommand(command, (await textIn(start, 'package.json')) ?? ''));
  const files = tries.flatMap((each) => each.files);
  const inline = new Set(files.flatMap(({ path, inline }) => (inline ? path : [])));
  const hasTests = files.filter((file) => file.path && (file.passed ?? file.failed ?? file.skipped ?? file.xfailed));
  const collected = new Set(hasTests.map(({ path }) => path).filter((path) => !inline.has(path)));
  const homes = new Set([...collected].flatMap(foldersOf).filter((home) => !protect && TEST_FOLDER.test(home)));
  const added = new Set(changes.flatMap(({ path, before }) => (before ? [] : path)));
  const ownOf = (path: string): string =>
    folder && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path;
  const servesBoth = (own: string): boolean => isShared(own) || scripts.includes(own);
  const isInHome = (path: string): boolean => foldersOf(path).some((above) => homes.has(above));
  const hasOwnTest = (path: string): boolean => {
    const { dir, name } = posix.parse(path);
    return [...collected].some(
      (test) => posix.dirname(test) === dir && posix.basename(test).split(/[._-]/).includes(name),
    );
  };
  return {
    kindOf({ path }) {
      if (collected.has(path)) return 'module';
      const own = ownOf(path);
      if (isSettings(own) || servesBoth(own) || (added.has(path) && isShadow(own))) return 'settings';
      return isListed(own) || isInHome(path) ? 'support' : undefined;
    },
    doubtOf({ path }) {
      const own = ownOf(path);
      if (collected.has(path) || isSettings(own) || isInFolder(own)) return undefined;
      if (servesBoth(own)) return 'shared';
      return isNamedLikeTest(own) || (isInHome(path) && hasOwnTest(path)) ? 'named' : undefined;
    },
  };
}

/** Finds the edits to tests in files that hold other things too: doctests, test modules and a manifest's settings. */
async function findParts(repository: Repository, changes: PathChange[]): Promise<TestChange[]> {
  const mixed = changes.filter(({ path, before, after }) => isManifest(path) || (before && after && grammarOf(path)));
  const entries = mixed.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const contents = new Map((await repository.read(entries)).map((bytes, index) => [entries[index], bytes]));
  const found: TestChange[] = [];
  for (const { path, before, after } of mixed) {
    const [was = Buffer.alloc(0), now = Buffer.alloc(0)] = [contents.get(before), contents.get(after)];
    const [old, fresh, isSettings] = [was.toString(), now.toString(), isManifest(path)];
    const isPlain = isUtf8(was) && isUtf8(now) && ![before?.mode, after?.mode].includes('120000');
    if (!isPlain) {
      if (isSettings) found.push({ path, kind: 'settings', undone: before, applied: after, holdsCode: false });
      continue;
    }
    if (!isSettings && !mayHoldInlineTests(path, old + fresh)) continue;
    const graft = isSettings ? withTestSettingsOf : withInlineTestsOf;
    const [undone, applied] = await Promise.all([graft(path, fresh, old), graft(path, old, fresh)]);
    if (undone === fresh && applied === old) continue;
    const store = async (text: string, like?: TreeEntry): Promise<TreeEntry | undefined> =>
      text.trim() === '' && isSettings ? undefined : repository.store(path, text, like?.mode);
    found.push({
      path,
      kind: isSettings ? 'settings' : 'support',
      undone: await store(undone, after),
      applied: await store(applied, before),
      holdsCode: true,
    });
  }
  return found;
}
