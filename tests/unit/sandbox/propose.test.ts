import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { declaresDependencies } from '../../../runner/src/environments/dependencies.ts';
import { proposeSuite } from '../../../runner/src/runners/registry.ts';
import { scratch } from '../../support/cli.ts';
import { treeOf } from '../../support/environments.ts';

const PROJECT = '[project]\nname = "shop"\n';
const python = (files: Record<string, string>) => proposeSuite(treeOf({ 'test_shop.py': '', ...files }));
const node = (manifest: object, files = {}) =>
  proposeSuite(treeOf({ 'package.json': JSON.stringify(manifest), 'a.test.ts': '', ...files }));

const PIP_ARGUMENTS: [string, Record<string, string>, string][] = [
  ['nothing', {}, 'pytest'],
  [
    'an extra',
    { 'pyproject.toml': `${PROJECT}optional-dependencies = { test = [], dev = [] }` },
    "-e '.[test]' pytest",
  ],
  [
    'groups that include each other',
    {
      'pyproject.toml': `${PROJECT}[dependency-groups]\ntests = ["a>=1", { include-group = "b" }]\nb = ["b", { include-group = "tests" }]`,
    },
    "-e . 'a>=1' b pytest",
  ],
  [
    'Poetry',
    {
      'pyproject.toml':
        '[tool.poetry]\npackage-mode = false\ndependencies = { python = "^3.9", a = "^0.2.1" }\n' +
        'group.dev.dependencies = { b = { version = "~1.2", extras = ["x"] }, c = "*", d = "1.0" }',
    },
    "'a>=0.2.1,<0.3' 'b[x]>=1.2,<1.3' c 'd==1.0' pytest",
  ],
  ['setup.cfg', { 'setup.cfg': '[options]\n[options.extras_require]\ntesting =\n  a\n' }, "-e '.[testing]' pytest"],
  ['setup.py', { 'setup.py': 'setup(extras_require={\n"tests": ["a"]})' }, "-e '.[tests]' pytest"],
  [
    'requirements files',
    { 'requirements.txt': '', 'requirements/test.txt': '', 'requirements/docs.txt': '' },
    '-r requirements.txt -r requirements/test.txt pytest',
  ],
  [
    'tox',
    { 'tox.ini': '[testenv]\ndeps =\n  a  # why\n  py38: b\n  -r{toxinidir}/c.txt\ncommands = d\n' },
    'a -r c.txt pytest',
  ],
];

test.each(PIP_ARGUMENTS)('a Python project with %s', async (_, files, words) => {
  const expected = {
    environment: { install: [`python -m pip install ${words}`] },
    command: 'python -m pytest',
    runner: 'python',
  };
  expect(await python(files)).toEqual(expected);
  const asOnWindows = Object.entries(files).map(([path, text]) => [path, `\ufeff${text.replaceAll('\n', '\r\n')}`]);
  expect(await python(Object.fromEntries(asOnWindows))).toEqual(expected);
});

test('a lock file bounds the versions of all but the project itself', async () => {
  const locked = (name: string, version: string, source = 'registry') =>
    `[[package]]\nname = "${name}"\nversion = "${version}"\nsource = { ${source} = "." }\n`;
  const lock = `version = 1\n${locked('a', '1.0')}${locked('a', '2.0')}${locked('shop', '3', 'editable')}`;
  const [convert = '', pip] = (await python({ 'pyproject.toml': PROJECT, 'uv.lock': lock })).environment.install ?? [];
  const [program = '', file] = convert.split(' >');
  expect(execSync(program.replace('python', 'python3'), { cwd: scratch({ 'uv.lock': lock }), encoding: 'utf8' })).toBe(
    'a<=2.0\n',
  );
  expect(pip).toBe(`python -m pip install -e . pytest -c ${file}`);
});

test.each([
  ['>=3.8', undefined],
  ['>=3.13', 'python:3.13-slim'],
  ['>=3.7, <3.11', 'python:3.10-slim'],
  ['~=3.9.2', 'python:3.9-slim'],
  ['==3.11.*', 'python:3.11-slim'],
])('requires-python %s gives the base %s', async (range, base) => {
  expect((await python({ 'pyproject.toml': `${PROJECT}requires-python = "${range}"` })).environment.base).toBe(base);
});

test.each([
  [{ devDependencies: { vitest: '3' } }, { 'package-lock.json': '' }, /^npm ci/, 'npx vitest run'],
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
