import { expect, test } from 'vitest';
import { cureFor } from '../../../runner/src/environments/image/cures.ts';
import { exportIn } from '../../../runner/src/environments/image/exports.ts';
import { proposeEnvironment } from '../../../runner/src/environments/propose.ts';
import { treeOf } from '../../support/environments.ts';

type Files = Record<string, string>;

const PROJECT = '[project]\nname = "shop"\n';
const python = async (files: Files) =>
  (await proposeEnvironment(treeOf({ 'test_shop.py': '', ...files }), 'python')) ?? {};
const node = async (manifest: object, files: Files = {}) =>
  (await proposeEnvironment(treeOf({ 'package.json': JSON.stringify(manifest), ...files }), 'node')) ?? {};
const asOnWindows = (files: Files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, `\ufeff${text.replaceAll('\n', '\r\n')}`]));

const TOX = `[tox]
envlist = lint, py{39,311}-dj42, py{312-313}-dj{main,52,60}
[base]
deps = shared
[testenv]
extras = fast
deps =
  a; python_version < "3.11"  # why
  py39: old
  !py39-dj{52,60}: new
  dj42: Django<5
  dj52,dj60: Django>=5
  djmain: https://example.invalid/main.tar.gz
  -r{toxinidir}/c.txt
  {[base]deps}
`;
const NOX = `FLAGS = ("--only-binary", "a")
def lint(session):
    session.install("ruff")
def tests(session: nox.Session) -> None:
    session.install(*FLAGS, *nox.project.dependency_groups(PYPROJECT, "unit"))  # "no"
    session.install("-e", ".[fast]", "b>=1,<2", f"c=={version}")
    if session.python == "3.8":
        session.install("old")
`;
const WORKFLOW = `on: push
jobs:
  docs:
    steps:
      - run: pip install sphinx pytest
  test:
    steps:
      - run: |
          python -m pip install --upgrade pip "a>=1" '.[fast]' -r made.txt
          pip install django==\${{ matrix.django }}
          pytest
`;

/** The words after each `pip install`. */
const WITH_PIP: [string, Files, string[]][] = [
  ['nothing', {}, ['pytest']],
  [
    'the fuller of two environments',
    { 'tox.ini': '[tox]\nenvlist = py3{11,12}{,-pytz}\n[testenv]\ndeps =\n  pytest\n  pytz: pytz\n' },
    ['pytest pytz'],
  ],
  [
    'an extra',
    { 'pyproject.toml': `${PROJECT}optional-dependencies = { Test = [], dev = [] }` },
    ["-e '.[Test]' pytest"],
  ],
  [
    'groups that include each other',
    {
      'pyproject.toml': `${PROJECT}[dependency-groups]\ntests = ["a>=1", { include-group = "B.c" }]\nb_c = ["b; os_name == 'nt'", { include-group = "tests" }]`,
    },
    [`-e . 'a>=1' 'b; os_name == '\\''nt'\\''' pytest`],
  ],
  [
    'several top folders and no build system',
    {
      'pyproject.toml': `${PROJECT}dependencies = ["a"]\noptional-dependencies.test = ["b"]`,
      'api/a.py': '',
      'jobs/a.py': '',
    },
    ['a b pytest'],
  ],
  ["PDM's word that it is no package", { 'pyproject.toml': `${PROJECT}[tool.pdm]\ndistribution = false` }, ['pytest']],
  ['setup.cfg', { 'setup.cfg': '[options]\n[options.extras_require]\ntesting =\n  a\n' }, ["-e '.[testing]' pytest"]],
  [
    'setup.py',
    { 'setup.py': 'setup(tests_require=["b[c]"], extras_require={\n"tests": ["a"]})' },
    ["-e '.[tests]' 'b[c]' pytest"],
  ],
  [
    'requirements files',
    { 'requirements.txt': '', 'requirements/test.txt': '', 'requirements/docs.txt': '' },
    ['-r requirements.txt -r requirements/test.txt pytest'],
  ],
  [
    "tox's factors",
    { 'tox.ini': TOX, 'setup.py': 'setup()' },
    ["-e '.[fast]'", `'a; python_version < "3.11"' new 'Django>=5' -r c.txt shared pytest`],
  ],
  [
    'tox in pyproject.toml',
    {
      'pyproject.toml': `${PROJECT}[dependency-groups]\nunit = ["a"]\n[tool.tox.env_run_base]\ndependency_groups = ["unit"]`,
    },
    ['-e . a pytest'],
  ],
  [
    'nox',
    { 'noxfile.py': NOX, 'pyproject.toml': `${PROJECT}[dependency-groups]\nunit = ["a"]` },
    ["-e '.[fast]' a", "--only-binary a 'b>=1,<2' pytest"],
  ],
  [
    'Hatch',
    {
      'hatch.toml':
        '[envs.hatch-test]\ndependencies = ["a"]\nextra-dependencies = ["b"]\n[envs.default]\ndependencies = ["c"]',
    },
    ['a b pytest'],
  ],
  ['a workflow alone', { '.github/workflows/ci.yml': WORKFLOW, 'setup.py': 'setup()' }, ["-e '.[fast]' 'a>=1' pytest"]],
  ["a plugin's option", { 'pytest.ini': '[pytest]\naddopts = --cov=shop' }, ['pytest pytest-cov']],
];

test.each(WITH_PIP)('pip installs a project with %s', async (_, files, words) => {
  const expected = { install: words.map((each) => `python -m pip install ${each}`) };
  expect(await python(files)).toEqual(expected);
  expect(await python(asOnWindows(files))).toEqual(expected);
});

const GROUPS = '[dependency-groups]\ndev = []\ntests = []\n';
const WITH_MANAGER: [string, Files, tool: string, steps: string[]][] = [
  ['uv.lock', { 'pyproject.toml': PROJECT + GROUPS, 'uv.lock': '' }, 'uv', ['uv sync --inexact --group tests']],
  [
    "uv.lock and tox's groups",
    { 'pyproject.toml': `${PROJECT}${GROUPS}[tool.tox.env_run_base]\ndependency_groups = ["tests"]`, 'uv.lock': '' },
    'uv',
    ['uv sync --inexact --no-default-groups --group tests'],
  ],
  [
    'a uv workspace',
    {
      'pyproject.toml': '[tool.uv]\nrequired-version = ">=0.8"\nworkspace.members = ["libs/*"]',
      'libs/a/pyproject.toml': `${PROJECT}optional-dependencies.test = []`,
    },
    "'uv>=0.8'",
    ['uv sync --inexact --all-packages --extra test'],
  ],
  [
    'poetry.lock',
    {
      'pyproject.toml': '[tool.poetry]\nname = "my-shop"\ngroup.test.optional = true',
      'poetry.lock': '# This file is automatically @generated by Poetry 1.8.2',
      'my_shop/__init__.py': '',
    },
    "'poetry<2'",
    ['poetry install --no-interaction --with test'],
  ],
  [
    'Poetry and no package',
    { 'pyproject.toml': '[tool.poetry]\nname = "shop"\ndependencies.a = "*"' },
    'poetry',
    ['poetry install --no-interaction --no-root'],
  ],
  [
    'pdm.lock',
    {
      'pyproject.toml': `${PROJECT}optional-dependencies.test = ["a"]\n${GROUPS}`,
      'pdm.lock': '[metadata]\ngroups = ["default", "tests"]',
    },
    "'pdm[locked]'",
    ['pdm install -G tests', 'python -m pip install a'],
  ],
];

test.each(WITH_MANAGER)('a project with %s is installed by its own tool', async (_, files, tool, steps) => {
  const { install = [] } = await python(files);
  expect(install[0]).toContain(`pip install ${tool} &&`);
  expect(exportIn(install[1] ?? '')).toContain('VIRTUAL_ENV');
  expect(install.slice(2)).toEqual([...steps, 'python -m pip install pytest']);
  expect(await python(asOnWindows(files))).toEqual({ install });
});

const requiring = (range: string) => ({ 'pyproject.toml': `${PROJECT}requires-python = "${range}"` });

test.each<[Files, string | undefined]>([
  [requiring('>=3.8'), undefined],
  [requiring('>=3.13'), 'python:3.13-slim'],
  [requiring('>=3.15'), 'python:3.15-slim'],
  [requiring('>=3.7, <3.11'), 'python:3.10-slim'],
  [requiring('~=3.9.2'), 'python:3.9-slim'],
  [requiring('==3.11.*'), 'python:3.11-slim'],
  [requiring('>=2.7, !=3.0.*, !=3.1.*, <4'), undefined],
  [{ 'pyproject.toml': '[tool.poetry.dependencies]\npython = "~3.9 || ~3.10"' }, 'python:3.10-slim'],
  [{ 'pyproject.toml': '[tool.poetry.dependencies]\npython = "^3.9"' }, undefined],
  [{ '.python-version': '3.9.18\n' }, 'python:3.9-slim'],
  [{ 'setup.py': 'setup(ext_modules=[fast])', 'fast.c': '' }, 'python:3.12'],
  [{ 'requirements.txt': 'psycopg2==2.9' }, 'python:3.12'],
  [{ 'requirements.txt': 'psycopg2-binary==2.9', 'tests/sample.c': '' }, undefined],
  [{ 'requirements.txt': 'a @ git+https://example.invalid/a' }, 'python:3.12'],
])('%j gives the base %s', async (files, base) => {
  expect((await python(files)).base).toBe(base);
});

test.each<[object, Files, string]>([
  [{ engines: { node: '>=0.10.0' } }, { '.nvmrc': '18' }, 'node:22-slim'],
  [{ engines: { node: '^18 || ^20' } }, {}, 'node:20-slim'],
  [{ engines: { node: '>=16 <21' } }, {}, 'node:20-slim'],
  [{ engines: { node: '>=23' } }, {}, 'node:24-slim'],
  [{ engines: { node: '18.17.0' } }, {}, 'node:18-slim'],
  [{ engines: { node: 'any' } }, {}, 'node:22-slim'],
  [{}, { '.nvmrc': 'v20.1.0\n' }, 'node:20-slim'],
  [{}, { 'binding.gyp': '' }, 'node:22'],
  [{ devDependencies: { a: 'github:acme/a' } }, {}, 'node:22'],
  [{}, { 'package-lock.json': '{"packages":{"node_modules/nan":{}}}' }, 'node:22'],
  [{}, { 'package-lock.json': '{"packages":{"node_modules/nanoid":{}}}' }, 'node:22-slim'],
])('%j with %j gives the base %s', async (manifest, files, base) => {
  expect((await node(manifest, files)).base).toBe(base);
});

const allowing = (packageManager: object) => ({ devEngines: { packageManager } });
const PNPM_12_LOCK = `---
lockfileVersion: '9.0'

importers:

  .:
    configDependencies: {}
    packageManagerDependencies:
      pnpm:
        specifier: ^12.0.0
        version: 12.31.0
`;

test.each<[object, Files, RegExp]>([
  [{}, { 'pnpm-lock.yaml': "lockfileVersion: '6.0'" }, /pnpm@8\npnpm install --frozen-lockfile$/],
  [{ packageManager: 'pnpm@9.1.0+sha512.ab' }, {}, /pnpm@9.1.0\npnpm install --no-frozen-lockfile$/],
  [{}, { 'yarn.lock': '__metadata:\n  version: 6\n' }, /cli-dist@3\n.*\nyarn install --immutable$/],
  [{ packageManager: 'yarn@1.22.19' }, { 'yarn.lock': '' }, /yarn@1.22.19\nyarn install --frozen-lockfile$/],
  [{}, { 'yarn.lock': '__metadata:\n  version: 8\n' }, /cli-dist@4\.13\n/],
  [{}, { 'yarn.lock': '__metadata:\n  version: 9\n' }, /cli-dist@4\.14\n/],
  [{}, { 'yarn.lock': '__metadata:\n  version: 10\n' }, /cli-dist@4\n/],
  [{ packageManager: 'yarn@4.5.3' }, { 'yarn.lock': '__metadata:\n  version: 8\n' }, /cli-dist@4\.5\.3\n/],
  [allowing({ name: 'yarn', version: '^4.1.0' }), { 'yarn.lock': '__metadata:\n  version: 8\n' }, /cli-dist@4\.13\n/],
  [allowing({ name: 'pnpm', version: '>=12 <13' }), {}, / pnpm@'>=12 <13'\npnpm install --no-frozen-lockfile$/],
  [allowing({ name: 'pnpm', version: 'github:a/b' }), {}, /pnpm@10\n/],
  [allowing({ name: 'pnpm', version: '^12.0.0' }), { 'pnpm-lock.yaml': PNPM_12_LOCK }, /pnpm@12\.31\.0\n/],
  [allowing([{ name: 'pnpm' }, { name: 'npm' }]), { 'package-lock.json': '' }, /^npm ci/],
  [{ packageManager: 'npm@10.0.0' }, { 'yarn.lock': '', 'package-lock.json': '' }, /^npm ci/],
])('%j with %j is installed by its own tool', async (manifest, files, steps) => {
  expect((await node(manifest, asOnWindows(files))).install?.join('\n')).toMatch(steps);
});

test('only a step that does nothing but export holds for the tests', () => {
  const steps = ['export A=1 B="$A b"', "cd ./'a b' && export A=1", 'export TOKEN=1 && make', 'export TOKEN=1; make'];
  expect(steps.map(exportIn)).toEqual(['export A=1 B="$A b"', 'export A=1', undefined, undefined]);
});

test.each([
  ["error: command 'gcc' failed: No such file or directory", /without "-slim"/],
  [
    'npm error `npm ci` can only install packages when your package.json and package-lock.json are in sync.',
    /lock file/,
  ],
  ['Error: ERR_PNPM_IGNORED_BUILDS', /pnpm approve-builds/],
  ['Temporary failure in name resolution\nERROR: No matching distribution found for a', /reached no registry/],
  ["ERROR: Package 'shop' requires a different Python: 3.12.1 not in '<3.9'", /--base-image/],
])('the log "%s" names its cure', (log, cure) => {
  expect(cureFor(log).split('\n')[0]).toMatch(cure);
});
