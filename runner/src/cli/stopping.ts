import { STOP_SIGNALS } from '../sandbox/open.ts';
import { Exit, StoppedError } from '../system/errors.ts';

/** The first signal stops the work, which then cleans up. A second ends the process. */
export async function untilStopped<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const stop = new AbortController();
  const onSignal = (): void =>
    stop.signal.aborted ? process.exit(Exit.inconclusive) : stop.abort(new StoppedError('Stopped early.'));
  for (const signal of STOP_SIGNALS) process.on(signal, onSignal);
  try {
    return await work(stop.signal);
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, onSignal);
  }
}
