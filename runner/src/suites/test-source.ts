import { posix } from 'node:path';
import { RUNNERS } from '../runners/registry.ts';
import { grammarOf } from '../runners/syntax/parse.ts';
import type { PathChange } from './changes.ts';
import { whoNames } from './naming.ts';
import type { Part, PartSearch } from './test-data.ts';

const HELPER_NAME = /(?<![a-z])(test|specs?\b|mock|fake|stub|fixture|cases\b|assert|expect|matcher)/i;
const USES_RUNNER =
  /^\s*(import|from) (pytest|unittest|(static )?org\.junit)\b|['"](vitest|chai|node:test|testing)['"]|\b(jest|vi)\.mock\(/m;
const ASSERTS = /\b(assert|expect)/i;

/**
 * Finds the changed source files that no runner collects and that serve the tests all the same: those that the project
 * declares so, and those that look like helpers and that none of its code names.
 */
export async function findTestSource(search: PartSearch, changes: PathChange[]): Promise<[PathChange, Part][]> {
  const { repository, from, to } = search;
  const sources = changes.filter(({ path }) => grammarOf(path));
  const declared = await Promise.all(
    [from, to].map(async (tree) => {
      const paths = sources.flatMap(({ path, before }) => ((before ? from : to) === tree ? path : []));
      const project = await repository.snapshot(tree);
      return Promise.all(RUNNERS.map(({ files }) => (paths.length > 0 && files.declared?.(paths, project)) || []));
    }),
  );
  const isDeclared = new Set(declared.flat(2));
  const old = sources.filter(({ path, before }) => before && !isDeclared.has(path));
  const texts = await textsBefore(search, old);
  const helpers = old.filter(({ path }, index) => HELPER_NAME.test(path) || USES_RUNNER.test(texts[index] ?? ''));
  const wordsOf = ({ path }: PathChange): string[] => [posix.basename(path), posix.parse(path).name];
  const naming = await whoNames(search, from, helpers.flatMap(wordsOf));
  const unnamed = helpers.filter((each) => !wordsOf(each).some((word) => naming(word).code));
  return [
    ...sources.flatMap((each): [PathChange, Part][] => (isDeclared.has(each.path) ? [[each, 'test']] : [])),
    ...unnamed.map((each): [PathChange, Part] => [each, 'likely-code']),
  ];
}

/** Of some files that are taken for tests by their name or place alone, those that show no sign of being any. */
export async function withoutSigns(search: PartSearch, changes: PathChange[]): Promise<PathChange[]> {
  const sources = changes.filter(({ path, before }) => before && grammarOf(path));
  const texts = await textsBefore(search, sources);
  return sources.filter((_, index) => ![USES_RUNNER, ASSERTS].some((sign) => sign.test(texts[index] ?? '')));
}

async function textsBefore({ repository }: PartSearch, changes: PathChange[]): Promise<string[]> {
  return (await repository.read(changes.flatMap(({ before }) => before ?? []))).map(String);
}
