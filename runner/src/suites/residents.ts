import pLimit, { type LimitFunction } from 'p-limit';
import type { Environment } from '../environments/environment.ts';
import { takePlace } from '../system/concurrency.ts';
import { Resident, type Stay } from './resident.ts';

/** A waiting runner holds one of the sandbox's jobs, which another check may need. */
const IDLE_MS = 3000;

/** Lends waiting runners to the tries that they can make, and fresh environments to the others. */
export class Residents {
  readonly #idle = new Map<Resident, NodeJS.Timeout>();
  readonly #closing: Promise<void>[] = [];
  readonly #turns: LimitFunction;
  #isInUse = false;
  #refusals = 0;

  constructor(private readonly jobs: number) {
    this.#turns = pLimit(jobs);
  }

  async lend(open: () => Promise<Environment>, stay: Stay | undefined): Promise<Environment> {
    // Taking turns here would keep the sandbox from starting the next environment meanwhile.
    if (this.#refusals > this.jobs) this.#isInUse = false;
    else if (stay) this.#isInUse = true;
    if (!this.#isInUse) return open();
    const free = await takePlace(this.#turns);
    try {
      const place = await this.#place(open, stay);
      return { ...place, close: () => place.close().finally(free) };
    } catch (error) {
      free();
      throw error;
    }
  }

  async close(): Promise<void> {
    for (const resident of this.#idle.keys()) this.#dismiss(resident);
    await Promise.all(this.#closing);
  }

  async #place(open: () => Promise<Environment>, stay: Stay | undefined): Promise<Environment> {
    const idle = [...this.#idle.keys()];
    const waiting = stay && idle.find((each) => each.accepts(stay));
    if (waiting) this.#wake(waiting);
    else if (idle[0] && idle.length + this.#turns.activeCount > this.jobs) this.#dismiss(idle[0]);
    if (!stay) return open();
    const resident = waiting ?? new Resident(await open(), stay);
    return { ...resident.placeFor(stay), close: async () => this.#takeBack(resident) };
  }

  #takeBack(resident: Resident): void {
    this.#refusals = resident.hasDeclined ? this.#refusals + 1 : 0;
    const dismiss = (): void => this.#dismiss(resident);
    if (resident.isWaiting) this.#idle.set(resident, setTimeout(dismiss, IDLE_MS));
    else dismiss();
  }

  #wake(resident: Resident): void {
    clearTimeout(this.#idle.get(resident));
    this.#idle.delete(resident);
  }

  #dismiss(resident: Resident): void {
    this.#wake(resident);
    const closing = resident.close();
    closing.catch(() => {});
    this.#closing.push(closing);
  }
}
