import { expect, test } from 'vitest';
import { declaresDependencies } from '../../../runner/src/environments/dependencies.ts';
import { proposeSuite } from '../../../runner/src/runners/registry.ts';
import { treeOf } from '../../support/environments.ts';

const python = (files: Record<string, string>) => proposeSuite(treeOf({ 'test_shop.py': '', ...files }));
const node = (manifest: object, files = {}) =>
  proposeSuite(treeOf({ 'package.json': JSON.stringify(manifest), 'a.test.ts': '', ...files }));

test.each([
  [{ devDependencies: { vitest: '3' } }, { 'package-lock.json': '' }, /^npm ci/, 'npx vitest run'],
  [{ devDependencies: { jest: '30' }, devEngines: { packageManager: { name: 'pnpm' } } }, {}, /pnpm@/, 'pnpm jest'],
  [{ scripts: { test: 'jest' } }, { 'yarn.lock': '' }, /yarn@1/, 'yarn test'],
  [{ scripts: { test: 'tape' } }, { 'tool.py': '', 'test/a.js': '' }, /^npm install/, 'npm test'],
  [
    { scripts: { test: 'tsc && node --test' }, packageManager: 'pnpm@9.1.0+sha512.ab' },
    { 'pnpm-lock.yaml': '' },
    /pnpm@9.1.0/,
    'pnpm test',
  ],
])('a Node project with %j', async (manifest, files, install, command) => {
  const proposal = await node(manifest, files);
  expect(proposal).toMatchObject({ runner: 'node', command });
  expect(proposal.environment.base).toMatch(/^node:22/);
  expect(proposal.environment.install?.join('\n')).toMatch(install);
});

test('the script that npm init writes gives an environment and no command', async () => {
  const scripts = { test: 'echo "Error: no test specified" && exit 1' };
  expect(await node({ scripts, engines: { node: '^20.1' } })).toEqual({
    runner: 'exit-status',
    environment: { base: 'node:20-slim', install: ['npm install --no-audit --no-fund'] },
  });
});

test('the language with the most tests wins', async () => {
  const tree = treeOf({ 'go.mod': 'module a\n\ngo 1.24.1\n', 'a_test.go': '', 'tool.py': '', 'package.json': '{}' });
  expect(await proposeSuite(tree)).toMatchObject({ environment: { base: 'golang:1' }, runner: 'go' });
});

test('a broken manifest is named', async () => {
  await expect(python({ 'pyproject.toml': '[project' })).rejects.toThrow(/^pyproject.toml: /);
  await expect(proposeSuite(treeOf({ 'package.json': '{' }))).rejects.toThrow(/^package.json is not/);
});

test('files that declare dependencies', () => {
  const declaring = ['pyproject.toml', 'requirements/ci.txt', 'dev-requirements.in', 'web/package.json', 'go.sum'];
  const others = ['src/requirements.py', 'README.txt', 'tests/fixtures/a/package.json', 'mysetup.py'];
  expect([...declaring, ...others].filter(declaresDependencies)).toEqual(declaring);
});
