import { toCandidate } from '../../../shared/contract.ts';
import { digestOf } from '../../../shared/digest.ts';
import type { Files } from '../../../shared/formats/common.ts';
import type { Observation } from '../../../shared/formats/observation.ts';
import type { Execution } from '../../../shared/formats/result.ts';
import { type Check, knownChecks, type Task, type Terms } from '../../../shared/formats/task.ts';
import { toResult } from '../../../shared/judge/status.ts';
import { callsOf, type ExecuteOptions, type Job, type Sandbox } from '../sandbox/sandbox.ts';

const LOST: Observation = { end: { kind: 'fault', fault: 'sandbox-lost', detail: 'no observation came back' }, ms: 0 };

/** Runs a task's checks, or the given ones, on its starting files with `changed` laid over them. */
export async function executeChecks(
  task: Task,
  changed: Files,
  sandbox: Sandbox,
  { checks = knownChecks(task), ...options }: ExecuteOptions & { checks?: Check[] } = {},
): Promise<Execution> {
  const job = planJob(task.terms, changed, checks);
  const runtime = await callsOf(sandbox).prepare(job.image);
  const observations = checks.length === 0 ? [] : await callsOf(sandbox).execute(job, options);
  const results = await Promise.all(
    checks.map((check, index) => toResult(task.terms, check, observations[index] ?? LOST)),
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
