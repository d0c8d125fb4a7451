import { expect, test } from 'vitest';
import { toolFolderFinder } from '../../runner/src/system/tool-folders.ts';

test.each<[string, string[], (string | undefined)[]]>([
  ['a virtual environment of any name', ['e/pyvenv.cfg', 'e/bin/python', 'e.py'], ['e', 'e', undefined]],
  ['one below the sources', ['src/v/pyvenv.cfg', 'src/new.py'], ['src/v', undefined]],
  ['one made at the root', ['pyvenv.cfg', 'lib64', 'bin/python', 'new.py'], ['pyvenv.cfg', 'lib64', 'bin', undefined]],
  ["conda's", ['c/conda-meta/history', 'c/bin/python'], ['c', 'c']],
  ["npm's", ['node_modules/.package-lock.json', 'node_modules/a/b.js'], ['node_modules', 'node_modules']],
  ["a build's", ['target/CACHEDIR.TAG', 'target/debug/a'], ['target', 'target']],
  ["no folder that holds the project's files", ['src/CACHEDIR.TAG', 'src/new.py'], [undefined, undefined]],
  ['no folder by its name alone', ['venv/__init__.py'], [undefined]],
])('finds %s', (_, added, folders) => {
  expect(added.map(toolFolderFinder(added, ['src/a.py', 'README.md']))).toEqual(folders);
});
