import { randomUUID } from 'node:crypto';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { openSandbox } from '../../../runner/src/sandbox/open.ts';
import type { Sandbox } from '../../../runner/src/sandbox/sandbox.ts';
import { scratch } from '../../support/cli.ts';
import { runIn, treeOf } from '../../support/environments.ts';
import { repositoryOf } from '../../support/repository.ts';
import { HOST_ENV, hasSuites, SUITE_IMAGE } from '../../support/suites.ts';

const manifest = (version: string, script: string) =>
  `[project]\nname = "shop"\nversion = "${version}"\nscripts = { ${script} = "shop:main" }\n[tool.setuptools]\npy-modules = ["shop"]\n`;
const SHOP = { 'pyproject.toml': manifest('1.0', 'old'), 'shop.py': 'def main(): print("ran")\n' };
const SHOW = `python -c 'from importlib.metadata import distribution as of; print(of("shop").version, *of("shop").entry_points.names)'`;

afterEach(() => void vi.unstubAllEnvs());

describe.runIf(hasSuites)('on Docker', () => {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await openSandbox({ sandbox: 'docker', image: SUITE_IMAGE });
  });
  afterAll(() => sandbox.close());

  test("one install serves each commit, with that commit's version and programs", async () => {
    const spec = { install: ['python -m pip install .'] };
    const [first, second] = [SHOP, { ...SHOP, 'pyproject.toml': manifest('1.1', 'new') }].map(treeOf);
    const requests = [first, second].map((start = treeOf({})) => ({ spec, start }));
    const command = `${SHOW}; old 2>/dev/null || echo gone`;
    const digests = new Set();
    for (const request of requests) {
      digests.add((await sandbox.environments?.prepare(request))?.imageDigest);
      expect((await runIn(sandbox, request, command, { tree: first })).log).toBe('1.0 old\nran\n');
      expect((await runIn(sandbox, request, command, { tree: second })).log).toBe('1.1 new\ngone\n');
    }
    expect(digests.size).toBe(1);
  }, 240_000);

  test('what a step built is built again, and a tree that does not build runs nothing', async () => {
    const spec = { install: [`pip --version >/dev/null && mkdir out && cp src/* out # ${randomUUID()}`] };
    const request = { spec, start: treeOf({ 'src/a': '1', 'src/b': '2' }) };
    expect((await runIn(sandbox, request, 'cat out/*')).log).toBe('12');
    expect((await runIn(sandbox, request, 'cat out/*', { tree: treeOf({ 'src/a': '3' }) })).log).toBe('3');
    const { log, end } = await runIn(sandbox, request, 'echo tested', { tree: treeOf({ a: '' }) });
    expect(end).toEqual({ kind: 'exited', code: 1 });
    expect(log).toMatch(/does not build, so no test was run.\n$/);
  });
});

describe.runIf(hasSuites)('on the host', () => {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await openSandbox({ sandbox: 'host' });
  });
  afterAll(() => sandbox.close());

  test("the installed metadata gives way to the tree's", async () => {
    const installed = scratch({
      'shop-1.0.dist-info/METADATA': 'Name: shop\nVersion: 1.0\n',
      'shop-1.0.dist-info/entry_points.txt': '[console_scripts]\nold = shop:main\n',
    });
    vi.stubEnv('PATH', HOST_ENV.PATH);
    vi.stubEnv('PYTHONPATH', installed);
    const tree = treeOf({ ...SHOP, 'pyproject.toml': manifest('1.1', 'new') });
    const { log } = await runIn(sandbox, { spec: {}, start: treeOf(SHOP) }, `${SHOW}; new`, { tree });
    expect(log).toBe('1.1 new\nran\n');
  });

  test("an extension is built in the copy, and a missing tool is not the tree's fault", async () => {
    vi.stubEnv('PATH', HOST_ENV.PATH);
    const { folder, write } = repositoryOf({ '.gitignore': '*.so\n' });
    write({ 'fast.so': 'stale' });
    const run = (setup: string) => {
      const start = treeOf({ 'setup.py': `# ext_modules\n${setup}`, 'fast.c': 'fresh' });
      return runIn(sandbox, { spec: {}, start, checkout: folder }, 'cat fast.so');
    };
    expect((await run('import shutil; shutil.copy("fast.c", "fast.so")')).log).toBe('fresh');
    expect((await run('')).log).not.toContain('stale');
    const detail = expect.stringContaining("No module named 'absent_tool'");
    expect((await run('import absent_tool')).end).toEqual({ kind: 'fault', fault: 'harness', detail });
  });

  test("packages behind a link are borrowed, and a workspace's own is built in the copy", async () => {
    const { folder } = repositoryOf({ '.gitignore': 'node_modules/\n', 'own/source': 'theirs' });
    const packages = scratch({ 'left/index.js': 'left' });
    symlinkSync(join(folder, 'own'), join(packages, 'own'));
    symlinkSync(packages, join(folder, 'node_modules'));
    const start = treeOf({ 'package.json': '{"scripts":{"prepare":"cp own/source own/built"}}', 'own/source': 'ours' });
    const command = 'cat node_modules/left/index.js node_modules/own/built';
    expect((await runIn(sandbox, { spec: {}, start, checkout: folder }, command)).log).toMatch(/leftours$/);
  });

  const headers = join(process.execPath, '../..');
  test.runIf(existsSync(join(headers, 'include/node/node_api.h')))('an addon is compiled from the copy', async () => {
    // Without this, node-gyp would download them.
    vi.stubEnv('npm_config_nodedir', headers);
    const start = treeOf({
      'package.json': '{}',
      'binding.gyp': '{"targets":[{"target_name":"fee","sources":["fee.c"]}]}',
      'fee.c':
        '#include <node_api.h>\nNAPI_MODULE_INIT() { napi_value fee; napi_create_int32(env, 7, &fee); return fee; }',
    });
    const command = `node -p '"fee " + require("./build/Release/fee.node")'`;
    const { log } = await runIn(sandbox, { spec: {}, start, variables: ['npm_config_nodedir'] }, command);
    expect(log).toMatch(/fee 7\n$/);
  });

  test('only the variables that tools need, and those named, are passed', async () => {
    for (const name of ['GH_PAT', 'PGPASSWORD', 'JAVA_HOME', 'SHOP_MODE']) vi.stubEnv(name, 'canary');
    const { log } = await runIn(sandbox, { spec: {}, start: treeOf({}), variables: ['SHOP_MODE'] }, 'env | sort');
    expect(log.match(/\w+(?==canary)/g)).toEqual(['JAVA_HOME', 'SHOP_MODE']);
  });
});
