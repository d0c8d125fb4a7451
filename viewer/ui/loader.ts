import type { ReactiveControllerHost } from 'lit';
import { failure, loading } from './states.ts';

type State<T> = { kind: 'waiting' } | { kind: 'ready'; value: T } | { kind: 'failed'; error: unknown };

/** Holds the result of one piece of asynchronous work for an element, and drops results that come too late. */
export class Loader<T> {
  private key: unknown[] | null = null;
  private state: State<T> = { kind: 'waiting' };

  constructor(private readonly host: ReactiveControllerHost) {}

  get value(): T | undefined {
    return this.state.kind === 'ready' ? this.state.value : undefined;
  }

  /** Starts the work, unless it was last started for the same key. `keep` shows the old result meanwhile. */
  load(key: unknown[], work: () => Promise<T>, { keep = false } = {}): void {
    if (this.key?.every((part, index) => part === key[index])) return;
    this.key = key;
    if (!keep) this.state = { kind: 'waiting' };
    const settle = (state: State<T>): void => {
      if (this.key !== key) return;
      this.state = state;
      this.host.requestUpdate();
    };
    work().then(
      (value) => settle({ kind: 'ready', value }),
      (error: unknown) => settle({ kind: 'failed', error }),
    );
  }

  render(waiting: string, ready: (value: T) => unknown): unknown {
    if (this.state.kind === 'waiting') return loading(waiting);
    return this.state.kind === 'failed' ? failure(this.state.error) : ready(this.state.value);
  }
}
