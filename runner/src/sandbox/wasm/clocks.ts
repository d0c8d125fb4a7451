import type { Usage } from './frames.ts';

/** What a worker reports when the runner asks in the middle of a check. */
export interface Sample extends Usage {
  residentBytes: number;
}

/** The same in every thread, which `performance.now` is not. */
export function wallMs(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}

export function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/**
 * The time that a check is charged. Python under Emscripten waits by spinning, so blocked time is CPU time. The
 * process's CPU time includes V8's compiler thread, and can therefore run ahead of the wall clock.
 */
export function chargedMs(start: Usage, now: Usage): number {
  return Math.min(now.cpuMs - start.cpuMs, now.wallMs - start.wallMs);
}
