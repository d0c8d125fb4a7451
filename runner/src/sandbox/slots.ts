import pLimit, { type LimitFunction } from 'p-limit';
import type { Environment } from '../environments/environment.ts';
import { takePlace } from '../system/concurrency.ts';
import { SandboxError } from './sandbox.ts';

/** Keeps at most `jobs` environments open at once, and closes those that remain when the sandbox closes. */
export class EnvironmentSlots {
  readonly #limit: LimitFunction;
  readonly #open = new Set<Promise<Environment>>();
  #isClosed = false;

  constructor(jobs: number) {
    this.#limit = pLimit(jobs);
  }

  async open(make: () => Promise<Environment>): Promise<Environment> {
    const free = await takePlace(this.#limit);
    const release = (): void => {
      this.#open.delete(opening);
      free();
    };
    const made = this.#isClosed ? Promise.reject(new SandboxError('closed', 'The sandbox was closed.')) : make();
    const opening: Promise<Environment> = made.then((environment) => {
      let closing: Promise<void> | undefined;
      return { ...environment, close: () => (closing ??= environment.close().finally(release)) };
    });
    this.#open.add(opening);
    opening.catch(release);
    return opening;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled([...this.#open].map(async (opening) => (await opening).close()));
  }
}
