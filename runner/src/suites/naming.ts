import { grammarOf } from '../runners/syntax/parse.ts';
import type { Repository } from '../system/repository.ts';

export const DATA_FOLDER = /(?:^|\/)(_*(?:fixtures?|goldens?|expected|snapshots?|baselines?|test[-_]?data)_*)\//i;
const OTHER_SOURCE = /\.(c|cc|cpp|h|hpp|pyx|pxd|vue|svelte|rb|php|cs|kt|scala|swift)$/;

/** Who is seen to use a file. */
export interface Users {
  tests: boolean;
  code: boolean;
}

export function isSource(path: string): boolean {
  return grammarOf(path) !== undefined || OTHER_SOURCE.test(path);
}

/** A source names a file if the word stands in it as a part of a path, or of an import. */
export async function whoNames(
  { repository, isTest }: { repository: Repository; isTest(path: string): boolean },
  tree: string,
  words: string[],
): Promise<(word: string) => Users> {
  const paths = new Set(words.length > 0 ? await repository.filesMentioning(tree, [...new Set(words)], '*') : []);
  const entries = (await repository.list(tree)).filter(
    ({ path }) => paths.has(path) && isSource(path) && !DATA_FOLDER.test(path),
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
