import { execFileSync } from 'node:child_process';
import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SuiteProject } from '../../../runner/src/suites/project.ts';
import { checkedOut } from '../../../runner/src/system/checked-out.ts';
import { Repository } from '../../../runner/src/system/repository.ts';
import { REPOSITORY, scratch } from '../../support/cli.ts';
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

async function checkOut(folder: string, commit: string) {
  const { repository, start } = await SuiteProject.ofCommit(folder, commit);
  return textsOf(repository, (await checkedOut(repository, start)).tree);
}

test("a copy gets the bytes of a checkout, by its own tree's attributes and the user's filters", async () => {
  const attributes = '*.csv eol=crlf\n*.id ident\n*.wide working-tree-encoding=UTF-16LE\n*.loud filter=loud\n';
  const files = { 'é "a".csv': 'a\n', 'a.id': '$Id$', 'a.wide': 'a\0', 'a.loud': 'a', 'a.txt': 'a\n' };
  const { folder, first, git, commit } = repositoryOf({ '.gitattributes': attributes, ...files });
  commit({ '.gitattributes': '*.txt eol=crlf\n', 'shout.sh': 'tr a-z A-Z' });
  git('config', 'filter.loud.smudge', 'sh shout.sh');
  const id = `$Id: ${git('rev-parse', `${first}:a.id`).trim()} $`;
  expect(await checkOut(folder, first)).toMatchObject({ ...files, 'é "a".csv': 'a\r\n', 'a.id': id, 'a.loud': 'A' });

  git('config', 'filter.loud.smudge', 'false');
  await expect(checkOut(folder, commit({ '.gitattributes': attributes }))).rejects.toThrow(/a\.loud: smudge filter/);
});

test('a submodule that the clone has is copied at the commit that the tree names', async () => {
  const inner = repositoryOf({ '.gitattributes': '*.csv eol=crlf\n', 'a.csv': 'old\n' });
  const { folder, git, commit } = repositoryOf({});
  git('-c', 'protocol.file.allow=always', 'submodule', 'add', inner.folder, 'lib');
  const pinned = commit({});
  git('-C', 'lib', 'rm', 'a.csv');
  git('-C', 'lib', 'commit', '--message', 'Later');
  expect(await checkOut(folder, pinned)).toMatchObject({ 'lib/a.csv': 'old\r\n' });
  expect(Object.keys(await checkOut(folder, commit({})))).toEqual(['.gitmodules', 'lib/.gitattributes']);
});

test('the next run removes the folders that a killed one left, and no others', () => {
  const parent = scratch({ 'patchdesk-host-other/file': '' });
  const make = (then: string) => {
    const program = `import { makeTemporaryFolder } from './runner/src/system/temporary.ts'; makeTemporaryFolder('host'); ${then}`;
    const env = { ...process.env, TMPDIR: parent, TSX_DISABLE_CACHE: '1' };
    execFileSync(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', program], { cwd: REPOSITORY, env });
  };
  const folders = () => readdirSync(parent).filter((name) => name.startsWith('patchdesk-'));
  expect(() => make("process.kill(process.pid, 'SIGKILL')")).toThrow();
  const before = folders();
  expect(before).toHaveLength(2);
  make('');
  expect(folders().filter((name) => before.includes(name))).toEqual(['patchdesk-host-other']);
});
