import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { proposeEnvironment } from '../../runner/src/environments/propose.ts';
import { connect, whyNoDocker } from '../../runner/src/sandbox/docker/engine.ts';
import { markImageUsed, PARENT_BYTES_LABEL, trimImages } from '../../runner/src/sandbox/docker/suite/store.ts';
import { openSandbox } from '../../runner/src/sandbox/open.ts';
import { runIn, treeOf } from '../support/environments.ts';
import { hasSuites, SUITE_IMAGE } from '../support/suites.ts';

const PYTHON = 'python:3.12-slim';
const FLIT = '[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n';
const named = (name: string, version = '1.0') =>
  `[project]\nname = "${name}"\nversion = "${version}"\ndescription = ""\n`;
const VERSIONS = `python -c 'import sys; from importlib.metadata import version; print(*map(version, sys.argv[1:]))'`;

const workspace = (more: object, range: string) => ({
  'package.json': JSON.stringify({ name: 'shop', private: true, dependencies: { fee: range, ms: '2.1.2' }, ...more }),
  'packages/fee/package.json': '{"name":"fee","version":"1.0.0"}',
  'packages/fee/index.js': 'module.exports = "old"',
});
const SHOW = { workspaces: ['packages/*'], scripts: { show: `node -p "require('fee') + require('ms')('1s')"` } };
const NEW_FEE = { 'packages/fee/index.js': 'module.exports = "new"' };

const CASES = [
  {
    tool: 'uv',
    files: {
      'pyproject.toml': `${named('shop')}dependencies = ["six"]\n[tool.uv]\nworkspace.members = ["libs/*"]\nsources.six.workspace = true`,
      // The index has a package of this name.
      'libs/six/pyproject.toml': named('six', '0.1') + FLIT,
      'libs/six/six.py': 'print("old")',
    },
    change: { 'libs/six/six.py': 'print("new")', 'libs/six/pyproject.toml': named('six', '0.2') + FLIT },
    command: `uv run --quiet python -c 'import six'; ${VERSIONS} six`,
    log: 'new\n0.2\n',
  },
  {
    tool: 'Poetry',
    files: {
      'pyproject.toml': `[tool.poetry]
name = "shop"
version = "1.0"
dependencies = { python = "^3.9", pywin32 = { version = "*", platform = "win32" } }
group.test = { optional = true, dependencies.six = "~1.15" }`,
      'shop.py': 'print("old")',
    },
    change: { 'shop.py': 'print("new")' },
    command: `cd /tmp; python -c 'import shop'; ${VERSIONS} six`,
    log: 'new\n1.15.0\n',
  },
  {
    tool: 'PDM',
    files: {
      'pyproject.toml': `${named('shop')}requires-python = ">=3.10"\ndependencies = ["six"]\n[tool.pdm]\ndistribution = false`,
      'pdm.lock':
        '[metadata]\ngroups = ["default"]\nstrategy = ["inherit_metadata"]\nlock_version = "4.5.0"\ncontent_hash = "sha256:0"\n' +
        '[[metadata.targets]]\nrequires_python = ">=3.10"\n[[package]]\nname = "six"\nversion = "1.14.0"\ngroups = ["default"]\n',
      'shop.py': '',
    },
    change: {},
    command: `${VERSIONS} six`,
    log: '1.14.0\n',
  },
  {
    tool: 'pnpm',
    files: { ...workspace({ scripts: SHOW.scripts }, 'workspace:*'), 'pnpm-workspace.yaml': 'packages: [packages/*]' },
    change: NEW_FEE,
    command: 'pnpm --silent run show',
    log: 'new1000\n',
  },
  {
    tool: 'Yarn 1',
    files: workspace({ ...SHOW, packageManager: 'yarn@1.22.22' }, '1.0.0'),
    change: NEW_FEE,
    // It warns that there is no network.
    command: 'yarn --silent run show 2>/dev/null',
    log: 'new1000\n',
  },
  {
    tool: 'Yarn 4',
    files: workspace({ ...SHOW, packageManager: 'yarn@4.5.3' }, 'workspace:*'),
    change: NEW_FEE,
    command: 'yarn run show',
    log: 'new1000\n',
  },
];

test.for(CASES)(
  "$tool installs a project, and a copy loads its own tree's code",
  { timeout: 600_000 },
  async (each, { skip }) => {
    const start = treeOf(each.files);
    const spec = (await proposeEnvironment(start, 'package.json' in each.files ? 'node' : 'python')) ?? {};
    const absence = await whyNoDocker(spec.base ?? PYTHON);
    if (absence) skip(absence);
    const sandbox = await openSandbox({ sandbox: 'docker', image: PYTHON });
    onTestFinished(() => sandbox.close());
    const tree = treeOf({ ...each.files, ...each.change });
    expect((await runIn(sandbox, { spec, start }, each.command, { tree })).log).toBe(each.log);
  },
);

test.runIf(hasSuites)('images beyond the limit go, the longest unused first', async () => {
  const docker = await connect();
  const repo = `patchdesk-test-${randomUUID()}`;
  const container = await docker.createContainer({ Image: SUITE_IMAGE, Cmd: ['true'] });
  const tags = async () =>
    (await docker.listImages({ filters: { reference: [repo] } })).flatMap(({ RepoTags }) => RepoTags ?? []).sort();
  onTestFinished(async () => {
    await container.remove();
    for (const name of await tags()) await docker.getImage(name).remove();
  });
  const { Size } = await docker.getImage(SUITE_IMAGE).inspect();
  for (const tag of 'abc') await container.commit({ repo, tag, changes: `LABEL ${PARENT_BYTES_LABEL}=${Size - 100}` });
  await sleep(10);
  await markImageUsed(docker, 'a', repo);
  await trimImages(docker, 0, repo);
  expect(await tags()).toHaveLength(3);
  await trimImages(docker, 250, repo, Date.now() + 86_400_000);
  expect(await tags()).toEqual([`${repo}:a`, `${repo}:c`]);
});
