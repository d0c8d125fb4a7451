import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { patchdesk, REPOSITORY, scratch, startPatchdesk } from '../../support/cli.ts';
import { BASE_IMAGE, hasDocker } from '../../support/docker.ts';

function taskFolder({ call = '1', top = '' } = {}) {
  const toml = `title = "A"\nrequest = "B"\neditable = ["a.py"]\n${top}\n[limits]\nseconds = 100\n
[[checks]]\nid = "one"\ncall = "${call}"\nreturns = "1"\n`;
  return join(scratch({ 'task/task.toml': toml, 'task/start/a.py': '' }), 'task');
}

const NO_ENGINE = { DOCKER_HOST: `unix://${join(scratch(), 'absent.sock')}`, PATCHDESK_IMAGE: '' };

describe('auto', () => {
  test('takes wasm without an engine, and says so on standard error', async () => {
    const ended = await patchdesk(['check', taskFolder(), '--json'], { env: NO_ENGINE });
    expect(ended.stderr).toMatch(/^Sandbox: wasm, as no Docker engine answers at .*absent\.sock\.\n$/);
    expect(ended.json().outcome).toBe('passed');
  });

  test("says that wasm lacks the packages of a task's image", async () => {
    const ended = await patchdesk(['check', taskFolder({ top: 'image = "mine:1"' })], { env: NO_ENGINE });
    expect(ended.stderr).toContain('not the packages of mine:1');
  });

  test.runIf(hasDocker)("takes Docker for a task's own image, even where the default image is missing", async () => {
    const task = taskFolder({ top: `image = "${BASE_IMAGE}"`, call: "int(__import__('sys').platform == 'linux')" });
    const ended = await patchdesk(['check', task, '--image', 'patchdesk-absent:0']);
    expect([ended.code, ended.stderr]).toEqual([0, `Sandbox: docker, with the image ${BASE_IMAGE}.\n`]);
  });

  test.runIf(hasDocker)('pulls nothing', async () => {
    const ended = await patchdesk(['check', taskFolder()], { env: { PATCHDESK_IMAGE: 'patchdesk-absent:0' } });
    expect(ended.stderr).toMatch(/^Sandbox: wasm, as Docker does not have the image patchdesk-absent:0\./);
    expect(ended.code).toBe(0);
  });
});

test('a sandbox that is named is never replaced', async () => {
  const ended = await patchdesk(['check', taskFolder(), '--sandbox', 'docker', '--json'], { env: NO_ENGINE });
  expect([ended.code, ended.json().outcome]).toEqual([3, 'error']);
});

test.each([
  [['--sandbox', 'podman'], 'auto, wasm, docker, nebius, queue'],
  [['--jobs', '0'], 'whole number from 1'],
  [['--queue', 'redis://127.0.0.1:1'], '--queue needs --sandbox queue'],
])('%j is refused', async (flags, message) => {
  const ended = await patchdesk(['check', taskFolder(), ...flags], { env: NO_ENGINE });
  expect([ended.code, ended.stderr]).toEqual([2, expect.stringContaining(message)]);
});

test('wasm works from an awkward path, with linked packages and no cache folder', () => {
  const home = join(scratch(), 'Mes outils, é (1)');
  mkdirSync(home);
  for (const part of ['package.json', 'dist', 'python']) {
    cpSync(join(REPOSITORY, 'runner', part), join(home, part), { recursive: true });
  }
  symlinkSync(join(REPOSITORY, 'node_modules'), join(home, 'node_modules'), 'junction');
  const args = [join(home, 'dist/cli.js'), 'check', taskFolder(), '--sandbox', 'wasm', '--json'];
  const env = { ...process.env, XDG_CACHE_HOME: join(home, 'package.json', 'cache') };
  const stdout = execFileSync(process.execPath, args, { env, cwd: scratch(), encoding: 'utf8', stdio: 'pipe' });
  expect(JSON.parse(stdout).outcome).toBe('passed');
});

describe.runIf(process.platform === 'linux')('a busy wasm worker ends with its runner', () => {
  function read(path: string) {
    try {
      return readFileSync(path, 'utf8');
    } catch {
      // The process has ended.
      return '';
    }
  }
  const statOf = (pid: string) => read(`/proc/${pid}/stat`).split(') ')[1]?.split(' ') ?? [];
  const isRunning = (pid: string) => !['Z', undefined].includes(statOf(pid)[0]);
  const PATIENTLY = { timeout: 120_000, interval: 200 };

  test.each([
    ['SIGKILL', null],
    ['SIGINT', 3],
  ] as const)('on %s', async (signal, code) => {
    const task = taskFolder({ call: 'sum(range(10 ** 12))' });
    const { child, ended } = startPatchdesk(['check', task, '--sandbox', 'wasm', '--jobs', '1']);
    const isBusyWorker = (pid: string) => statOf(pid)[1] === `${child.pid}` && Number(statOf(pid)[11]) > 100;
    const worker = await vi.waitUntil(
      () =>
        readdirSync('/proc')
          .filter((name) => /^\d+$/.test(name))
          .find(isBusyWorker),
      PATIENTLY,
    );
    expect(
      read(`/proc/${worker}/environ`)
        .split('\0')
        .filter((entry) => !/^(NODE_CHANNEL|$)/.test(entry)),
    ).toEqual([]);
    child.kill(signal);
    expect((await ended).code).toBe(code);
    await vi.waitUntil(() => !isRunning(worker), PATIENTLY);
  });
});
