import { expect, test } from 'vitest';
import { pythonBuildOf } from '../../../runner/src/environments/rebuild/python-build.ts';
import { nodeScripts, offlineFormOf } from '../../../runner/src/environments/rebuild/steps.ts';
import { treeOf } from '../../support/environments.ts';

const EXTENSION = 'setup(ext_modules=[fast])';

test.each([
  [EXTENSION, 'shop/fast.c', ['whole', 'extensions']],
  [EXTENSION, 'shop/tests/helper.c', ['whole', 'extensions']],
  [EXTENSION, 'shop/net.py', []],
  [`${EXTENSION}; cmdclass = {"build_py": Own}`, 'shop/net.py', ['whole']],
  ['setup(ext_modules=mypycify(["shop"]))', 'shop/net.py', ['whole', 'extensions']],
  ['setup()', 'shop/tests/helper.c', []],
] as const)('with %s, an edit to %s builds %j again', async (script, path, parts) => {
  const files = { 'setup.py': script, 'shop/fast.c': '', 'shop/net.py': '', 'shop/tests/helper.c': '' };
  const [old, now] = await Promise.all([files, { ...files, [path]: 'new' }].map((each) => pythonBuildOf(treeOf(each))));
  expect((['whole', 'extensions'] as const).filter((part) => old?.[part] !== now?.[part])).toEqual(parts);
});

test.each([
  ['npm ci && npm run build', 'true && npm run build'],
  ["cd ./web && pip install -e '.[a;b]'", undefined],
  ['curl -o /opt/tool example.invalid && chmod +x /opt/tool', undefined],
])('without a network, the step %s is %s', (step, offline) => {
  expect(offlineFormOf(step)).toBe(offline);
});

test('a script that only sets up hooks is not run again', async () => {
  const scriptsOf = (prepare: string) =>
    nodeScripts(treeOf({ 'package.json': JSON.stringify({ scripts: { prepare } }) }), ['prepare']);
  expect(await Promise.all(['husky && patch-package', 'husky && tsc'].map(scriptsOf))).toEqual([
    [],
    ['npm run prepare'],
  ]);
});

test.each([
  ['pnpm', 'pnpm run prepare'],
  ['yarn', 'npm --force run prepare'],
])('a project that allows only %s, which npm refuses, is prepared with `%s`', async (name, command) => {
  const manifest = { scripts: { prepare: 'tsc' }, devEngines: { packageManager: { name } } };
  expect(await nodeScripts(treeOf({ 'package.json': JSON.stringify(manifest) }), ['prepare'])).toEqual([command]);
});
