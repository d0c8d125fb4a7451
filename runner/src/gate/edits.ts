import { groupBy } from '../../../shared/collections.ts';
import type { Sides } from '../../../shared/judge/gate/sides.ts';
import { editedTestsIn } from '../runners/syntax/edited.ts';
import { withNewFunctionsEmptied } from '../runners/syntax/emptied.ts';
import { withInlineTestsOf } from '../runners/syntax/inline-tests.ts';
import { withNewNames } from '../runners/syntax/new-names.ts';
import { grammarOf } from '../runners/syntax/parse.ts';
import type { PathChange } from '../suites/changes.ts';
import type { Repository } from '../system/repository.ts';

/** Of the base's tests that fail somewhere on the old code, those whose own source the change edits. */
export async function findEditedTests(repository: Repository, sides: Sides, changes: PathChange[]): Promise<string[]> {
  const { base, headTestsOnBase } = sides;
  const failing = base.where(({ id, status }) => status === 'failed' || headTestsOnBase?.statusOf(id) === 'failed');
  const byFile = groupBy(failing, ({ file }) => file);
  const inline = new Set(base.main.files.flatMap(({ path, inline }) => (inline ? path : [])));
  const edited: string[][] = [];
  for (const change of changes.filter(({ path, before, after }) => byFile.has(path) && before && after)) {
    const { path } = change;
    const [before, whole] = await textsOf(repository, change);
    // Beside a doctest, an edit to the code is no edit to the test.
    const after = inline.has(path) ? await withInlineTestsOf(path, before, whole) : whole;
    if (after === before) continue;
    const isEdited = await editedTestsIn(path, before, after);
    edited.push((byFile.get(path) ?? []).flatMap(({ id, isBrokenFile }) => (isBrokenFile || isEdited(id) ? id : [])));
  }
  return edited.flat();
}

export function withNewCodeEmptied(repository: Repository, head: string, changes: PathChange[]): Promise<string> {
  return withSourcesRewritten(repository, head, changes, withNewFunctionsEmptied);
}

export function withNewNamesAdded(repository: Repository, old: string, changes: PathChange[]): Promise<string> {
  return withSourcesRewritten(repository, old, changes, withNewNames);
}

async function withSourcesRewritten(
  repository: Repository,
  tree: string,
  changes: PathChange[],
  rewrite: (path: string, before: string, after: string) => Promise<string>,
): Promise<string> {
  const entries = [];
  for (const change of changes.filter(({ path, after }) => grammarOf(path) && after?.mode.startsWith('100'))) {
    const [before, after] = await textsOf(repository, change);
    const text = await rewrite(change.path, before, after);
    // A file that is not UTF-8 keeps its bytes where there is nothing to rewrite.
    entries.push(
      text === after && change.after ? change.after : await repository.store(change.path, text, change.after?.mode),
    );
  }
  return repository.edit(tree, [], entries);
}

async function textsOf(repository: Repository, { before, after }: PathChange): Promise<[string, string]> {
  const [old, now] = await Promise.all([before, after].map((entry) => repository.read(entry ? [entry] : [])));
  return [String(old?.[0] ?? ''), String(now?.[0] ?? '')];
}
