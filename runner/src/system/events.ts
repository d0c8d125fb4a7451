import { EventEmitter } from 'node:events';

export interface Progress {
  advance(steps?: number): void;
  finish(): void;
}

/** What the runner has to say while it works. The command line prints it; a program that uses the API hears nothing. */
export const events = new EventEmitter<{
  notice: [text: string];
  progress: [{ label: string; done: number; total: number; startedAt: number }];
  'progress-end': [];
}>();

/** A line of progress or advice. */
export function notify(text: string): void {
  events.emit('notice', text);
}

export function startProgress(label: string, total: number): Progress {
  const startedAt = Date.now();
  let done = 0;
  return {
    advance(steps = 1) {
      done += steps;
      events.emit('progress', { label, done, total, startedAt });
    },
    finish: () => events.emit('progress-end'),
  };
}

/** Set by the command line when a person is there to answer. */
export const terminal: { askHidden?(question: string): Promise<string> } = {};
