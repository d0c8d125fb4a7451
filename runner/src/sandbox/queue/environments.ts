import { randomUUID } from 'node:crypto';
import type { Redis } from 'ioredis';
import type { Runtime } from '../../../../shared/formats/observation.ts';
import { entriesToCopy, toPutFiles } from '../../environments/copy.ts';
import type {
  CommandOptions,
  CommandResult,
  Environment,
  EnvironmentRequest,
  Environments,
} from '../../environments/environment.ts';
import { ROOT, SCRATCH } from '../../environments/image/layout.ts';
import { remember } from '../../system/concurrency.ts';
import type { Snapshot } from '../../system/repository.ts';
import { SandboxError } from '../sandbox.ts';
import { EnvironmentSlots } from '../slots.ts';
import { sendTree } from './blobs.ts';
import { MALFORMED, QueueClient, type QueueResult } from './client.ts';
import { HEARTBEAT_MS, LEASE_SECONDS, leaseKey, listWorkers, type SuiteWork, suiteQueueName } from './protocol.ts';
import { type QueueServer, unlessSilent } from './server.ts';

/** A server that restarts loses the files that it was sent. */
const MOST_UPLOADS = 3;

/** Runs each command as one job, on the workers that have Docker. The channel's bytes arrive when the command ends. */
export class QueueEnvironments implements Environments {
  readonly #slots: EnvironmentSlots;
  readonly #runtimes = new Map<string, Promise<Runtime>>();
  #client: QueueClient | undefined;

  constructor(
    private readonly redis: Redis,
    jobs: number,
    private readonly patienceSeconds: number,
    private readonly explain: QueueServer['explain'],
  ) {
    this.#slots = new EnvironmentSlots(jobs);
  }

  prepare({ spec, start }: EnvironmentRequest): Promise<Runtime> {
    return remember(this.#runtimes, JSON.stringify([spec, start.tree]), async () => {
      const workers = await this.#fromServer(listWorkers(this.redis));
      if (!workers.some(({ queue }) => queue === suiteQueueName())) {
        const advice = 'Start one with `patchdesk worker --sandbox docker`.';
        throw new SandboxError('unsupported', `No worker of the queue can run a project's own tests. ${advice}`);
      }
      const result = await this.#deliver(async () => ({ spec, start: await this.#send(start) }));
      if (result.kind === 'done') return { ...result.runtime, sandbox: 'queue' };
      const { fault, detail } = faultOf(result);
      throw new SandboxError(fault, `No worker prepared the project's image: ${detail}.`);
    });
  }

  async open(request: EnvironmentRequest, tree: Snapshot): Promise<Environment> {
    await this.prepare(request);
    return this.#slots.open(async () => {
      const files: Record<string, string> = {};
      const closing = new AbortController();
      return {
        root: ROOT,
        scratch: SCRATCH,
        async put(more) {
          for (const { path, content } of toPutFiles(more, ROOT, SCRATCH))
            files[`/${path}`] = content.toString('base64');
        },
        execute: (command, options) => {
          const signal = AbortSignal.any([closing.signal, ...(options.signal ? [options.signal] : [])]);
          return this.#execute(request, tree, { command, files }, { ...options, signal });
        },
        close: async () => closing.abort(),
      };
    });
  }

  async editsInImage({ spec, start }: EnvironmentRequest, commit: string): Promise<Uint8Array> {
    const result = await this.#deliver(async () => ({ spec, start: await this.#send(start), editsSince: commit }));
    if (result.kind === 'edits') return Buffer.from(result.patch, 'base64');
    const { fault, detail } = faultOf(result);
    throw new SandboxError(fault, `No worker read the project's image: ${detail}.`);
  }

  async close(): Promise<void> {
    await this.#slots.close();
    await this.#client?.close();
  }

  async #execute(
    { spec, start }: EnvironmentRequest,
    tree: Snapshot,
    given: { command: string; files: Record<string, string> },
    { seconds, env, collect, signal, onChannel }: CommandOptions,
  ): Promise<CommandResult> {
    const lease = randomUUID();
    const renew = (): void => void this.redis.setex(leaseKey(lease), LEASE_SECONDS, '').catch(() => {});
    const renewal = setInterval(renew, HEARTBEAT_MS);
    renew();
    try {
      const run = { ...given, seconds, env, collect, lease };
      const result = await this.#deliver(
        async () => ({ spec, start: await this.#send(start), run: { ...run, tree: await this.#send(tree) } }),
        signal,
      );
      if (result.kind !== 'ran') return { end: faultOf(result), log: '', files: new Map(), ms: 0 };
      if (result.channel) onChannel?.(Buffer.from(result.channel, 'base64'));
      const files = Object.entries(result.files).map(([path, text]) => [path, Buffer.from(text, 'base64')] as const);
      return { end: result.end, log: result.log, files: new Map(files), ms: result.ms, ranOutOf: result.ranOutOf };
    } finally {
      clearInterval(renewal);
      this.redis.del(leaseKey(lease)).catch(() => {});
    }
  }

  async #deliver(upload: () => Promise<SuiteWork>, signal?: AbortSignal): Promise<QueueResult> {
    for (let uploads = 1; ; uploads++) {
      const work = await upload();
      this.#client ??= new QueueClient(
        this.redis.duplicate({ lazyConnect: false }).on('error', () => {}),
        suiteQueueName(),
        this.patienceSeconds,
        this.explain,
      );
      const result = await this.#client.deliver(work, signal);
      if (result.kind !== 'unable') return result;
      if (result.reason === 'blob-missing' && uploads < MOST_UPLOADS) continue;
      throw new SandboxError(result.reason, `A worker could not run the suite: ${result.message}`);
    }
  }

  async #send(tree: Snapshot): Promise<SuiteWork['start']> {
    const entries = await entriesToCopy(tree);
    return this.#fromServer(sendTree(this.redis, { ...tree, entries }));
  }

  #fromServer<T>(request: Promise<T>): Promise<T> {
    return unlessSilent(this.redis, this.patienceSeconds, request).catch((error) => {
      throw new SandboxError('queue-down', `The queue's server did not take the project: ${this.explain(error)}.`);
    });
  }
}

function faultOf(result: QueueResult): Extract<QueueResult, { kind: 'fault' }> {
  return result.kind === 'fault' ? result : MALFORMED;
}
