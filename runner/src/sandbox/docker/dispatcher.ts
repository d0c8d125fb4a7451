import type { Observation } from '../../../../shared/formats/observation.ts';
import { Conversation } from '../conversation.ts';
import type { ExecuteOptions, Job } from '../sandbox.ts';
import { lost } from '../supervisor/frames.ts';
import type { ContainerSpec } from './confinement.ts';
import type { Container } from './container.ts';
import { type ContainerPool, isSameSpec } from './pool.ts';

const LARGEST_BATCH = 16;
/** A container takes as long to start as hundreds of quick checks, so more start only once there is that much work. */
const WORTH_ANOTHER_MS = 100;

interface PendingJob {
  job: Job;
  spec: ContainerSpec;
  /** The positions of the checks that no container has. */
  waiting: number[];
  observations: Observation[];
  missing: number;
  containers: Set<Container>;
  onObserved: ExecuteOptions['onObserved'];
  resolve(observations: Observation[]): void;
  reject(error: unknown): void;
}

/** Spreads the checks of all jobs over at most `jobs` containers at once, the oldest job first. */
export class Dispatcher {
  private queue: PendingJob[] = [];
  private readonly unfinished = new Set<PendingJob>();
  private running = 0;
  private starting = 0;
  private checkedMs = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly pool: ContainerPool,
    private readonly jobs: number,
    /** Throws if the engine itself is gone. */
    private readonly assertEngine: () => Promise<unknown>,
  ) {}

  async execute(job: Job, spec: ContainerSpec, { signal, onObserved }: ExecuteOptions): Promise<Observation[]> {
    let work!: PendingJob;
    const observed = new Promise<Observation[]>((resolve, reject) => {
      const waiting = [...job.checks.keys()];
      work = {
        job,
        spec,
        waiting,
        observations: [],
        missing: waiting.length,
        containers: new Set(),
        onObserved,
        resolve,
        reject,
      };
    });
    const interrupt = (): void => this.interrupt(work);
    signal?.addEventListener('abort', interrupt);
    this.unfinished.add(work);
    this.queue.push(work);
    if (signal?.aborted || work.missing === 0) interrupt();
    this.dispatch();
    try {
      return await observed;
    } finally {
      signal?.removeEventListener('abort', interrupt);
    }
  }

  close(): void {
    clearTimeout(this.timer);
    for (const work of this.unfinished) this.interrupt(work);
  }

  private dispatch(): void {
    for (let work = this.queue[0]; work && this.running < this.jobs; work = this.queue[0]) {
      const container = this.pool.take(work.spec);
      if (container) void this.runBatch(work, container);
      else if (!this.grow(work.spec)) return;
    }
  }

  /** Starts a container if one is needed. Returns whether it did. */
  private grow(spec: ContainerSpec): boolean {
    if (this.running + this.starting >= this.jobs) return false;
    if (this.pool.has(spec) && (this.checkedMs < WORTH_ANOTHER_MS || this.starting >= this.countWaiting())) {
      if (this.running > 0) this.timer ??= setTimeout(() => this.countWaitAsWork(), WORTH_ANOTHER_MS);
      return false;
    }
    this.starting++;
    void this.pool
      .start(spec)
      .then(
        (container) => this.pool.release(container),
        (error) => this.failWaiting(spec, error),
      )
      .then(() => {
        this.starting--;
        this.dispatch();
      });
    return true;
  }

  /** Counts time spent waiting behind a slow check as work, so that another container starts. */
  private countWaitAsWork(): void {
    this.timer = undefined;
    if (this.queue.length > 0) this.checkedMs += WORTH_ANOTHER_MS;
    this.dispatch();
  }

  private countWaiting(): number {
    return this.queue.slice(0, this.jobs).reduce((sum, work) => sum + work.waiting.length, 0);
  }

  private failWaiting(spec: ContainerSpec, error: unknown): void {
    for (const work of this.queue.filter((each) => isSameSpec(each.spec, spec))) this.fail(work, error);
  }

  /** Takes a fair share of the job. An interactive check runs alone, as answers and orders share one stream. */
  private takeBatch(work: PendingJob): { at: number; conversation: Conversation }[] {
    const share = Math.min(
      LARGEST_BATCH,
      Math.ceil(work.job.checks.length / Math.max(1, this.jobs - this.queue.length + 1)),
    );
    const batch = work.waiting.slice(0, share).flatMap((at) => {
      const check = work.job.checks[at];
      return check ? { at, conversation: new Conversation(work.job, check) } : [];
    });
    const interactive = batch.findIndex(({ conversation }) => conversation.isInteractive);
    if (interactive >= 0) batch.length = Math.max(1, interactive);
    work.waiting.splice(0, batch.length);
    if (work.waiting.length === 0) this.queue.shift();
    return batch;
  }

  private async runBatch(work: PendingJob, container: Container): Promise<void> {
    const batch = this.takeBatch(work);
    this.running++;
    work.containers.add(container);
    try {
      const conversations = batch.map(({ conversation }) => conversation);
      const positions = batch.map(({ at }) => at);
      const { observations, failure } = await container.run(conversations, work.job.limits, (turn, observation) =>
        work.onObserved?.(positions[turn] as number, observation),
      );
      if (failure?.fault === 'sandbox-lost') await this.assertEngine();
      if (failure) observations.push(lost(failure.fault, failure.detail));
      this.record(work, positions, observations);
    } catch (error) {
      this.fail(work, error);
    }
    work.containers.delete(container);
    this.pool.release(container);
    this.running--;
    this.dispatch();
  }

  private record(work: PendingJob, positions: number[], observations: Observation[]): void {
    if (!this.unfinished.has(work)) return;
    const unstarted = positions.filter((at, turn) => {
      const observation = observations[turn];
      if (observation) work.observations[at] = observation;
      this.checkedMs += observation?.ms ?? 0;
      return !observation;
    });
    if (unstarted.length > 0 && work.waiting.length === 0) this.queue.unshift(work);
    work.waiting.unshift(...unstarted);
    work.missing -= observations.length;
    if (work.missing > 0) return;
    this.unfinished.delete(work);
    work.resolve(work.observations);
  }

  private interrupt(work: PendingJob): void {
    const stopped = lost('interrupted', 'The work was stopped before this check ended.');
    work.resolve(work.job.checks.map((_, at) => work.observations[at] ?? stopped));
    this.withdraw(work);
  }

  private fail(work: PendingJob, error: unknown): void {
    work.reject(error);
    this.withdraw(work);
  }

  private withdraw(work: PendingJob): void {
    this.unfinished.delete(work);
    this.queue = this.queue.filter((each) => each !== work);
    for (const container of work.containers) container.abandon('interrupted', 'The work was stopped.');
  }
}
