import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import type { Runtime } from '../../../../shared/formats/observation.ts';
import { excerpt, messageOf } from '../../../../shared/text.ts';
import { StoppedError } from '../../system/errors.ts';
import { notify } from '../../system/events.ts';
import { callsOf, type Job, type Sandbox, SandboxError } from '../sandbox.ts';
import {
  HEARTBEAT_MS,
  MESSAGE_LENGTH,
  PREFIX,
  parseWork,
  queueName,
  Request,
  registerWorker,
  replyKey,
  SuiteWork,
  suiteQueueName,
  unregisterWorker,
  type WorkerReply,
  writeReply,
} from './protocol.ts';
import { connect, type QueueServer, unlessSilent } from './server.ts';
import { performSuite } from './suite-job.ts';

/** A dead worker's job returns to the queue once its lock has run out and another worker has noticed. */
const TIMING = { lockDuration: 8000, lockRenewTime: 2000, stalledInterval: 2000, runRetryDelay: 500 };
/** Replies to a coordinator that has died do not stay on the server. */
const REPLY_SECONDS = 600;

const SELF_TEST: Job = {
  files: {},
  limits: { seconds: 5, memory_mb: 256 },
  checks: [{ input: { setup: [], call: 'None', watch: [], freeSleep: true }, script: { exchange: [] } }],
};

export interface WorkerTotals {
  runtime: Runtime;
  jobs: number;
  checks: number;
}

/**
 * Executes the queue's checks in a sandbox until `stop`, then finishes the running jobs. If a connection was down at
 * that time, BullMQ's timers outlast this call, and the caller must end the process.
 */
export async function serveQueue(server: QueueServer, sandbox: Sandbox, stop: AbortSignal): Promise<WorkerTotals> {
  const redis = await connect(server);
  try {
    const totals = { runtime: await callsOf(sandbox).prepare(), jobs: 0, checks: 0 };
    await work(redis, server, sandbox, totals, stop);
    return totals;
  } finally {
    redis.disconnect();
  }
}

async function work(
  redis: Redis,
  server: QueueServer,
  sandbox: Sandbox,
  totals: WorkerTotals,
  stop: AbortSignal,
): Promise<void> {
  const broken = new AbortController();
  const leave = AbortSignal.any([stop, broken.signal]);

  // A job that ends without a reply is sent again by its coordinator, so another worker gets it.
  async function take({ data }: { data: unknown }): Promise<void> {
    const { id, coordinator, work } = Request.parse(data);
    const answer = await perform(redis, sandbox, work);
    if (answer.kind === 'unable' && !(await passesSelfTest(sandbox))) broken.abort(answer.message);
    if (isSpoilt(answer) && leave.aborted) return;
    const key = replyKey(coordinator);
    await redis.multi().rpush(key, writeReply(id, answer)).expire(key, REPLY_SECONDS).exec();
    totals.jobs += 1;
    totals.checks += answer.kind === 'done' ? answer.observations.length : 0;
  }

  const identity = { id: randomUUID(), jobs: sandbox.jobs, runtime: totals.runtime };
  // A coordinator starts once it sees a worker of checks, so that entry comes last.
  const queues = totals.runtime.sandbox === 'docker' ? [suiteQueueName(), queueName()] : [queueName()];
  const members = queues.map((queue) => ({ ...identity, queue }));
  const register = (): Promise<unknown> => Promise.all(members.map((member) => registerWorker(redis, member)));
  await register();
  const options = { connection: redis, prefix: PREFIX, concurrency: sandbox.jobs, maxStalledCount: 2, ...TIMING };
  const report = reportTrouble(redis, server);
  let running = 0;
  const count: typeof take = (job) => {
    running += 1;
    return take(job).finally(() => {
      running -= 1;
    });
  };
  const workers = queues.map((queue) => new Worker(queue, count, options).on('error', report));
  const heartbeat = setInterval(() => {
    if (redis.status === 'ready') register().catch(report);
  }, HEARTBEAT_MS);
  const { sandbox: kind, python } = totals.runtime;
  notify(`Ready: serving ${server.shown} on ${kind}, Python ${python}, ${sandbox.jobs} at once. Ctrl-C stops.`);

  if (!leave.aborted) await once(leave, 'abort');
  clearInterval(heartbeat);
  const closed = Promise.allSettled([
    ...members.map((member) => unregisterWorker(redis, member)),
    ...workers.map((worker) => worker.close()),
  ]);
  // BullMQ's `close` never returns if it finds a connection between two tries, so the last job also ends the wait.
  const finished = Promise.race([closed, untilIdle(() => running === 0)]);
  // After this long a silence the locks have run out, and the running jobs are another worker's.
  await unlessSilent(redis, TIMING.lockDuration / 1000, finished).catch(report);
  if (!broken.signal.aborted) return;
  throw new StoppedError(`This worker left the queue, as its sandbox no longer works: ${broken.signal.reason}`);
}

function isSpoilt(answer: WorkerReply): boolean {
  if (answer.kind === 'unable') return true;
  if (answer.kind === 'edits') return false;
  return (answer.kind === 'ran' ? [answer] : answer.observations).some(({ end }) => end.kind === 'fault');
}

async function perform(redis: Redis, sandbox: Sandbox, given: unknown): Promise<WorkerReply> {
  const [work, suite] = [parseWork(given), SuiteWork.safeParse(given).data];
  try {
    if (suite && sandbox.environments) return await performSuite(redis, sandbox.environments, suite);
    if (!work) return { kind: 'unable', reason: 'bad-request', message: 'it could not read the job.' };
    const runtime = await callsOf(sandbox).prepare(work.kind === 'prepare' ? work.image : work.job.image);
    return {
      kind: 'done',
      runtime,
      observations: work.kind === 'execute' ? await callsOf(sandbox).execute(work.job) : [],
    };
  } catch (error) {
    const reason = error instanceof SandboxError ? error.reason : 'worker-failed';
    return { kind: 'unable', reason, message: excerpt(messageOf(error), MESSAGE_LENGTH) };
  }
}

/** Distinguishes one job that cannot run here from a broken sandbox, which would fail every job that it took. */
async function passesSelfTest(sandbox: Sandbox): Promise<boolean> {
  const observations = await callsOf(sandbox)
    .execute(SELF_TEST)
    .catch(() => []);
  return observations[0]?.end.kind === 'returned';
}

/** Reports a lost and a restored connection once each, instead of an error for every retry. */
function reportTrouble(redis: Redis, server: QueueServer): (error: unknown) => void {
  let isDown = false;
  let last = '';
  redis.on('reconnecting', () => {
    if (!isDown) notify(`Lost ${server.shown}. Trying until it is back.`);
    isDown = true;
  });
  redis.on('ready', () => {
    if (isDown) notify(`${server.shown} is back.`);
    isDown = false;
  });
  return (error) => {
    const text = server.explain(error);
    if (!isDown && text !== last) notify(`The queue reported: ${text}`);
    last = text;
  };
}

async function untilIdle(isIdle: () => boolean): Promise<void> {
  do await sleep(HEARTBEAT_MS, null, { ref: false });
  while (!isIdle());
}
