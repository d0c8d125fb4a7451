import { note, redraw } from './output.ts';

const WIDTH = 24;
const TERMINAL_INTERVAL_MS = 100;
const LOG_INTERVAL_MS = 10_000;

export interface Progress {
  advance(steps?: number): void;
  finish(): void;
}

/** A bar on a terminal, and an occasional line in a log. Work that ends quickly shows neither. */
export function startProgress(label: string, total: number): Progress {
  const isTerminal = process.stderr.isTTY;
  let done = 0;
  let shownAt = Date.now();
  return {
    advance(steps = 1) {
      done += steps;
      if (Date.now() - shownAt < (isTerminal ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS)) return;
      shownAt = Date.now();
      const filled = Math.min(WIDTH, Math.round((WIDTH * done) / total));
      (isTerminal ? redraw : note)(`${label} [${'#'.repeat(filled).padEnd(WIDTH, '-')}] ${done}/${total}`);
    },
    finish() {
      if (isTerminal) redraw('');
    },
  };
}
