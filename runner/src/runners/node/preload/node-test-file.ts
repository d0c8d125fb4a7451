import { runControl } from './control.ts';
import { listenToTests, TestEvents } from './node-test-events.ts';
import { note, textOf } from './run.ts';

/** Set for the process in which node:test runs one file. */
export const TEST_FILE = 'PATCHDESK_TEST_FILE';

/** Runs in the process of one test file. The runner's own process reads these notes once this one has ended. */
export function reportOwnFile(): void {
  const file = process.env[TEST_FILE] as string;
  delete process.env[TEST_FILE];
  const waiting: object[] = [];
  const events = new TestEvents((result) => waiting.push(result));
  let [hasTests, hasRunDry] = [false, false];
  let uncaught: unknown;
  listenToTests(() => {
    hasTests = true;
    return events.hear;
  });
  process.on('beforeExit', () => {
    hasRunDry = true;
  });
  process.on('uncaughtExceptionMonitor', (error) => {
    uncaught ??= error;
  });
  process.on('exit', () => {
    const isWhole = hasTests ? events.hasEnded : hasRunDry;
    const hasEnded = isWhole || (events.pending === 0 && isExitCalledBy(file));
    if (hasTests) runControl();
    note({ kind: 'file', results: waiting, hasEnded, uncaught: textOf(uncaught) });
  });
}

/** A file may end itself once its tests are done. The code under test may not end it. */
export function isExitCalledBy(file: string): boolean {
  const frames = new Error().stack?.split('\n') ?? [];
  const exit = frames.findIndex((frame) => /\bat process\.exit\b/.test(frame));
  return exit >= 0 && frames[exit + 1]?.includes(`${file}:`) === true;
}
