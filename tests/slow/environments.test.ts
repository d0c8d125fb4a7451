import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Redis } from 'ioredis';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import type { EnvironmentRequest } from '../../runner/src/environments/environment.ts';
import { proposeSuite } from '../../runner/src/runners/registry.ts';
import { connect } from '../../runner/src/sandbox/docker/engine.ts';
import { openSandbox } from '../../runner/src/sandbox/open.ts';
import type { Sandbox } from '../../runner/src/sandbox/sandbox.ts';
import { events } from '../../runner/src/system/events.ts';
import { scratch } from '../support/cli.ts';
import { runIn, treeOf, uniqueSleep } from '../support/environments.ts';
import { hasRedis, kill, startRedis, startWorker, until } from '../support/queue.ts';
import { hasSuites, SUITE_IMAGE } from '../support/suites.ts';

const plain = { spec: { image: SUITE_IMAGE }, start: treeOf({ 'a.py': 'A = 1\n', 'b.txt': 'b' }) };

afterEach(() => void vi.unstubAllEnvs());

describe.runIf(hasSuites)('images of projects', () => {
  let sandbox: Sandbox;
  const prepare = (request: EnvironmentRequest) => sandbox.environments?.prepare(request);
  beforeAll(async () => {
    sandbox = await openSandbox({ sandbox: 'docker', image: SUITE_IMAGE, jobs: 2 });
  });
  afterAll(() => sandbox.close());

  test('commits and runners share one install, until the dependencies change', async () => {
    const spec = { install: [`cat a*y >/built; echo changed >requirements.txt # ${randomUUID()}`] };
    const commit = (code: string, needs = 'one') => ({
      spec,
      start: treeOf({ 'a.py': code, 'requirements.txt': needs }),
    });
    let installs = 0;
    const count = (text: string) => {
      if (text.startsWith('Installing')) installs += 1;
    };
    events.on('notice', count);
    const other = await openSandbox({ sandbox: 'docker', image: SUITE_IMAGE });
    onTestFinished(() => other.close().then(() => void events.off('notice', count)));

    const [first] = await Promise.all([prepare(commit('A = 1\n')), other.environments?.prepare(commit('A = 1\n'))]);
    expect((await prepare(commit('A = 2\n')))?.imageDigest).toBe(first?.imageDigest);
    expect(installs).toBe(1);
    const command =
      "cat /built requirements.txt; python -c 'import a; print(a.A)'; git show HEAD:a.py; git rev-list --all --count";
    expect((await runIn(sandbox, commit('A = 2\n'), command)).log).toBe('A = 1\none2\nA = 2\n1\n');
    expect((await prepare(commit('A = 2\n', 'two')))?.imageDigest).not.toBe(first?.imageDigest);
    expect(installs).toBe(2);
  });

  test("an install gets the registry's password, which neither the image nor a log keeps", async () => {
    const password = `canary-${randomUUID()}`;
    vi.stubEnv('PIP_INDEX_URL', `https://user:${password}@registry.invalid/simple`);
    const npmrc = `//registry.invalid/:_authToken=${password}\n//registry.npmjs.org/:_authToken=publishing\n`;
    vi.stubEnv('NPM_CONFIG_USERCONFIG', `${scratch({ '.npmrc': npmrc })}/.npmrc`);
    const show = 'echo "$PIP_INDEX_URL"; cat "$npm_config_userconfig"';

    const request = {
      ...plain,
      spec: { install: [`(${show}) | grep -c -e canary -e publishing >/count # ${randomUUID()}`] },
    };
    const search = `cat /count; env | grep canary; grep -rls ${password} /patchdesk* /home /etc /tmp /testbed`;
    expect((await runIn(sandbox, request, search)).log).toBe('2\n');
    const image = (await connect()).getImage((await prepare(request))?.imageDigest as string);
    expect(JSON.stringify([await image.inspect(), await image.history()])).not.toContain(password);

    const failure = await prepare({ ...plain, spec: { install: [`${show}; exit 9`] } })?.catch((error) => error);
    expect(failure.reason).toBe('install-failed');
    expect(failure.message).toMatch(/status 9.*@registry.invalid.*\[environment\]/s);
    expect(failure.message).not.toContain(password);
  });

  test('a base that cannot be pulled says how to name another', async () => {
    const registry = createServer((_, response) => response.writeHead(404).end()).listen(0, '127.0.0.1');
    onTestFinished(() => void registry.close());
    await once(registry, 'listening');
    const base = `127.0.0.1:${(registry.address() as AddressInfo).port}/absent:1`;
    await expect(prepare({ ...plain, spec: { base } })).rejects.toThrow(/could not pull it.*--base-image NAME/s);
  });

  test('a project that takes its version from git installs as proposed', async () => {
    const pyproject = `
      build-system = { requires = ["setuptools", "setuptools-scm"], build-backend = "setuptools.build_meta" }
      project = { name = "shop", dynamic = ["version"], optional-dependencies.test = ["six"] }
      tool.setuptools_scm.version_file = "src/shop/_version.py"`;
    const files = {
      'pyproject.toml': pyproject,
      'src/shop/__init__.py': 'PRICE = 1\n',
      'test_shop.py': 'import six, shop._version\ndef test_price(): assert shop.PRICE == 2\n',
    };
    const { environment: spec, command = '' } = await proposeSuite(treeOf(files));
    const tree = treeOf({ ...files, 'src/shop/__init__.py': 'PRICE = 2\n' });
    expect((await runIn(sandbox, { spec, start: treeOf(files) }, command)).log).toContain('1 failed');
    expect((await runIn(sandbox, { spec, start: treeOf(files) }, command, { tree })).log).toContain('1 passed');

    const bytecode = 'ls __pycache__/test_shop.*pytest* && echo warm';
    expect((await runIn(sandbox, { spec, start: treeOf(files) }, bytecode)).log).toContain('warm');
    const edited = treeOf({ ...files, 'test_shop.py': files['test_shop.py'].replace('== 2', '== 1') });
    expect((await runIn(sandbox, { spec, start: treeOf(files) }, command, { tree: edited })).log).toContain('1 passed');
  });

  test('an image that holds the project keeps what it built, and loses its other files and history', async () => {
    const fill = `mkdir /testbed && cd /testbed && echo 'A = 9' >a.py && touch later.py && git init -q && git add . &&
      git -c user.name=a -c user.email=a@example.invalid commit -qm Later && touch built.so &&
      python -m compileall -q --invalidation-mode unchecked-hash .`;
    const container = await (await connect()).createContainer({
      Image: SUITE_IMAGE,
      Cmd: ['sh', '-c', fill],
      HostConfig: { NetworkMode: 'none' },
    });
    onTestFinished(() => container.remove());
    await container.start();
    expect((await container.wait()).StatusCode).toBe(0);
    const request = { ...plain, spec: { image: (await container.commit()).Id } };
    const { log } = await runIn(
      sandbox,
      request,
      "echo *.*; git log --all --format=%s; python -c 'import a; print(a.A)'",
    );
    expect(log).toBe('a.py b.txt built.so\nStart\n1\n');
  });

  test.each([
    ['memory', 'python -c "a = [bytes([1]) * 2**27 for _ in range(40)]"'],
    ['output', 'yes >"$PATCHDESK_CHANNEL"'],
    ['output', 'truncate -s 3G one two; sleep 100'],
  ])('the %s limit ends %s', async (limit, command) => {
    expect((await runIn(sandbox, plain, command)).end).toEqual({ kind: 'limit', limit });
  });

  test('a container that is killed is a fault of the sandbox', async () => {
    const docker = await connect();
    const onChannel = (id: Uint8Array) => void docker.getContainer(`${Buffer.from(id)}`.trim()).kill();
    const command = `grep -om1 'containers/[0-9a-f]*' /proc/self/mountinfo | cut -d/ -f2 >"$PATCHDESK_CHANNEL"; sleep 100`;
    expect((await runIn(sandbox, plain, command, { onChannel })).end).toMatchObject({ fault: 'sandbox-lost' });
  });
});

describe.runIf(hasSuites && hasRedis)('suites over the queue', () => {
  test('run only on workers with Docker, and send each file once', async () => {
    const server = await startRedis();
    const workers = [await startWorker(server.url)];
    const sandbox = await openSandbox({ sandbox: 'queue', queue: server.url });
    const redis = new Redis(server.url);
    onTestFinished(async () => {
      redis.disconnect();
      await sandbox.close();
      await Promise.all(workers.map(({ child }) => kill(child)));
      await server.stop();
    });
    await expect(sandbox.environments?.prepare(plain)).rejects.toThrow('patchdesk worker --sandbox docker');

    workers.push(await startWorker(server.url, ['--sandbox', 'docker']));
    expect(await sandbox.environments?.prepare(plain)).toMatchObject({ sandbox: 'queue', image: SUITE_IMAGE });
    const tree = treeOf({ 'a.py': 'A = 2\n', 'b.txt': 'b' });
    const read = vi.spyOn(tree, 'read');
    const command = 'cat a.py b.txt; cat put >"$PATCHDESK_CHANNEL"; echo $WORD >report; exit 4';
    const options = { tree, put: { put: 'é' }, env: { WORD: 'word' }, collect: ['report'] };
    const expected = { end: { kind: 'exited', code: 4 }, log: 'A = 2\nb', channel: 'é', files: { report: 'word\n' } };
    expect(await runIn(sandbox, plain, command, options)).toMatchObject(expected);
    expect(await runIn(sandbox, plain, command, options)).toMatchObject(expected);
    expect(read.mock.calls.flat(2).map(({ path }) => path)).toEqual(['a.py']);

    await redis.set(`patchdesk:blobs:${tree.entries[0]?.id}`, 'A = 3\n');
    expect(await runIn(sandbox, plain, command, options)).toMatchObject(expected);

    const { command: sleep, isRunning } = uniqueSleep();
    const stop = new AbortController();
    const stopped = runIn(sandbox, plain, sleep, { signal: stop.signal, seconds: 600 });
    await until(isRunning, 'the command');
    stop.abort();
    expect((await stopped).end).toMatchObject({ fault: 'interrupted' });
    await until(() => !isRunning(), 'the worker to stop the command');
  });
});
