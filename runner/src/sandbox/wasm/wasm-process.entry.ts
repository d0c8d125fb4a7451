import { writeSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { cpuMs, type Sample, wallMs } from './clocks.ts';

/** With a smaller stack, recursion that CPython allows would kill the interpreter. */
const STACK_MB = 64;

const [threadScript = '', realmScript, assets] = process.argv.slice(2);

/** `process.exit` would wait for the thread, which may be blocked in a read. */
function die(): void {
  process.kill(process.pid, 'SIGKILL');
}

process.env.TZ = 'UTC';

// Python runs in the thread. This one stays free to report what it uses, and to notice that the runner is gone.
new Worker(threadScript, {
  workerData: { assets, realmScript },
  env: {},
  // Otherwise Node opens the process's own streams, which makes them non-blocking while the thread uses them.
  stdout: true,
  stderr: true,
  resourceLimits: { stackSizeMb: STACK_MB },
}).on('error', (error: Error) => {
  writeSync(2, `${error.message}\n`);
  die();
});

process.on('disconnect', die);
if (!process.connected) die();
// Ctrl-C reaches the whole process group, and the runner decides what becomes of a check in progress.
process.on('SIGINT', () => {});
process.on('message', () => {
  process.send?.({ wallMs: wallMs(), cpuMs: cpuMs(), residentBytes: process.memoryUsage.rss() } satisfies Sample);
});
