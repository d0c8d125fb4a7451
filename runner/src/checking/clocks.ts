import type { Observation } from '../../../shared/formats/observation.ts';
import type { Check, Terms } from '../../../shared/formats/task.ts';
import { judge } from '../../../shared/judge/status.ts';
import type { Calls, Job } from '../sandbox/sandbox.ts';

/** What can read the machine's clock where the harness cannot give it the check's: other programs, and native code. */
const OTHER_READERS =
  /\b(subprocess|popen|os\.system|ctypes|cffi|datetime64|duckdb|apsw)\b|create_subprocess|sqlite3\.Connection\(/;
const OWN_READERS = /\b(time|datetime|sqlite3|getmtime|st_mtime)\b/;
const WRONG_RESULTS = ['wrong-value', 'exception', 'exit', 'wrong-api-call', 'input-changed'];

const CLASH: Observation['end'] = {
  kind: 'fault',
  fault: 'harness',
  detail:
    "The check fails on its simulated clock and passes on the machine's, which another program or native code may " +
    'have read. Give it clock = "real".',
};

interface Observed {
  terms: Terms;
  checks: Check[];
  job: Job;
  observations: Observation[];
}

/**
 * Code that may see two clocks has its failed checks tried on the machine's alone. A pass there is no pass of the
 * check, which may rest on the simulated date. It only shows that the failure may be ours.
 */
export async function withoutClockClashes(
  { terms, checks, job, observations }: Observed,
  calls: Calls,
  signal?: AbortSignal,
): Promise<Observation[]> {
  const reasonAt = (at: number, seen: Observation | undefined): string =>
    seen ? judge(terms, checks[at] as Check, seen).reason : '';
  const sources = Object.entries(job.files).flatMap(([path, text]) => (path.endsWith('.py') ? text : []));
  const doubted = [...job.checks.entries()].filter(([at, { input }]) => {
    const mentions = (words: RegExp): boolean =>
      [...sources, ...input.setup, input.call ?? ''].some((text) => words.test(text));
    if (input.clock === 'real' || !mentions(OTHER_READERS) || !mentions(OWN_READERS)) return false;
    return WRONG_RESULTS.includes(reasonAt(at, observations[at]));
  });
  if (doubted.length === 0) return observations;
  const onRealClock = doubted.map(([, check]) => ({ ...check, input: { ...check.input, clock: 'real' as const } }));
  const again = await calls.execute({ ...job, checks: onRealClock }, { signal });
  const settled = [...observations];
  for (const [turn, [at]] of doubted.entries()) {
    const second = again[turn];
    if (second?.end.kind === 'fault') settled[at] = second;
    else if (reasonAt(at, second) === 'as-expected') settled[at] = { end: CLASH, ms: second?.ms ?? 0 };
  }
  return settled;
}
