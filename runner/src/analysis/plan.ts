import { setImmediate as pause } from 'node:timers/promises';
import { wordsOf } from '../runners/syntax/names.ts';
import { grammarOf } from '../runners/syntax/parse.ts';
import { changesOf } from '../suites/changes.ts';
import type { Repository, TreeEntry } from '../system/repository.ts';
import { type Change, type ChangedFile, changesIn, isDocument, toText, wholeFile } from './files.ts';

/** A larger file is undone whole. */
const MOST_BYTES = 512 * 1024;
/** The share of its lines that a new file must have from a deleted one, to count as that file moved. */
const MOVED_SHARE = 0.5;

export interface PlanJob {
  repository: Repository;
  /** The two have the same tests, so all that differs is code. */
  old: string;
  head: string;
  /** Files whose change alters what is installed. */
  dependencies?: string[];
  /** By `performance.now()`. The files that are left by then are one change each. */
  deadline: number;
}

/** Reads the changes out of the difference between two trees. */
export async function planChanges({ repository, old, head, dependencies = [], deadline }: PlanJob): Promise<Change[]> {
  const paths = await changesOf(repository, old, head);
  const texts = await readTexts(
    repository,
    paths.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()),
  );
  const textOf = (entry: TreeEntry | undefined): string | null | undefined => entry && (texts.get(entry) ?? null);
  const files = paths.map(
    ({ path, before, after }): ChangedFile => ({ path, before: textOf(before), after: textOf(after) }),
  );
  const withCode = new Set(
    (await repository.list(head)).flatMap(({ path }) => (grammarOf(path) ? path.split('/', 1) : [])),
  );
  const changes: Change[][] = [];
  for (const file of files) {
    const isCosmetic = isDocument(file.path, (folder) => withCode.has(folder));
    const untried = isCosmetic ? 'cosmetic' : dependencies.includes(file.path) ? 'dependency' : undefined;
    if (untried === 'dependency' || performance.now() > deadline) {
      changes.push([wholeFile(file, untried)]);
      continue;
    }
    const origin = file.before === undefined ? originOf(file, files) : undefined;
    if (origin !== undefined && origin === file.after) changes.push([wholeFile(file, 'cosmetic')]);
    else
      changes.push(
        await changesIn(origin === undefined ? file : { ...file, before: origin }, untried).catch(tooDeep(file)),
      );
    await pause();
  }
  return changes.flat();
}

/** Generated code can be nested deeper than the stack. */
function tooDeep(file: ChangedFile): (error: unknown) => Change[] {
  return (error) => {
    if (error instanceof RangeError) return [wholeFile(file, 'does-not-parse')];
    throw error;
  };
}

/** The text of the deleted file from which a new one was moved. */
function originOf({ path, after }: ChangedFile, files: ChangedFile[]): string | undefined {
  const linesOf = (text: string): string[] => text.split('\n').filter((line) => /\w/.test(line));
  const lines = linesOf(after ?? '');
  if (!grammarOf(path) || lines.length === 0) return undefined;
  const deleted = files.flatMap(
    (each) => (each.after === undefined && grammarOf(each.path) === grammarOf(path) && each.before) || [],
  );
  return deleted.find((text) => {
    const old = new Set(linesOf(text));
    return lines.filter((line) => old.has(line)).length > MOVED_SHARE * Math.max(lines.length, old.size);
  });
}

async function readTexts(repository: Repository, entries: TreeEntry[]): Promise<Map<TreeEntry, string | null>> {
  const plain = entries.filter(({ mode, size }) => mode.startsWith('100') && size <= MOST_BYTES);
  return new Map((await repository.read(plain)).map((bytes, index) => [plain[index] as TreeEntry, toText(bytes)]));
}

/** The words in the test files that the patch changed, which say what names those may need. */
export async function wordsInTests(repository: Repository, head: string, paths: string[]): Promise<Set<string>> {
  const wanted = new Set(paths);
  const entries = (await repository.list(head)).filter(({ path }) => wanted.has(path) && grammarOf(path));
  return new Set([...(await readTexts(repository, entries)).values()].flatMap((text) => wordsOf(text ?? '')));
}
