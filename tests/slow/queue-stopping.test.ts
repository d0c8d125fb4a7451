import { Redis } from 'ioredis';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { openQueue } from '../../runner/src/sandbox/queue/open.ts';
import { listWorkers, PREFIX, queueName } from '../../runner/src/sandbox/queue/protocol.ts';
import { callsOf, type Job } from '../../runner/src/sandbox/sandbox.ts';
import { treeOf } from '../support/environments.ts';
import { hasRedis, kill, startRedis, startWorker, until } from '../support/queue.ts';

/** It runs to its time limit, so that a request to stop finds it running. */
const ENDLESS: Job = {
  files: {},
  limits: { seconds: 5, memory_mb: 256 },
  checks: [{ input: { setup: [], call: 'any(iter(int, 1))', watch: [], freeSleep: false }, script: { exchange: [] } }],
};

afterEach(() => void vi.unstubAllEnvs());

/** A server, a coordinator and a worker that waits for a job. */
async function startQueue() {
  const server = await startRedis();
  onTestFinished(server.stop);
  const worker = await startWorker(server.url);
  onTestFinished(() => kill(worker.child));
  const redis = new Redis(server.url).on('error', () => {});
  onTestFinished(() => redis.disconnect());
  const sandbox = await openQueue({ url: server.url });
  onTestFinished(() => sandbox.close());
  let waiter: string | undefined;
  await until(async () => {
    waiter = `${await redis.client('LIST')}`.match(/^id=(\d+) .*cmd=bzpopmin/m)?.[1];
    return waiter;
  }, 'the worker to wait for a job');

  return {
    ...server,
    redis,
    sandbox,
    /** Cuts the worker's second connection, on which it waits for jobs, and refuses it a new one. */
    async cut() {
      await redis.config('SET', 'maxclients', '1');
      await redis.client('KILL', 'ID', `${waiter}`);
      await until(async () => /rejected_connections:[1-9]/.test(await redis.info('stats')), 'it to try again');
    },
    async startJob() {
      const observations = callsOf(sandbox).execute(ENDLESS);
      await until(() => redis.llen(`${PREFIX}:${queueName()}:active`), 'the worker to take the job');
      return { observations };
    },
    async stopWorker() {
      worker.child.kill('SIGTERM');
      const { code, stderr, json } = await worker.ended;
      expect(code, stderr).toBe(0);
      return json();
    },
  };
}

describe.skipIf(!hasRedis)('a worker that is told to stop', () => {
  test('leaves though one of its connections is down', async () => {
    const queue = await startQueue();
    await queue.cut();
    expect(await queue.stopWorker()).toMatchObject({ jobs: 0 });
    expect(await listWorkers(queue.redis)).toEqual([]);
  });

  test('first answers its running job, on the connection that is left', async () => {
    const queue = await startQueue();
    const { observations } = await queue.startJob();
    await queue.cut();
    expect(await queue.stopWorker()).toMatchObject({ jobs: 1, checks: 1 });
    expect(await observations).toMatchObject([{ end: { kind: 'limit', limit: 'time' } }]);
  });

  test.each(['freeze', 'stop'] as const)('gives up its running job after a %s of the server', async (fault) => {
    const queue = await startQueue();
    const { observations } = await queue.startJob();
    observations.catch(() => {});
    await queue[fault]();
    expect(await queue.stopWorker()).toMatchObject({ jobs: 0 });
  });
});

test.skipIf(!hasRedis)('a coordinator does not wait for ever to send a project to a frozen server', async () => {
  vi.stubEnv('PATCHDESK_QUEUE_PATIENCE', '3');
  const queue = await startQueue();
  queue.freeze();
  await expect(queue.sandbox.environments?.prepare({ spec: {}, start: treeOf({}) })).rejects.toMatchObject({
    reason: 'queue-down',
    message: expect.stringContaining('does not answer'),
  });
});
