import type { Stop } from '../journal/records.ts';

/** How far a campaign has stopped. Each degree includes those before it, and the first cause is the one that counts. */
export class StopController {
  #stop: Stop | null = null;
  readonly #asking = new AbortController();
  readonly #checking = new AbortController();
  readonly #waiting = new AbortController();

  get stop(): Stop | null {
    return this.#stop;
  }

  get signals(): { asking: AbortSignal; checking: AbortSignal; waiting: AbortSignal } {
    return { asking: this.#asking.signal, checking: this.#checking.signal, waiting: this.#waiting.signal };
  }

  /** No new call and no new run. Replies that are on their way are still stored and checked. */
  stopAsking(stop: Stop): void {
    this.#stop ??= stop;
    this.#asking.abort();
  }

  /** No more checks. Replies that are on their way are stored, for `resume` to check. */
  stopChecking(stop: Stop): void {
    this.stopAsking(stop);
    this.#checking.abort();
  }

  /** Calls in flight are given up, and become `uncertain`. */
  stopWaiting(stop: Stop, cause?: unknown): void {
    this.stopChecking(stop);
    this.#waiting.abort(cause);
  }
}
