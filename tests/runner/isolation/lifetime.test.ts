import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { REPOSITORY, scratch, startPatchdesk } from '../../support/cli.ts';
import { oneCheckTask } from '../../support/sandboxes.ts';

test('wasm works from an awkward path, with linked packages and no cache folder', () => {
  const home = join(scratch(), 'Mes outils, é (1)');
  mkdirSync(home);
  for (const part of ['package.json', 'dist', 'python']) {
    cpSync(join(REPOSITORY, 'runner', part), join(home, part), { recursive: true });
  }
  symlinkSync(join(REPOSITORY, 'node_modules'), join(home, 'node_modules'), 'junction');
  const args = [join(home, 'dist/cli.js'), 'check', oneCheckTask(), '--sandbox', 'wasm', '--json'];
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
    const task = oneCheckTask({ call: 'sum(range(10 ** 12))' });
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
