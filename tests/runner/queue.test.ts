import { randomUUID } from 'node:crypto';
import { Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { executeChecks } from '../../runner/src/checking/execute.ts';
import { openQueue } from '../../runner/src/sandbox/queue/open.ts';
import { PREFIX, queueName, registerWorker, replyKey } from '../../runner/src/sandbox/queue/protocol.ts';
import { serverAt } from '../../runner/src/sandbox/queue/server.ts';
import { serveQueue } from '../../runner/src/sandbox/queue/worker.ts';
import { callsOf, type Job, type Sandbox, SandboxError } from '../../runner/src/sandbox/sandbox.ts';
import { loadTask } from '../../runner/src/tasks/load.ts';
import { scratch } from '../support/cli.ts';
import { hasRedis, startRedis } from '../support/queue.ts';

const RUNTIME = { sandbox: 'docker', python: '3.12.0', engine: 'test', harness: 'h' } as const;
const RETURNED = { end: { kind: 'returned', value: '1' }, ms: 1 } as const;
const done = (...observations: unknown[]) => ({ kind: 'done', runtime: RUNTIME, observations });

const jobOf = (checks: number): Job => ({
  files: {},
  limits: { seconds: 5, memory_mb: 256 },
  checks: Array.from({ length: checks }, (_, index) => ({
    input: { setup: [], call: `${index}`, watch: [], freeSleep: false },
    script: { exchange: [] },
  })),
});

it.each([
  'http://user:canary@127.0.0.1',
  'redis://:canary%@127.0.0.1',
  'redis://:canary/x@127.0.0.1',
  'redis://127.0.0.1?password=canary',
  'canary',
])('refuses the address %s without repeating it', (url) => {
  expect(() => serverAt(url)).toThrow(/^The queue must be redis:(?!.*canary)/);
});

describe.skipIf(!hasRedis)('the queue', () => {
  let server: Awaited<ReturnType<typeof startRedis>>;
  let redis: Redis;
  const cleanups: (() => Promise<unknown>)[] = [];

  beforeAll(async () => {
    server = await startRedis();
    redis = new Redis(server.url, { maxRetriesPerRequest: null });
  });
  afterEach(async () => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
    await redis.flushall();
    vi.unstubAllEnvs();
  });
  afterAll(async () => {
    redis.disconnect();
    await server.stop();
  });

  async function open() {
    const sandbox = await openQueue({ url: server.url });
    cleanups.push(() => sandbox.close());
    return sandbox;
  }

  /** A worker that writes whatever replies it is told to. Gives the requests that it was sent. */
  async function scriptedWorker(reply: (request: { id: string; work: { job: Job } }) => unknown[]) {
    const requests: unknown[] = [];
    const worker = new Worker(
      queueName(),
      async ({ data }) => {
        requests.push(data);
        for (const each of reply(data)) {
          await redis.rpush(replyKey(data.coordinator), typeof each === 'string' ? each : JSON.stringify(each));
        }
      },
      { connection: redis, prefix: PREFIX },
    );
    cleanups.push(() => worker.close());
    await registerWorker(redis, { id: randomUUID(), queue: queueName(), jobs: 3, runtime: RUNTIME });
    return requests;
  }

  it('sends a worker inputs, and nothing that is expected', async () => {
    const { task } = await loadTask(
      scratch({
        'task.toml': `title = "t"\nrequest = "r"\neditable = ["a.py"]\nsetup = "from a import *"\n[requirements]\nr = "r"
          [[checks]]\nid = "c"\ncovers = ["r"]\ncall = "f('input-marker')"\nreturns = "'secret-expected'"`,
        'start/a.py': 'def f(x): pass\n',
        'reference/a.py': "def f(x): return 'secret-reference'\n",
      }),
    );
    const requests = await scriptedWorker(({ id }) => [{ id, answer: done(RETURNED) }]);
    const execution = await executeChecks(task, {}, await open());
    expect(JSON.stringify(requests)).toContain('input-marker');
    expect(JSON.stringify(requests)).not.toContain('secret');
    expect(execution).toMatchObject({
      runtime: { sandbox: 'queue', python: '3.12.0' },
      results: [{ status: 'failed', observation: { worker: RUNTIME } }],
    });
  });

  it("shows the server's own words when it refuses a job", async () => {
    await scriptedWorker(() => []);
    const sandbox = await open();
    await redis.config('SET', 'maxmemory', '1');
    cleanups.push(() => redis.config('SET', 'maxmemory', '0'));
    await expect(callsOf(sandbox).execute(jobOf(1))).rejects.toThrow(/server refused: .*OOM command not allowed/);
  });

  it('splits a long job and keeps its order', async () => {
    const echo = ({ input }: Job['checks'][number]) => ({ end: { kind: 'returned', value: input.call }, ms: 1 });
    const requests = await scriptedWorker(({ id, work }) => [{ id, answer: done(...work.job.checks.map(echo)) }]);
    const sandbox = await open();
    expect(await callsOf(sandbox).execute(jobOf(70))).toMatchObject(jobOf(70).checks.map(echo));
    expect([requests.length, sandbox.jobs]).toEqual([3, 3]);
  });

  it.each([
    ['no answer', undefined],
    ['a verdict', done({ ...RETURNED, status: 'passed' })],
    ['too few observations', done()],
    ['too many observations', done(RETURNED, RETURNED)],
    ['output beyond the limit', done({ ...RETURNED, stdout: { text: 'x'.repeat(70_000), cut: false } })],
  ])('takes a reply with %s for a fault of the instrument', async (_, answer) => {
    await scriptedWorker(({ id }) => [{ id, answer }]);
    expect(await callsOf(await open()).execute(jobOf(1))).toMatchObject([{ end: { kind: 'fault', fault: 'harness' } }]);
  });

  it('ignores noise, and takes only the first answer', async () => {
    const other = done({ end: { kind: 'exited', code: 1 }, ms: 1 });
    await scriptedWorker(({ id }) => [
      '{not json',
      { id: randomUUID(), answer: other },
      { id, answer: done(RETURNED) },
      { id, answer: other },
    ]);
    const sandbox = await open();
    for (const _ of [1, 2]) expect(await callsOf(sandbox).execute(jobOf(1))).toMatchObject([RETURNED]);
  });

  it('gives up on a job that is taken five times and never answered', async () => {
    const requests = await scriptedWorker(() => []);
    expect(await callsOf(await open()).execute(jobOf(1))).toMatchObject([{ end: { fault: 'sandbox-lost' } }]);
    expect(requests).toHaveLength(5);
  });

  it('takes an interrupted job back', async () => {
    await registerWorker(redis, { id: randomUUID(), queue: queueName(), jobs: 1, runtime: RUNTIME });
    const sandbox = await open();
    const waiting = () => redis.llen(`${PREFIX}:${queueName()}:wait`);
    const stop = new AbortController();
    const observations = callsOf(sandbox).execute(jobOf(1), { signal: stop.signal });
    await expect.poll(waiting, { timeout: 60_000 }).toBe(1);
    stop.abort();
    expect(await observations).toMatchObject([{ end: { fault: 'interrupted' } }]);
    await expect.poll(waiting, { timeout: 60_000 }).toBe(0);
  });

  it('says so when there is no worker of its version, and when the last one goes', async () => {
    vi.stubEnv('PATCHDESK_QUEUE_PATIENCE', '2');
    await registerWorker(redis, { id: randomUUID(), queue: 'checks-0-old', jobs: 1, runtime: RUNTIME });
    await expect(open()).rejects.toThrow(/No worker serves the queue at redis:\/\/127\S+ It has 1 worker of another/);
    await registerWorker(redis, { id: randomUUID(), queue: queueName(), jobs: 1, runtime: RUNTIME });
    const sandbox = await open();
    await redis.flushall();
    await expect(callsOf(sandbox).execute(jobOf(1))).rejects.toMatchObject({ reason: 'no-worker' });
  });

  it('names a wrong password as the cause, and does not show it', async () => {
    const url = server.url.replace('canary', 'wrong-canary');
    await expect(openQueue({ url })).rejects.toThrow(/^(?!.*canary).*WRONGPASS.*Check the password/);
  });

  it('passes on why an image cannot run, and loses a worker whose sandbox has died, but not its job', async () => {
    const dying: Sandbox = {
      name: 'docker',
      jobs: 1,
      calls: {
        prepare: async (image) =>
          image ? Promise.reject(new SandboxError('image-missing', 'No such image.')) : RUNTIME,
        execute: async () => [RETURNED],
      },
      close: async () => {},
    };
    const shift = serveQueue(serverAt(server.url), dying, new AbortController().signal).catch((error) => error);
    const sandbox = await open();
    await expect(callsOf(sandbox).prepare('absent:1')).rejects.toMatchObject({ reason: 'image-missing' });
    callsOf(dying).execute = () => Promise.reject(new SandboxError('engine-down', 'Docker is gone.'));
    const observations = callsOf(sandbox).execute(jobOf(1));
    expect((await shift).message).toMatch(/left the queue.*Docker is gone/);
    await scriptedWorker(({ id }) => [{ id, answer: done(RETURNED) }]);
    expect(await observations).toMatchObject([RETURNED]);
  });
});
