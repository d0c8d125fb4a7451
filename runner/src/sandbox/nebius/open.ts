import pLimit, { type LimitFunction } from 'p-limit';
import type { Observation, Runtime } from '../../../../shared/formats/observation.ts';
import { remember } from '../../system/concurrency.ts';
import { InputError } from '../../system/errors.ts';
import { DEFAULT_IMAGE } from '../docker/engine.ts';
import { harnessDigest } from '../harness.ts';
import {
  type Calls,
  type ExecuteOptions,
  type Job,
  type OperationLog,
  type Sandbox,
  SandboxError,
} from '../sandbox.ts';
import { lost } from '../supervisor/frames.ts';
import { bootProgram, bootSettings, preloadFor } from '../supervisor/settings.ts';
import { type Client, connect } from './client.ts';
import {
  CANCELLED,
  type Failure,
  failure,
  follow,
  INTERRUPTED,
  type OperationResult,
  spawn,
  uncertain,
} from './operation.ts';
import { secondsFor, toInstance } from './plan.ts';
import { readReport } from './report.ts';

/** The service's limit for one account. A key's own can be lower. */
const MOST_INSTANCES = 50;
const NO_CHECKS: Job = { files: {}, limits: { seconds: 1, memory_mb: 256 }, checks: [] };
const UNREADABLE = failure('harness', "The instance's report could not be read.");

export interface NebiusOptions {
  image?: string;
  jobs: number;
  allowPaid?: boolean;
}

export async function openNebius({ image = DEFAULT_IMAGE, jobs, allowPaid }: NebiusOptions): Promise<Sandbox> {
  if (!allowPaid) {
    throw new InputError(
      'The nebius sandbox sends your code to Nebius, and may cost money. Add --allow-paid to use it.',
    );
  }
  return new Nebius(await connect(), image, Math.min(jobs, MOST_INSTANCES));
}

/** The service knows an image by its UUID, or by a tag that may move. */
function toReference(image: string): string {
  return /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$|^tag:/i.test(image) ? image : `tag:${image}`;
}

class Nebius implements Sandbox, Calls {
  readonly name = 'nebius';
  readonly calls: Calls = this;
  private readonly runtimes = new Map<string, Promise<Runtime>>();
  private readonly uploads = new Map<string, Promise<string>>();
  private readonly active = new Map<AbortController, Promise<unknown>>();
  private readonly limit: LimitFunction;
  private isClosed = false;

  constructor(
    private readonly client: Client,
    private readonly image: string,
    jobs: number,
  ) {
    this.limit = pLimit(jobs);
  }

  get jobs(): number {
    return this.limit.concurrency;
  }

  prepare(image = this.image): Promise<Runtime> {
    return remember(this.runtimes, image, () => this.track(undefined, (signal) => this.identify(image, signal)));
  }

  async execute(job: Job, { signal, operation }: ExecuteOptions = {}): Promise<Observation[]> {
    const { image = this.image, imageDigest } = await this.prepare(job.image);
    // The resolved image is used from then on, so that a tag that moves cannot change a campaign midway.
    return this.track(signal, (stop) => this.observe(job, imageDigest ?? toReference(image), operation, stop));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const stop of this.active.keys()) stop.abort();
    await Promise.allSettled(this.active.values());
  }

  /** Runs work within the limit on instances, in such a way that closing cancels it and waits for it. */
  private track<T>(signal: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    if (this.isClosed || signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    const result = this.limit(() => work(stop.signal)).finally(() => {
      signal?.removeEventListener('abort', abort);
      this.active.delete(stop);
    });
    this.active.set(stop, result);
    return result;
  }

  /** One instance with no checks shows that spawning works, before any model is paid. */
  private async identify(image: string, signal: AbortSignal): Promise<Runtime> {
    // Every job waits for `prepare`, so the key's limit holds from the first one.
    this.limit.concurrency = Math.min(this.limit.concurrency, (await this.client.confirmAccess()) ?? MOST_INSTANCES);
    const finish = await this.run(NO_CHECKS, new Set(), toReference(image), undefined, signal);
    const python = finish.kind === 'finished' ? readReport(NO_CHECKS, finish.stdout)?.python : undefined;
    if (finish.kind === 'failed' || python === undefined) {
      const { fault, detail } = finish.kind === 'failed' ? finish : UNREADABLE;
      throw new SandboxError(fault, `Nebius Sandboxes could not run the image ${image}. ${detail}`);
    }
    const identity = {
      python,
      engine: 'nebius sandboxes v1',
      image,
      ...(finish.image && { imageDigest: finish.image }),
    };
    return { sandbox: 'nebius', ...identity, harness: harnessDigest() };
  }

  private async observe(
    job: Job,
    image: string,
    log: OperationLog | undefined,
    signal: AbortSignal,
  ): Promise<Observation[]> {
    const observed = new Map<number, Observation>();
    const missing = new Set(job.checks.keys());
    const absorb = (finish: OperationResult): Failure | undefined => {
      if (finish.kind === 'failed') return finish;
      const before = missing.size;
      for (const [at, observation] of readReport(job, finish.stdout)?.observations ?? []) {
        if (missing.delete(at)) observed.set(at, observation);
      }
      return missing.size < before ? undefined : UNREADABLE;
    };
    const earlier = log?.recall();
    let failed: Failure | undefined;
    if (earlier === 'unknown') failed = uncertain('its reply was never stored');
    else if (earlier) failed = absorb(await follow(this.client, earlier.id, secondsFor(job), signal));
    // An operation that an interrupted runner cancelled is known to be over, so its checks may run anew.
    if (failed === CANCELLED) failed = undefined;
    while (!failed && missing.size > 0) failed = absorb(await this.run(job, missing, image, log, signal));
    const { fault, detail } = failed ?? UNREADABLE;
    return job.checks.map((_, at) => observed.get(at) ?? lost(fault, detail));
  }

  private async run(
    job: Job,
    positions: Set<number>,
    image: string,
    log: OperationLog | undefined,
    signal: AbortSignal,
  ): Promise<OperationResult> {
    if (signal.aborted) return INTERRUPTED;
    const preload = preloadFor(job);
    const boot = await remember(this.uploads, 'boot', () => this.client.upload(bootProgram()));
    const settings = await remember(this.uploads, preload, () => this.client.upload(bootSettings(preload)));
    if (signal.aborted) return INTERRUPTED;
    const id = await spawn(this.client, toInstance(job, positions, image, { boot, settings }), log, signal);
    return typeof id === 'string' ? follow(this.client, id, secondsFor(job), signal) : id;
  }
}
