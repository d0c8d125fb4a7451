import type { Observation } from '../../../../shared/formats/observation.ts';
import { type Job, SandboxError } from '../sandbox.ts';
import { Frame } from './frames.ts';
import { awaitFrame, type Starter } from './starter.ts';
import { INTERRUPTED, MB, Supervision } from './supervision.ts';
import { Worker } from './worker.ts';

const LEAST_CAPACITY_MB = 1024;
const INTERPRETER_MB = 128;
/** Memory that a check grew is cleared before every later one. Clearing this much costs about as much as a new worker. */
const MOST_CLEARED_BYTES = 2048 * MB;

/** A worker takes as long to start as fifty quick checks, so a second starts only once checks have waited this long. */
const WORTH_ANOTHER_MS = 400;

interface PendingCheck {
  job: Job;
  check: Job['checks'][number];
  signal: AbortSignal | undefined;
  resolve(observation: Observation): void;
  reject(error: unknown): void;
}

interface PooledWorker {
  worker: Worker;
  surplusBytes: number;
  clearedBytes: number;
}

/** Warm workers that take checks in order. A worker is started only while checks are waiting for one. */
export class WorkerPool {
  private readonly members = new Set<PooledWorker>();
  private readonly idle: PooledWorker[] = [];
  private readonly waiting: PendingCheck[] = [];
  private readonly running = new Set<Supervision>();
  private starting = 0;
  private isClosed = false;
  private isWorthGrowing = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly starter: Starter,
    private most: number,
  ) {}

  /** Starts a worker, and returns its version of Python. */
  async addWorker(memoryMb = 0): Promise<string> {
    if (this.isClosed) throw new SandboxError('closed', 'The wasm sandbox is closed.');
    const worker = new Worker(Math.max(LEAST_CAPACITY_MB, memoryMb + INTERPRETER_MB));
    const member = { worker, surplusBytes: 0, clearedBytes: 0 };
    this.members.add(member);
    this.starting += 1;
    try {
      const python = await this.starter.start(worker).finally(() => {
        this.starting -= 1;
      });
      this.idle.push(member);
      this.dispatch();
      return python;
    } catch (error) {
      this.retire(member);
      // While other workers go on, one that failed to start only makes the pool smaller.
      this.most = Math.max(1, this.members.size);
      throw error;
    }
  }

  run(job: Job, check: Job['checks'][number], signal?: AbortSignal): Promise<Observation> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ job, check, signal, resolve, reject });
      this.dispatch();
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.timer);
    this.dispatch();
    for (const supervision of this.running) supervision.interrupt();
    const workers = [...this.members].map(({ worker }) => worker);
    for (const worker of workers) worker.kill();
    await Promise.all(workers.map((worker) => worker.ended));
  }

  private dispatch(): void {
    for (let order = this.waiting[0]; order; order = this.waiting[0]) {
      if (this.isClosed || order.signal?.aborted) {
        this.waiting.shift()?.resolve({ end: INTERRUPTED, ms: 0 });
        continue;
      }
      const member = this.idle.pop();
      if (!member) break;
      if (fits(member, order.job)) void this.serve(member, this.waiting.shift() ?? order);
      else this.retire(member);
    }
    this.grow();
  }

  /** The pool at most doubles at a time, so a short command does not pay for workers that it never uses. */
  private grow(): void {
    if (this.members.size > 0 && !this.isWorthGrowing) {
      if (this.waiting.length > 0 && this.starting === 0)
        this.timer ??= setTimeout(() => this.endWait(), WORTH_ANOTHER_MS);
      return;
    }
    const mostStarting = Math.min(this.waiting.length, Math.max(1, this.members.size - this.starting));
    const wanted = Math.min(this.most - this.members.size, mostStarting - this.starting);
    for (let count = 0; count < wanted; count += 1) {
      this.addWorker(this.waiting[0]?.job.limits.memory_mb).catch((error: unknown) => {
        if (this.members.size === 0) for (const order of this.waiting.splice(0)) order.reject(error);
      });
    }
  }

  private endWait(): void {
    this.timer = undefined;
    this.isWorthGrowing = this.waiting.length > 0;
    this.dispatch();
  }

  private async serve(member: PooledWorker, { job, check, signal, resolve, reject }: PendingCheck): Promise<void> {
    const supervision = new Supervision(member.worker, job, check);
    const interrupt = (): void => supervision.interrupt();
    this.running.add(supervision);
    signal?.addEventListener('abort', interrupt);
    try {
      resolve(await supervision.run());
    } catch (error) {
      member.worker.kill();
      reject(error);
    }
    signal?.removeEventListener('abort', interrupt);
    this.running.delete(supervision);
    member.surplusBytes = supervision.surplusBytes;
    member.clearedBytes += supervision.surplusBytes;
    if (await becomesReady(member)) this.idle.push(member);
    else this.retire(member);
    this.dispatch();
  }

  private retire(member: PooledWorker): void {
    member.worker.kill();
    this.members.delete(member);
  }
}

/** Memory that is already there would let a check pass a limit without asking for more. */
function fits({ worker, surplusBytes }: PooledWorker, { limits }: Job): boolean {
  const hasRoom = limits.memory_mb + INTERPRETER_MB <= worker.capacityMb;
  return worker.isAlive && hasRoom && surplusBytes <= limits.memory_mb * MB;
}

async function becomesReady({ worker, clearedBytes }: PooledWorker): Promise<boolean> {
  if (!worker.isAlive || clearedBytes > MOST_CLEARED_BYTES) return false;
  return awaitFrame(worker, Frame.ready).then(
    () => true,
    () => false,
  );
}
