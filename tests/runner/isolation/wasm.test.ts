import { type ChildProcess, execFileSync } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { readlinkSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { Conversation } from '../../../runner/src/sandbox/conversation.ts';
import { callsOf, type Job, type Sandbox } from '../../../runner/src/sandbox/sandbox.ts';
import { openWasm } from '../../../runner/src/sandbox/wasm/open.ts';
import type { Limits } from '../../../shared/formats/task.ts';
import { REPOSITORY, scratch } from '../../support/cli.ts';
import { toJob } from '../../support/jobs.ts';

const children: ChildProcess[] = [];
subscribe('child_process', (message) => children.push((message as { process: ChildProcess }).process));

const sandbox = openWasm({ jobs: 1 });
afterAll(() => sandbox.close());
afterEach(() => vi.restoreAllMocks());

const ENDLESS = "print('begun') or sum(range(10 ** 12))";
const canSuspend = process.platform !== 'win32';

/** Prints what a thread of Node was able to do. */
const TRIES = `
const { isMainThread, Worker } = require('node:worker_threads');
const ways = {
  read: () => require('node:fs').readFileSync(__dirname + '/canary'),
  readInstalled: () => require('node:fs').readdirSync(${JSON.stringify(join(REPOSITORY, 'runner/tasks'))}),
  write: () => require('node:fs').writeFileSync(__dirname + '/mark', ''),
  spawn: () => require('node:child_process').execFileSync(process.execPath, ['--version']),
  eval: () => eval('1'),
};
const succeeds = (name) => { try { ways[name](); return true; } catch { return false; } };
if (isMainThread) new Worker(__filename, { env: {} });
else console.log('[' + Object.keys(ways).filter(succeeds) + ']');
`;

function jobOf(calls: string[], limits: Partial<Limits> = {}, setup = ''): Job {
  return toJob(`import os, sys\n${setup}`, calls, { limits: { seconds: 30, memory_mb: 256, ...limits } });
}

async function endings(job: Job, on: Sandbox = sandbox, signal?: AbortSignal) {
  return (await callsOf(on).execute(job, { signal })).map(({ end }) => end);
}

const returned = (value: string) => ({ kind: 'returned', value });

/** Settles when a check first prints, and so is under way. */
function begun() {
  return new Promise<void>((resolve) => vi.spyOn(Conversation.prototype, 'output').mockImplementation(() => resolve()));
}

test('a worker may read only its own code', async () => {
  await callsOf(sandbox).prepare();
  const flags = children.at(-1)?.spawnargs ?? [];
  expect(flags.join(' ')).toMatch(/--(experimental-)?permission .*--disallow-code-generation-from-strings/);
  const grants = flags.filter((flag) => flag.startsWith('--allow-')).map((flag) => flag.replace(/=.*[\\/]/, '='));
  expect(grants).toEqual([
    '--allow-worker',
    ...['process', 'thread', 'realm'].map((name) => `--allow-fs-read=wasm-${name}.entry.js`),
    '--allow-fs-read=pyodide',
    '--allow-fs-read=package.json',
  ]);
});

test.runIf(process.platform === 'linux')("this version of Node enforces a worker's flags, in a thread", async () => {
  await callsOf(sandbox).prepare();
  const worker = children.at(-1);
  const flags = (worker?.spawnargs ?? []).filter((flag) => flag.startsWith('--'));
  const cwd = readlinkSync(`/proc/${worker?.pid}/cwd`);
  const script = join(realpathSync(scratch({ 'tries.cjs': TRIES, canary: '' })), 'tries.cjs');
  const succeeding = (given: string[]) =>
    execFileSync(process.execPath, [...given, script], { cwd, env: {}, encoding: 'utf8' }).trim();
  expect(succeeding([])).toBe('[read,readInstalled,write,spawn,eval]');
  expect(succeeding([...flags, `--allow-fs-read=${script}`])).toBe('[]');
});

test('memory that no object owns is cleared too', async () => {
  const cell = (address: string) => `ctypes.c_int.from_address(${address})`;
  // An unused part of the C stack, the top of the first memory, and memory that a check grew.
  const places = ['5 << 20', '(30 << 20) - 8', '40 << 20'];
  const read = `[${places.map((place) => `${cell(place)}.value`)}]`;
  const write = `len(bytes(20 << 20)) and [${places.map((place) => `setattr(${cell(place)}, 'value', 7)`)}] and ${read}`;
  expect(await endings(jobOf([write, read], {}, 'import ctypes'))).toEqual([
    returned('[7, 7, 7]'),
    returned('[0, 0, 0]'),
  ]);
});

test('entropy is fresh in every check', async () => {
  const [first, second] = await endings(jobOf(['os.urandom(16)', 'os.urandom(16)']));
  expect(first?.kind).toBe('returned');
  expect(first).not.toEqual(second);
});

test('memory that an earlier job grew does not raise a later limit', async () => {
  const call = "len(b'x' * (100 << 20))";
  expect(await endings(jobOf([call]))).toEqual([returned('104857600')]);
  expect(await endings(jobOf([call], { memory_mb: 32 }))).toEqual([{ kind: 'limit', limit: 'memory' }]);
});

test('a task may ask for more memory than a usual worker has', async () => {
  expect(await endings(jobOf(['len(bytes(1100 << 20)) >> 20'], { memory_mb: 1200 }))).toEqual([returned('1100')]);
});

test.each([
  ['a file that is written', "[open(f'/tmp/{n}', 'wb').write(bytes(1 << 20)) for n in range(20)]"],
  ['a file that is stretched', "open('/tmp/a', 'wb').truncate(1 << 30)"],
  ['a hole in a file', "os.pwrite(os.open('/tmp/a', os.O_CREAT | os.O_RDWR), b'x', 1 << 30)"],
  ['a pipe', '[os.write(end, bytes(1 << 20)) for end in [os.pipe()[1]] * 20]'],
])('%s counts as memory', async (_, call) => {
  expect(await endings(jobOf([call], { memory_mb: 16 }))).toEqual([{ kind: 'limit', limit: 'memory' }]);
});

test('recursion through C works to the depth that Python allows', async () => {
  const setup = 'import functools\nf = functools.cache(lambda n: n and f(n - 1) + 1)';
  expect(await endings(jobOf(['f(900)'], {}, setup))).toEqual([returned('900')]);
});

test('a read of the channel that nothing will answer runs out of time', async () => {
  expect(await endings(jobOf(['os.read(3, 1)', '1']))).toEqual([{ kind: 'limit', limit: 'time' }, returned('1')]);
});

test.each([
  ['threads', "__import__('threading').Thread().start()"],
  ['time-zone data', "__import__('zoneinfo').ZoneInfo('Europe/Paris')"],
  ['hashlib.pbkdf2_hmac', "__import__('hashlib').pbkdf2_hmac"],
  ['signal.alarm', "__import__('signal').alarm(1)"],
  ['processes', "exec('try: os.fork()\\nexcept OSError: pass')"],
  ['sockets', "__import__('socket').socketpair()"],
  ['module resource', "__import__('resource')"],
])('a check that needs %s is inconclusive, and says so', async (lack, call) => {
  const detail = `The wasm sandbox has no ${lack}. Use --sandbox docker.`;
  expect(await endings(jobOf([call]))).toEqual([{ kind: 'fault', fault: 'harness', detail }]);
});

test.runIf(canSuspend)('time without a CPU is not charged', async () => {
  /** Returns null if the check ended before the signal arrived, which shows nothing. */
  async function suspendMidway() {
    const started = begun();
    const ended = endings(jobOf(['print() or sum(range(3_000_000)) > 0'], { seconds: 1.5 }));
    await started;
    children.at(-1)?.kill('SIGSTOP');
    const wasRunning = await Promise.race([ended.then(() => false), pause(2000, true)]);
    children.at(-1)?.kill('SIGCONT');
    return wasRunning ? ended : null;
  }
  expect(await vi.waitUntil(suspendMidway, { timeout: 120_000 })).toEqual([returned('True')]);
});

test.runIf(canSuspend)('a check that is starved until the backstop is inconclusive', async () => {
  const started = begun();
  const ended = endings(jobOf([ENDLESS, '1']));
  await started;
  children.at(-1)?.kill('SIGSTOP');
  const now = performance.now.bind(performance);
  vi.spyOn(performance, 'now').mockImplementation(() => now() + 3_600_000);
  expect(await ended).toMatchObject([{ kind: 'fault', fault: 'busy-host' }, returned('1')]);
});

test('a worker that is killed loses its own check only', async () => {
  const started = begun();
  const ended = endings(jobOf([ENDLESS, '1']));
  await started;
  children.at(-1)?.kill('SIGKILL');
  expect(await ended).toMatchObject([{ kind: 'fault', fault: 'sandbox-lost' }, returned('1')]);
});

test('an abort ends the running and the waiting checks of that job only', async () => {
  const [stop, started] = [new AbortController(), begun()];
  const [aborted, other] = [endings(jobOf([ENDLESS, '1']), sandbox, stop.signal), endings(jobOf(['2']))];
  await started;
  stop.abort();
  expect(await aborted).toMatchObject([{ fault: 'interrupted' }, { fault: 'interrupted' }]);
  expect(await other).toEqual([returned('2')]);
});

test('workers start as checks wait, up to the limit, and closing ends them all', async () => {
  const before = children.length;
  const pool = openWasm({ jobs: 2 });
  expect(children.length).toBe(before);
  await endings(jobOf(['1']), pool);
  expect(children.length).toBe(before + 1);
  const numbers = Array.from({ length: 30 }, (_, number) => `${number}`);
  const slowly = (number: string) => ({ call: `__import__('time').sleep(0.03) or ${number}`, clock: 'real' as const });
  expect(await endings(toJob('', numbers.map(slowly)), pool)).toEqual(numbers.map(returned));
  expect(children.length).toBe(before + 2);

  const started = begun();
  const ended = endings(jobOf([ENDLESS, ENDLESS, ENDLESS]), pool);
  await started;
  await pool.close();
  expect(await ended).toMatchObject(Array(3).fill({ fault: 'interrupted' }));
  expect(children.slice(before).map((child) => child.signalCode)).toEqual(['SIGKILL', 'SIGKILL']);
});
