import { AsyncLocalStorage } from 'node:async_hooks';
import { EventEmitter } from 'node:events';

export interface Progress {
  /** `total` is for work that learns of its size as it goes. */
  advance(steps?: number, total?: number): void;
  finish(): void;
}

/** A line of advice, the state of a step whose `total` is 0 until it is known, or the end of that step. */
export type ProgressEvent =
  | { kind: 'notice'; text: string }
  | { kind: 'progress'; label: string; done: number; total: number; startedAt: number }
  | { kind: 'progress-end'; label: string };

/** Notices and progress of work that has no listener of its own. The command line prints them; the API does not. */
export const events = new EventEmitter<{
  notice: [text: string];
  progress: [{ label: string; done: number; total: number; startedAt: number }];
  'progress-end': [];
}>();

const listeners = new AsyncLocalStorage<(event: ProgressEvent) => void>();

/** Sends all that `work` reports to one listener, so that works which run at once stay apart. */
export function reportingTo<T>(listener: ((event: ProgressEvent) => void) | undefined, work: () => T): T {
  return listener ? listeners.run(listener, work) : work();
}

function broadcast(event: ProgressEvent): void {
  if (event.kind === 'notice') events.emit('notice', event.text);
  else if (event.kind === 'progress') events.emit('progress', event);
  else events.emit('progress-end');
}

/** Emits a line of progress or advice. */
export function notify(text: string): void {
  (listeners.getStore() ?? broadcast)({ kind: 'notice', text });
}

export function startProgress(label: string, expected: number): Progress {
  // A pooled connection may call back from another work's context, so the listener is taken now.
  const send = listeners.getStore() ?? broadcast;
  const startedAt = Date.now();
  let done = 0;
  return {
    advance(steps = 1, total = expected) {
      done += steps;
      send({ kind: 'progress', label, done, total, startedAt });
    },
    finish: () => send({ kind: 'progress-end', label }),
  };
}

/** Set by the command line when a person is there to answer. */
export const terminal: {
  askHidden?(question: string): Promise<string>;
  confirm?(question: string): Promise<boolean>;
} = {};
