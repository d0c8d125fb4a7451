import { toCandidate } from '../../../shared/contract.ts';
import { digestOf } from '../../../shared/digest.ts';
import type { Files } from '../../../shared/formats/common.ts';
import type { Observation } from '../../../shared/formats/observation.ts';
import type { Execution } from '../../../shared/formats/result.ts';
import { type Check, knownChecks, type Task, type Terms } from '../../../shared/formats/task.ts';
import { toResult } from '../../../shared/judge/status.ts';
import { type Calls, callsOf, type ExecuteOptions, type Job, type Sandbox } from '../sandbox/sandbox.ts';
import { withoutClockClashes } from './clocks.ts';

const LOST: Observation = { end: { kind: 'fault', fault: 'sandbox-lost', detail: 'no observation came back' }, ms: 0 };

interface Choices extends ExecuteOptions {
  checks?: Check[];
  /** In place of one execution of the whole job. */
  observe?(calls: Calls, job: Job): Promise<Observation[]>;
}

/** Runs a task's checks, or the given ones, on its starting files with `changed` laid over them. */
export async function executeChecks(
  task: Task,
  changed: Files,
  sandbox: Sandbox,
  { checks = knownChecks(task), observe, ...options }: Choices = {},
): Promise<Execution> {
  const job = planJob(task.terms, changed, checks);
  const calls = callsOf(sandbox);
  const runtime = await calls.prepare(job.image);
  const seen = checks.length === 0 ? [] : await (observe ? observe(calls, job) : calls.execute(job, options));
  const observations = checks.map((_, index) => seen[index] ?? LOST);
  const settled = await withoutClockClashes({ terms: task.terms, checks, job, observations }, calls, options.signal);
  const results = await Promise.all(
    checks.map((check, index) => toResult(task.terms, check, settled[index] as Observation)),
  );
  return { candidate: await digestOf(job.files), runtime, results };
}

/** Copies fields one by one, so that nothing a check expects can reach a sandbox by accident. */
export function planJob(terms: Terms, changed: Files, checks: Check[]): Job {
  return {
    files: toCandidate(terms, changed),
    binary: terms.binary,
    limits: terms.limits,
    image: terms.image,
    checks: checks.map((check) => ({
      input: {
        setup: [terms.setup, check.setup ?? ''].filter(Boolean),
        call: check.call,
        run: check.run,
        stdin: check.stdin,
        watch: check.unchanged ?? [],
        api: terms.api,
        freeSleep: Boolean(check.sleeps ?? check.http ?? check.exchange),
        clock: check.clock ?? (check.sleeps?.length ? 'still' : undefined),
      },
      script: { exchange: check.exchange ?? [], http: check.http },
    })),
  };
}
