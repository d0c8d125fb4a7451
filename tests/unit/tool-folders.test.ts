import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { events } from '../../runner/src/system/events.ts';
import { Repository } from '../../runner/src/system/repository.ts';
import { toolFolderFinder } from '../../runner/src/system/tool-folders.ts';
import { repositoryOf } from '../support/repository.ts';

test.each<[string, string[], (string | undefined)[]]>([
  ['a virtual environment of any name', ['e/pyvenv.cfg', 'e/bin/python', 'e.py'], ['e', 'e', undefined]],
  ['one below the sources', ['src/v/pyvenv.cfg', 'src/new.py'], ['src/v', undefined]],
  ['one made at the root', ['pyvenv.cfg', 'lib64', 'bin/python', 'new.py'], ['pyvenv.cfg', 'lib64', 'bin', undefined]],
  ["conda's", ['c/conda-meta/history', 'c/bin/python'], ['c', 'c']],
  ["npm's", ['node_modules/.package-lock.json', 'node_modules/a/b.js'], ['node_modules', 'node_modules']],
  ["a build's", ['target/CACHEDIR.TAG', 'target/debug/a'], ['target', 'target']],
  ['published evidence', ['evidence/index/heads.txt', 'evidence/a/run.json'], ['evidence', 'evidence']],
  ["no folder that holds the project's files", ['src/CACHEDIR.TAG', 'src/new.py'], [undefined, undefined]],
  ['no folder by its name alone', ['venv/__init__.py'], [undefined]],
])('finds %s', (_, added, folders) => {
  expect(added.map(toolFolderFinder(added, ['src/a.py', 'README.md']))).toEqual(folders);
});

test("a work tree's virtual environment is set aside and named, and its other new files are kept", async () => {
  const { folder, write } = repositoryOf({ 'shop.py': '' });
  write({ 'new.py': '', 'env/pyvenv.cfg': '', 'env/lib/cacert.pem': '' });
  symlinkSync('/usr/bin/python3', join(folder, 'env/python'));
  const notices: unknown[] = [];
  const listen = (text: unknown) => void notices.push(text);
  events.on('notice', listen);
  onTestFinished(() => void events.off('notice', listen));
  const repository = await Repository.open(folder);
  const entries = await repository.list(await repository.treeOfWorkTree(folder));
  expect(entries.map(({ path }) => path)).toEqual(['new.py', 'shop.py']);
  expect(notices).toEqual([expect.stringMatching(/made by a tool: env\.$/)]);
});
