import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import type { Fault } from '../../../../shared/formats/observation.ts';
import { SandboxError } from '../sandbox.ts';
import {
  listWorkers,
  PREFIX,
  type Request,
  readReply,
  replyKey,
  type SuiteWork,
  type Work,
  type WorkerReply,
} from './protocol.ts';
import { isRefusal, type QueueServer } from './server.ts';

const TICK_MS = 1000;
const MOST_SENDS = 5;
const WAIT_SECONDS = 5;

export type QueueResult = WorkerReply | { kind: 'fault'; fault: Fault; detail: string };

const INTERRUPTED: QueueResult = { kind: 'fault', fault: 'interrupted', detail: 'stopped before a worker answered' };
export const MALFORMED = { kind: 'fault', fault: 'harness', detail: "the worker's answer was malformed" } as const;
const LOST: QueueResult = {
  kind: 'fault',
  fault: 'sandbox-lost',
  detail: `sent ${MOST_SENDS} times and never answered`,
};

interface Pending {
  request: Request;
  sends: number;
  /** The server did not know the job at the last poll. Its reply may have been on the way. */
  wasMissing: boolean;
  settle(result: QueueResult | SandboxError): void;
}

/**
 * Sends work to the workers and receives their replies. Only the coordinator's memory records pending jobs:
 * a job that the server has lost is sent again, and the first answer to a job is the only one taken. Checks have no
 * effects, so one that runs twice costs only time.
 */
export class QueueClient {
  private readonly id = randomUUID();
  private readonly pending = new Map<string, Pending>();
  private readonly queue: Queue;
  private readonly listener: Redis;
  private readonly timer = setInterval(() => this.tick(), TICK_MS);
  /** Ticks are counted, not clock time, so that a suspended coordinator does not blame the server on waking. */
  private readonly ticksWithout = { server: 0, worker: 0 };
  private isPolling = false;
  private isClosed = false;

  constructor(
    private readonly redis: Redis,
    private readonly name: string,
    private readonly patienceSeconds: number,
    private readonly explain: QueueServer['explain'],
  ) {
    this.queue = new Queue(name, {
      connection: redis,
      prefix: PREFIX,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
      streams: { events: { maxLen: 100 } },
    });
    this.listener = redis.duplicate();
    // A broken connection shows in `ticksWithout`, which is what decides to give up.
    this.queue.on('error', ignore);
    this.listener.on('error', ignore);
    void this.listen();
  }

  /** Throws `SandboxError` when the server, or every worker, stays away. */
  deliver(work: Work | SuiteWork, signal?: AbortSignal): Promise<QueueResult> {
    if (signal?.aborted || this.isClosed) return Promise.resolve(INTERRUPTED);
    const outage = this.outage();
    if (outage) return Promise.reject(outage);
    return new Promise((resolve, reject) => {
      const request = { id: randomUUID(), coordinator: this.id, work };
      const abort = (): void => void this.cancel(pending, INTERRUPTED);
      const settle: Pending['settle'] = (result) => {
        this.pending.delete(request.id);
        signal?.removeEventListener('abort', abort);
        if (result instanceof SandboxError) reject(result);
        else resolve(result);
      };
      const pending = { request, sends: 0, wasMissing: false, settle };
      signal?.addEventListener('abort', abort);
      this.pending.set(request.id, pending);
      this.send(pending);
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearInterval(this.timer);
    const recalls = [...this.pending.values()].map((pending) => this.cancel(pending, INTERRUPTED));
    const tidied = Promise.allSettled([...recalls, this.redis.del(replyKey(this.id))]).then(() => this.queue.close());
    await Promise.race([tidied.catch(ignore), sleep(TICK_MS)]);
    this.listener.disconnect();
    this.redis.disconnect();
  }

  private send(pending: Pending): void {
    pending.sends += 1;
    pending.wasMissing = false;
    this.queue
      .add('work', pending.request, { jobId: pending.request.id })
      .catch((error) => this.refuse(error, [pending]));
  }

  /** A broken connection may mend, but a refusal would only come again, so it ends the jobs with the server's words. */
  private refuse(error: unknown, jobs: Iterable<Pending> = this.pending.values()): void {
    if (!isRefusal(error) || /^(LOADING|BUSY|TRYAGAIN) /.test(error.message)) return;
    const words = this.explain(error).replace(/\.? script:.*|\.$/s, '');
    const refusal = new SandboxError('queue-down', `The queue's server refused: ${words}. Check its settings.`);
    for (const pending of jobs) void this.cancel(pending, refusal);
  }

  private async cancel(pending: Pending, result: QueueResult | SandboxError): Promise<void> {
    pending.settle(result);
    await this.queue.remove(pending.request.id).catch(ignore);
  }

  private async listen(): Promise<void> {
    while (!this.isClosed) {
      const popped = await this.listener.blpop(replyKey(this.id), WAIT_SECONDS).catch((error) => {
        this.refuse(error);
        return sleep(TICK_MS, null, { ref: false });
      });
      const reply = popped && readReply(popped[1]);
      if (reply) this.pending.get(reply.id)?.settle(reply.answer ?? MALFORMED);
    }
  }

  private tick(): void {
    this.ticksWithout.server += 1;
    const outage = this.outage();
    if (outage) for (const pending of this.pending.values()) void this.cancel(pending, outage);
    if (this.isPolling) return;
    this.isPolling = true;
    this.poll()
      .catch((error) => this.refuse(error))
      .finally(() => {
        this.isPolling = false;
      });
  }

  private async poll(): Promise<void> {
    const owed = [...this.pending.values()];
    const [workers, known] = await Promise.all([
      listWorkers(this.redis),
      Promise.all(owed.map(({ request }) => this.redis.exists(this.queue.toKey(request.id)))),
    ]);
    this.ticksWithout.server = 0;
    this.ticksWithout.worker = workers.some(({ queue }) => queue === this.name) ? 0 : this.ticksWithout.worker + 1;
    for (const [index, pending] of owed.entries()) {
      if (!this.pending.has(pending.request.id)) continue;
      if (known[index] || !pending.wasMissing) pending.wasMissing = !known[index];
      else if (pending.sends < MOST_SENDS) this.send(pending);
      else pending.settle(LOST);
    }
  }

  /** These messages can enter a record, so they name no host. */
  private outage(): SandboxError | undefined {
    const time = `${this.patienceSeconds} s`;
    if (this.ticksWithout.server > this.patienceSeconds) {
      return new SandboxError('queue-down', `The queue's server has not answered for ${time}. Start it again.`);
    }
    if (this.ticksWithout.worker <= this.patienceSeconds) return undefined;
    return new SandboxError(
      'no-worker',
      `The queue has had no worker for ${time}. Start one with \`patchdesk worker\`.`,
    );
  }
}

function ignore(): void {}
