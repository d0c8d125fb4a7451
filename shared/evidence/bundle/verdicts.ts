import { isSameJson } from '../../digest.ts';
import type { CheckResult, Execution } from '../../formats/result.ts';
import type { Attempt, Run } from '../../formats/run.ts';
import { type Check, knownChecks, type Terms } from '../../formats/task.ts';
import { outcomeOf, selectAttempt } from '../../judge/outcome.ts';
import { toResult } from '../../judge/status.ts';
import { summarizeRun } from '../../judge/summary.ts';
import { excerpt } from '../../text.ts';
import type { Listed } from '../index/format.ts';
import type { Problem } from '../problems.ts';
import { RUN } from './format.ts';

export interface Recomputed {
  problems: Problem[];
  checks: { recomputed: number; withheld: number };
}

/** Computes every status, fingerprint and outcome again, and the index's summary if there is one. */
export async function recomputeVerdicts(run: Run, listed?: Listed['summary']): Promise<Recomputed> {
  const mismatches: string[] = [];
  const checks = { recomputed: 0, withheld: 0 };
  const known = new Map(knownChecks(run.task).map((check) => [check.id, check]));
  const recompute = async (execution: Execution | null, label: string): Promise<void> => {
    const results = execution?.results ?? [];
    const calls = execution?.suite ? results.slice(0, run.task.terms.outline.length) : results;
    checks[run.task.hidden ? 'recomputed' : 'withheld'] += results.length - calls.length;
    for (const result of calls) {
      const check = known.get(result.id);
      checks[check ? 'recomputed' : 'withheld']++;
      const mismatch = check ? await findResultMismatch(run.task.terms, check, result) : findWithheldMismatch(result);
      if (mismatch) mismatches.push(`Check ${excerpt(result.id, 80)} of ${label} ${mismatch}.`);
    }
  };
  await recompute(run.start, 'the starting code');
  for (const attempt of run.attempts) {
    await recompute(attempt.execution, `attempt ${attempt.number}`);
    const mismatch = findAttemptMismatch(attempt);
    if (mismatch) mismatches.push(`Attempt ${attempt.number} ${mismatch}.`);
  }
  if (run.task.terms.suite) mismatches.push(...(await import('./suite.ts')).findSuiteMismatches(run));
  const selected = selectAttempt(run.attempts).outcome;
  if (run.outcome !== selected)
    mismatches.push(`The run is recorded as ${run.outcome}; its attempts give ${selected}.`);

  const problems = mismatches.map(
    (detail): Problem => ({ question: 'verdicts', code: 'wrong-verdict', file: RUN, detail }),
  );
  if (listed && !isSameJson(listed, await summarizeRun(run))) {
    const detail = 'The summary in the index is not the summary of this run.';
    problems.push({ question: 'verdicts', code: 'wrong-summary', file: RUN, detail });
  }
  return { problems, checks };
}

async function findResultMismatch(terms: Terms, check: Check, recorded: CheckResult): Promise<string | null> {
  if (!recorded.observation) return 'has no observation';
  let result: CheckResult;
  try {
    result = await toResult(terms, check, recorded.observation);
  } catch (error) {
    // The runner reads a task strictly, but a forged check can hold anything.
    return `cannot be judged (${excerpt(String(error), 200)})`;
  }
  if (result.status !== recorded.status || result.reason !== recorded.reason) {
    return `is recorded as ${recorded.status} (${recorded.reason}); its observation gives ${result.status} (${result.reason})`;
  }
  return result.fingerprint === recorded.fingerprint ? null : 'has a fingerprint that its observation does not give';
}

function findWithheldMismatch({ status, reason }: CheckResult): string | null {
  return (status === 'passed') === (reason === 'as-expected')
    ? null
    : `is recorded as ${status} for the reason ${reason}`;
}

function findAttemptMismatch({ execution, outcome, reason }: Attempt): string | null {
  if (!execution)
    return outcome === 'passed' || outcome === 'failed' ? `is recorded as ${outcome}, and nothing ran` : null;
  const computed = outcomeOf(execution);
  if (computed.outcome === outcome && computed.reason === reason) return null;
  return `is recorded as ${outcome} (${reason}); its checks give ${computed.outcome} (${computed.reason})`;
}
