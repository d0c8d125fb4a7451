import { EventEmitter } from 'node:events';

export interface Progress {
  /** `total` is for work that learns of its size as it goes. */
  advance(steps?: number, total?: number): void;
  finish(): void;
}

/** Notices and progress. The command line prints them; the API does not. */
export const events = new EventEmitter<{
  notice: [text: string];
  progress: [{ label: string; done: number; total: number; startedAt: number }];
  'progress-end': [];
}>();

/** Emits a line of progress or advice. */
export function notify(text: string): void {
  events.emit('notice', text);
}

export function startProgress(label: string, expected: number): Progress {
  const startedAt = Date.now();
  let done = 0;
  return {
    advance(steps = 1, total = expected) {
      done += steps;
      events.emit('progress', { label, done, total, startedAt });
    },
    finish: () => events.emit('progress-end'),
  };
}

/** Set by the command line when a person is there to answer. */
export const terminal: { askHidden?(question: string): Promise<string> } = {};
