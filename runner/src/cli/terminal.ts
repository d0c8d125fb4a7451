import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { events, terminal } from '../system/events.ts';
import { note, redraw } from './output.ts';

const WIDTH = 24;
const TERMINAL_INTERVAL_MS = 100;
const LOG_INTERVAL_MS = 10_000;

/** Progress is a bar on a terminal, and an occasional line in a log. Work that ends quickly shows neither. */
export function attachTerminal(): void {
  const isTerminal = process.stderr.isTTY;
  let shownAt = 0;
  events.on('notice', note);
  events.on('progress', ({ label, done, total, startedAt }) => {
    if (Date.now() - Math.max(shownAt, startedAt) < (isTerminal ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS)) return;
    shownAt = Date.now();
    const filled = Math.min(WIDTH, Math.round((WIDTH * done) / total));
    (isTerminal ? redraw : note)(
      total ? `${label} [${'#'.repeat(filled).padEnd(WIDTH, '-')}] ${done}/${total}` : `${label}: ${done}`,
    );
  });
  if (isTerminal) events.on('progress-end', () => redraw(''));
  if (isTerminal && process.stdin.isTTY) Object.assign(terminal, { askHidden, confirm });
}

async function confirm(question: string): Promise<boolean> {
  note(`${question} [y/N]`);
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const left = new Promise<string>((resolve) => lines.once('close', () => resolve('')));
  const answer = await Promise.race([lines.question('').catch(() => ''), left]).finally(() => lines.close());
  return /^y(es)?$/i.test(answer.trim());
}

async function askHidden(question: string): Promise<string> {
  const silence = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: process.stdin, output: silence, terminal: true });
  process.stderr.write(question);
  try {
    const left = new Promise<string>((resolve) => lines.once('close', () => resolve('')));
    return (await Promise.race([lines.question('').catch(() => ''), left])).trim();
  } finally {
    lines.close();
    process.stderr.write('\n');
  }
}
