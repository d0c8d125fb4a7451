import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { connect } from '../../../runner/src/sandbox/docker/engine.ts';
import { openSandbox } from '../../../runner/src/sandbox/open.ts';
import { callsOf, type Sandbox } from '../../../runner/src/sandbox/sandbox.ts';
import { patchdesk, REPOSITORY, scratch } from '../../support/cli.ts';
import { NO_ENGINE } from '../../support/docker.ts';
import { type Run, runIn, treeOf, uniqueSleep } from '../../support/environments.ts';
import { kill, until } from '../../support/queue.ts';
import { repositoryOf } from '../../support/repository.ts';
import { HOST_ENV, hasSuites, SUITE_IMAGE } from '../../support/suites.ts';

const FILES = {
  'src/shop/__init__.py': 'PRICE = 1\n',
  'old/module.py': '',
  'file-then-folder': '',
  'folder-then-link/name': '',
  'link-then-folder': { link: 'kept' },
  'kept/name': 'kept',
};
const request = { spec: { image: SUITE_IMAGE }, start: treeOf(FILES) };
const LIST = "find . -name .git -prune -o -name __pycache__ -prune -o -printf '%y %P\\n' | LC_ALL=C sort";

afterEach(() => void vi.unstubAllEnvs());

describe.runIf(hasSuites).each(['host', 'docker'] as const)('a copy on %s', (name) => {
  let sandbox: Sandbox;
  const run = (command: string, options?: Run) => {
    vi.stubEnv('PATH', HOST_ENV.PATH);
    return runIn(sandbox, request, command, options);
  };
  beforeAll(async () => {
    sandbox = await openSandbox({ sandbox: name, jobs: 1 });
  });
  afterAll(() => sandbox.close());

  test('holds exactly the tree, and runs its code', async () => {
    const tree = treeOf({
      'src/shop/__init__.py': 'PRICE = 2\n',
      'file-then-folder/name': '',
      'folder-then-link': { link: 'kept' },
      'link-then-folder/name': 'new',
      'kept/name': 'kept',
      "-it's $(é) *.py": '',
      tool: { program: '#!/bin/sh\necho ran' },
    });
    const { log, end } = await run(`${LIST}; ./tool; cat kept/name; python -c 'import shop; print(shop.PRICE)'`, {
      tree,
    });
    expect(end).toEqual({ kind: 'exited', code: 0 });
    expect(log.split('\n')).toEqual([
      ...['d ', 'd file-then-folder', 'd kept', 'd link-then-folder', 'd src', 'd src/shop'],
      ...["f -it's $(é) *.py", 'f file-then-folder/name', 'f kept/name', 'f link-then-folder/name'],
      ...['f src/shop/__init__.py', 'f tool', 'l folder-then-link', 'ran', 'kept2', ''],
    ]);
  });

  test('is writable and fresh, with a repository of one commit', async () => {
    const write = 'echo more >>kept/name && touch new && rm "$(mktemp)" && test -w "$HOME"';
    expect((await run(`${write} && git rev-list --all --count`)).log).toBe('1\n');
    expect((await run('cat kept/name; git status --porcelain --untracked-files=no; test -e new')).log).toBe('kept');
  });

  test('keeps the channel apart from the log, for several writers', async () => {
    const writers = 'for n in 1 2 3; do echo $n >>"$PATCHDESK_CHANNEL" & done; wait';
    const last = 'head -c 300000 /dev/zero | tr "\\0" x >>"$PATCHDESK_CHANNEL"';
    const result = await run(`echo "$WORD"; echo err >&2; ${writers}; ${last}; exit 7`, { env: { WORD: 'out' } });
    expect(result.end).toEqual({ kind: 'exited', code: 7 });
    expect(result.log.split('\n').sort()).toEqual(['', 'err', 'out']);
    expect(result.channel.split('\n').sort()).toEqual(['1', '2', '3', 'x'.repeat(300_000)]);
  });

  test('follows no link out of the copy, and takes no tracked bytecode', async () => {
    const outside = scratch({ secret: 'secret' });
    const tree = treeOf({
      ...FILES,
      absolute: { link: outside },
      here: { link: '.' },
      above: { link: 'here/..' },
      'kept/__pycache__/name.cpython-312.pyc': '',
    });
    const command = `test ! -L absolute -a ! -L above -a -L here -a ! -e kept/__pycache__ && ln -s ${outside} made && ln -s kept/name alias && mkfifo pipe`;
    const collect = [
      'kept/name',
      'link-then-folder/name',
      'made/secret',
      'alias',
      'pipe',
      'kept',
      'absent',
      'kept/name/x',
    ];
    const { end, files } = await run(command, { tree, put: { 'link-then-folder/name': 'put' }, collect });
    expect(end).toEqual({ kind: 'exited', code: 0 });
    expect(files).toEqual({ 'kept/name': 'kept', 'link-then-folder/name': 'put' });
  });

  test('refuses a path that leaves the copy', async () => {
    for (const path of ['../up', '/top', '.GIT/config', 'link-then-folder/below']) {
      await expect(run('true', { tree: treeOf({ ...FILES, [path]: '' }) })).rejects.toThrow(`"${path}" cannot stand`);
    }
    await expect(run('true', { put: { '../up': '' } })).rejects.toThrow("outside the project's copy");
  });

  test('ends at its time limit, and still gives its files', async () => {
    const sleep = uniqueSleep();
    const { end, files } = await run(`echo half >report; ${sleep.command}`, { seconds: 2, collect: ['report'] });
    expect({ end, files }).toEqual({ end: { kind: 'limit', limit: 'time' }, files: { report: 'half\n' } });
    await until(() => !sleep.isRunning(), 'the command to end');
  });

  test('streams the channel, and ends all that it started when stopped', async () => {
    const [sleep, stop] = [uniqueSleep(), new AbortController()];
    const onChannel = () => void until(sleep.isRunning, 'the child').then(() => stop.abort());
    const { end } = await run(`${sleep.command} & echo >"$PATCHDESK_CHANNEL"; wait`, {
      signal: stop.signal,
      onChannel,
    });
    expect(end).toMatchObject({ kind: 'fault', fault: 'interrupted' });
    await until(() => !sleep.isRunning(), 'the child to end');
  });

  test('gets no key', async () => {
    vi.stubEnv('OPENAI_API_KEY', 'canary-key');
    vi.stubEnv('PATCHDESK_QUEUE', 'redis://:canary-password@127.0.0.1');
    const { log } = await run('env', { env: { CONTROL: 'canary-control' } });
    expect(log.match(/canary-\w+/g)).toEqual(['canary-control']);
  });

  test('leaves nothing when the runner is killed', async () => {
    const sleep = uniqueSleep();
    const command = `{ pwd; cat /proc/self/mountinfo; } >"$PATCHDESK_CHANNEL"; ${sleep.command}`;
    const program = `
      import { openSandbox } from './runner/src/sandbox/open.ts';
      import { runIn, treeOf } from './tests/support/environments.ts';
      const request = { spec: ${JSON.stringify(request.spec)}, start: treeOf(${JSON.stringify(FILES)}) };
      const onChannel = (bytes) => process.stdout.write(bytes);
      await runIn(await openSandbox({ sandbox: '${name}' }), request, ${JSON.stringify(command)}, { onChannel });`;
    const runner = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', program], {
      cwd: REPOSITORY,
    });
    let said = '';
    runner.stdout.on('data', (text) => {
      said += text;
    });
    await until(() => sleep.isRunning() && said.includes(' /proc '), 'the command');
    const id = /containers\/([0-9a-f]{64})/.exec(said)?.[1];
    const isThere = async () =>
      name === 'host'
        ? existsSync(dirname(said.split('\n')[0] as string))
        : (await (await connect()).listContainers({ all: true })).some(({ Id }) => Id === id);
    expect(await isThere()).toBe(true);
    await kill(runner);
    await until(async () => !sleep.isRunning() && !(await isThere()), 'the copy to go');
  });

  test.runIf(name === 'docker')('has only its own loopback, no privilege, and warm bytecode', async () => {
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const probe = `
import os, socket, glob
own = socket.create_server((socket.gethostbyname(socket.gethostname()), 0))
for port in own.getsockname()[1], ${(server.address() as { port: number }).port}:
    print(socket.socket().connect_ex(('127.0.0.1', port)) == 0)
print(os.getuid(), os.access(os.environ['PATCHDESK_CHANNEL'], os.R_OK), len(glob.glob('src/shop/__pycache__/*')))`;
    const { log } = await run('python probe.py; grep CapBnd /proc/self/status', { put: { 'probe.py': probe } });
    server.close();
    expect(log).toBe('True\nFalse\n65534 False 1\nCapBnd:\t0000000000000000\n');
  });

  test.runIf(name === 'host')(
    "borrows what was installed in the checkout, and finds a workspace's code in the copy",
    async () => {
      const { folder, write } = repositoryOf({ '.gitignore': 'node_modules\n_version.py\n.env\n' });
      write({ 'node_modules/left/index.js': 'left', 'kept/_version.py': 'V', 'kept/name': 'theirs', '.env': 'KEY=1' });
      symlinkSync('../kept', join(folder, 'node_modules/own'));
      const command = 'cat node_modules/left/index.js kept/_version.py node_modules/own/name; ls -A | grep env';
      expect((await runIn(sandbox, { ...request, checkout: folder }, command)).log).toBe('leftVkept');
    },
  );
});

test('host refuses checks of calls, and a campaign refuses host', async () => {
  const host = await openSandbox({ sandbox: 'host' });
  expect(() => callsOf(host)).toThrow('--sandbox wasm');
  const { code, stderr } = await patchdesk(['run', 'task', '--sandbox', 'host']);
  expect(code).toBe(2);
  expect(stderr).toContain('Allowed choices are auto, wasm, docker, nebius, queue.');
});

test('auto with no engine names host as the way out, and does not take it', async () => {
  vi.stubEnv('DOCKER_HOST', NO_ENGINE.DOCKER_HOST);
  const sandbox = await openSandbox({});
  const refusal = await sandbox.environments?.prepare(request).catch((error) => error);
  expect(refusal).toMatchObject({ reason: 'engine-down', message: expect.stringContaining('--sandbox host') });
  expect(refusal.message).not.toContain('wasm');
  await sandbox.close();
});
