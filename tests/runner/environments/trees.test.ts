import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Repository } from '../../../runner/src/system/repository.ts';
import { scratch } from '../../support/cli.ts';
import { repositoryOf } from '../../support/repository.ts';

async function textsOf(repository: Repository, tree: string) {
  const entries = await repository.list(tree);
  const contents = await repository.read(entries);
  return Object.fromEntries(entries.map(({ path }, index) => [path, contents[index]?.toString('latin1')]));
}

test("a work tree's edits are seen whatever marks its files have, and its link to packages is no change", async () => {
  const { folder, git, write } = repositoryOf({ assumed: '1', skipped: '1', both: '1', 'far/sparse': '1' });
  git('update-index', '--assume-unchanged', 'assumed', 'both');
  git('update-index', '--skip-worktree', 'skipped', 'both', 'far/sparse');
  write({ assumed: '22', skipped: '22', both: '22', 'far/sparse': null });
  symlinkSync(scratch(), join(folder, 'node_modules'));
  const marks = git('ls-files', '-v');
  const repository = await Repository.open(folder);
  const seen = await textsOf(repository, await repository.treeOfWorkTree(folder));
  expect(seen).toEqual({ assumed: '22', skipped: '22', both: '22', 'far/sparse': '1' });
  expect(git('ls-files', '-v')).toBe(marks);
});
