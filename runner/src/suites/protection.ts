import ignore from 'ignore';
import { parse as parseToml } from 'smol-toml';
import { canonicalJson } from '../../../shared/digest.ts';
import type { Suite } from '../../../shared/formats/suite.ts';
import type { Repository, TreeEntry } from '../system/repository.ts';

/** `test` and `testing` count at the root only: deeper down they are often a library's own code, as in Django. */
const TESTS = ['tests', '/test', '/testing', '__tests__', '__snapshots__', '__mocks__', 'testdata', 'conftest.py'];
const TEST_MODULES = ['test_*.py', '*_test.py', 'tests.py'];
const OTHER_TEST_FILES = ['*.test.*', '*.spec.*', '*_test.go'];
const SETTINGS = [
  ...['pytest.ini', '.pytest.ini', 'pytest.toml', '.pytest.toml', 'tox.ini', 'noxfile.py', '/patchdesk.toml'],
  ...['vitest.*', 'vite.config.*', 'jest.*', '.mocharc*'],
];
/** A new file of these names would be loaded in place of the runner, or ahead of it. */
const SHADOWS = [
  ...['pytest', '_pytest', 'pluggy', 'unittest', 'sitecustomize', 'usercustomize'].flatMap((name) =>
    ['/', '/src/', '/lib/'].flatMap((root) => [`${root}${name}`, `${root}${name}.py*`]),
  ),
  ...['*.pth', '*.egg-info', '*.dist-info', '*.pyc', 'node_modules', '/.npmrc'],
];

/** These hold a project's other settings too, and count as tests only where the runner's own part differs. */
const RUNNER_PARTS: Record<string, (text: string) => unknown> = {
  'pyproject.toml': (text) => (parseToml(text).tool as { pytest?: unknown } | undefined)?.pytest,
  'setup.cfg': (text) => /^\[(tool:)?pytest\][\s\S]*?(?=^\[|(?![\s\S]))/m.exec(text)?.[0],
  'package.json': (text) => {
    const { scripts, jest, mocha, ava } = JSON.parse(text || '{}');
    return { scripts, jest, mocha, ava };
  },
};

/** A path whose entry differs between two trees. */
export interface Change {
  path: string;
  before?: TreeEntry;
  after?: TreeEntry;
}

export async function changesOf(repository: Repository, from: string, to: string): Promise<Change[]> {
  const byPath = async (tree: string): Promise<Map<string, TreeEntry>> =>
    new Map((await repository.list(tree)).map((entry) => [entry.path, entry]));
  const [before, after] = await Promise.all([byPath(from), byPath(to)]);
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((path) => ({ path, before: before.get(path), after: after.get(path) }))
    .filter(({ before, after }) => before?.id !== after?.id || before?.mode !== after?.mode)
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Returns `tree` with the given paths as `source` has them, or lacks them. */
export async function withPathsOf(
  repository: Repository,
  tree: string,
  source: string,
  paths: string[],
): Promise<string> {
  const wanted = new Set(paths);
  const entries = (await repository.list(source)).filter(({ path }) => wanted.has(path));
  return repository.edit(tree, paths, entries);
}

export function matcherOf(patterns: string[]): (path: string) => boolean {
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
  return (path) => rules.ignores(path);
}

/** The changes that belong to the tests, and not to the code. */
export async function protectedChanges(
  repository: Repository,
  suite: Suite,
  changes: Change[],
  start: string,
): Promise<Change[]> {
  const isListed = matcherOf(suite.protect ?? [...TESTS, ...TEST_MODULES, ...OTHER_TEST_FILES, ...SETTINGS]);
  const paths = new Set((await repository.list(start)).map(({ path }) => path));
  // A project that is itself a test runner has these packages already, and a patch may add modules to them.
  const isOwn = (name: string): boolean => name.startsWith('/') && paths.has(`${name.slice(1)}/__init__.py`);
  const isShadow = matcherOf(SHADOWS.filter((name) => !isOwn(name)));
  const scripts = suite.protect ? [] : scriptsOf(suite.command);
  const verdicts = await Promise.all(
    changes.map(
      async (change) =>
        isListed(change.path) ||
        scripts.includes(change.path) ||
        (!change.before && isShadow(change.path)) ||
        (!suite.protect && (await changesRunnerPart(repository, change))),
    ),
  );
  return changes.filter((_, index) => verdicts[index]);
}

/** The files that a command names, such as `./run-tests.sh`. With doctests, those are the code itself. */
function scriptsOf(command: string): string[] {
  const words = command.includes('doctest') ? [] : command.split(/[\s;&|=()'"]+/);
  return words.map((word) => (word === 'make' ? 'Makefile' : word.replace(/^\.\//, '')));
}

async function changesRunnerPart(repository: Repository, { path, before, after }: Change): Promise<boolean> {
  const name = path.slice(path.lastIndexOf('/') + 1);
  if (!Object.hasOwn(RUNNER_PARTS, name)) return false;
  if (after?.mode === '120000') return true;
  const texts = await Promise.all([before, after].map((entry) => repository.read(entry ? [entry] : [])));
  try {
    return new Set(texts.map(([bytes]) => canonicalJson(RUNNER_PARTS[name]?.(String(bytes ?? '')) ?? null))).size > 1;
  } catch {
    // What cannot be parsed cannot be shown to leave the runner alone.
    return true;
  }
}

/**
 * The test files to run again for these changes to the tests, or `undefined` if any test may be affected: a changed
 * file is no test module, or another file may import it.
 */
export async function affectedTestFiles(
  repository: Repository,
  tree: string,
  changes: Change[],
): Promise<string[] | undefined> {
  const paths = changes.map(({ path }) => path);
  if (!paths.every(matcherOf(TEST_MODULES))) return undefined;
  const names = paths.map((path) => path.replace(/^.*\/|\.py$/g, ''));
  const mentioning = await repository.filesMentioning(tree, names, '*.py');
  const isTestModule = matcherOf(TEST_MODULES);
  return mentioning.every((path) => paths.includes(path) && isTestModule(path)) ? paths : undefined;
}
