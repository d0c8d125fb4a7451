import { STREAM_LIMIT_BYTES } from '../../../../shared/formats/observation.ts';
import { CHANNEL_LIMIT_BYTES } from '../conversation.ts';
import { harnessSources } from '../harness.ts';
import type { Job } from '../sandbox.ts';

/** A supervisor exits after this long without input, so it cannot outlive a dead runner. */
export const IDLE_SECONDS = 90;

/**
 * Which modules the supervisor imports ahead of its checks. Each one makes every fork slower, and each one left out
 * is imported anew by every check that needs it. The choice depends on the job alone, never on earlier jobs.
 */
export type Preload = 'usual' | 'heavy' | 'packages';

const PACKAGES = ['requests', 'httpx', 'httpcore', 'pydantic.main', 'pydantic.fields'];
const NEEDS_PACKAGES = /\b(?:import|from) +(?:requests|httpx|pydantic)\b/;
const NEEDS_HEAVY =
  /\b(?:import|from) +(?:asyncio|dataclasses|datetime|decimal|email|fractions|http|logging|statistics|urllib|uuid)\b|\bawait\b/;

export function preloadFor(job: Job): Preload {
  const texts = [...Object.values(job.files), ...job.checks.flatMap(({ input }) => [...input.setup, input.call ?? ''])];
  if (texts.some((text) => NEEDS_PACKAGES.test(text))) return 'packages';
  return texts.some((text) => NEEDS_HEAVY.test(text)) ? 'heavy' : 'usual';
}

/** The program that `python3 -c` starts with. */
export function bootProgram(): string {
  return harnessSources()['supervisor/boot.py'] ?? '';
}

/** What the boot program reads: the harness itself, and the settings of its supervisor. */
export function bootSettings(preload: Preload): string {
  return JSON.stringify({
    sources: harnessSources(),
    heavy: preload !== 'usual',
    packages: preload === 'packages' ? PACKAGES : [],
    streamLimit: STREAM_LIMIT_BYTES,
    channelLimit: CHANNEL_LIMIT_BYTES,
    idleSeconds: IDLE_SECONDS,
  });
}

/** Each further arena of the C library's allocator would count against a check's memory. */
export const SUPERVISOR_ENV = { MALLOC_ARENA_MAX: '1' };
