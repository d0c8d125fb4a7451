import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import pLimit from 'p-limit';
import { sumOf } from '../../../../shared/collections.ts';
import type { Observation, Runtime } from '../../../../shared/formats/observation.ts';
import { plural } from '../../../../shared/text.ts';
import { remember } from '../../system/concurrency.ts';
import { InputError } from '../../system/errors.ts';
import { notify } from '../../system/events.ts';
import { harnessDigest } from '../harness.ts';
import { type Job, type Sandbox, SandboxError } from '../sandbox.ts';
import { lost } from '../supervisor/frames.ts';
import { MALFORMED, QueueClient, type QueueResult } from './client.ts';
import { QueueEnvironments } from './environments.ts';
import { listWorkers, queueName, type Work, type WorkerInfo } from './protocol.ts';
import { connect, type QueueServer, serverAt } from './server.ts';

const USUAL_PATIENCE_SECONDS = 20;
const MOST_JOBS = 1024;
/** A longer job is split, so that it spreads over workers and no answer grows without bound. */
const CHECKS_A_REQUEST = 32;
const POLL_MS = 250;

type ChecksResult = Exclude<QueueResult, { kind: 'ran' | 'edits' }>;

export interface QueueOptions {
  /** Defaults to PATCHDESK_QUEUE. */
  url?: string;
  /** Defaults to as many as the workers that are there at the start can take. */
  jobs?: number;
}

/** A sandbox whose checks run on `patchdesk worker` processes. */
export async function openQueue(options: QueueOptions): Promise<Sandbox> {
  const server = serverAt(options.url);
  const patience = patienceSeconds();
  const name = queueName();
  const redis = await connect(server);
  const workers = await awaitWorkers(redis, server, name, patience).catch((error) => {
    redis.disconnect();
    throw error;
  });
  const client = new QueueClient(redis, name, patience, server.explain);
  const jobs =
    options.jobs ??
    Math.min(
      MOST_JOBS,
      sumOf(workers, (worker) => worker.jobs),
    );
  // Twice the capacity keeps a job waiting for each worker while its answer travels.
  const limit = pLimit(2 * jobs);
  const usual = mergeRuntimes(workers.map(({ runtime }) => runtime));
  const runtimes = new Map<string, Promise<Runtime>>();
  const environments = new QueueEnvironments(redis, jobs, patience, server.explain);

  async function deliver(work: Work, signal?: AbortSignal): Promise<ChecksResult> {
    const result = await client.deliver(work, signal);
    return result.kind === 'ran' || result.kind === 'edits' ? MALFORMED : result;
  }

  async function askRuntime(image: string): Promise<Runtime> {
    const result = await deliver({ kind: 'prepare', image });
    if (result.kind === 'done') return mergeRuntimes([result.runtime]);
    throw result.kind === 'unable'
      ? refusal(result)
      : new SandboxError(result.fault, `No worker prepared ${image}: ${result.detail}.`);
  }

  return {
    name: 'queue',
    jobs,
    calls: {
      prepare: async (image) => (image === undefined ? usual : remember(runtimes, image, () => askRuntime(image))),
      async execute(whole, { signal } = {}) {
        const parts = await limit.map(split(whole), async (job) =>
          toObservations(job, await deliver({ kind: 'execute', job }, signal)),
        );
        return parts.flat();
      },
    },
    environments,
    close: () => environments.close().then(() => client.close()),
  };
}

function patienceSeconds(): number {
  const text = process.env.PATCHDESK_QUEUE_PATIENCE || String(USUAL_PATIENCE_SECONDS);
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new InputError('PATCHDESK_QUEUE_PATIENCE must be a whole number of seconds, from 1 to 999999.');
}

async function awaitWorkers(redis: Redis, server: QueueServer, name: string, seconds: number): Promise<WorkerInfo[]> {
  let workers: WorkerInfo[] | null = null;
  for (let waited = 0; waited <= seconds * 1000; waited += POLL_MS) {
    const silence = sleep(seconds * 1000, null, { ref: false });
    workers = await Promise.race([listWorkers(redis), silence]).catch((error) => {
      throw new SandboxError('queue-down', `The queue at ${server.shown} refused: ${server.explain(error)}`);
    });
    if (!workers) throw new SandboxError('queue-down', `The queue at ${server.shown} stopped answering.`);
    const ours = workers.filter(({ queue }) => queue === name);
    if (ours.length > 0) return ours;
    if (waited === 0) notify(`No worker is at ${server.shown} yet. Waiting up to ${seconds} s for one.`);
    await sleep(POLL_MS);
  }
  const count = new Set(workers?.map(({ id }) => id)).size;
  const others = count ? ` It has ${plural(count, 'worker')} of another patchdesk version.` : '';
  throw new SandboxError(
    'no-worker',
    `No worker serves the queue at ${server.shown}.${others} Start one with \`patchdesk worker --queue URL\`.`,
  );
}

/** Merges the workers' runtimes into one, in an order that does not depend on which came first. */
function mergeRuntimes(runtimes: Runtime[]): Runtime {
  const all = (field: keyof Runtime): string =>
    [...new Set(runtimes.flatMap((runtime) => runtime[field] ?? []))].sort().join(', ');
  const [image, imageDigest] = [all('image'), all('imageDigest')];
  const identity = { python: all('python'), engine: all('engine'), ...(image && { image }) };
  return { sandbox: 'queue', ...identity, ...(imageDigest && { imageDigest }), harness: harnessDigest() };
}

function split(job: Job): Job[] {
  return Array.from({ length: Math.ceil(job.checks.length / CHECKS_A_REQUEST) }, (_, part) => ({
    ...job,
    checks: job.checks.slice(part * CHECKS_A_REQUEST, (part + 1) * CHECKS_A_REQUEST),
  }));
}

function refusal({ reason, message }: Extract<QueueResult, { kind: 'unable' }>): SandboxError {
  return new SandboxError(reason, `A worker could not run the checks: ${message}`);
}

function toObservations({ checks }: Job, result: ChecksResult): Observation[] {
  if (result.kind === 'unable') throw refusal(result);
  if (result.kind === 'fault') return checks.map(() => lost(result.fault, result.detail));
  const { observations, runtime } = result;
  if (observations.length === checks.length) return observations.map((seen) => ({ ...seen, worker: runtime }));
  const detail = `the worker gave ${plural(observations.length, 'observation')} for ${checks.length}`;
  return checks.map(() => lost('harness', detail));
}
