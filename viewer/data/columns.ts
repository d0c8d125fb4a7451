import { toCandidate } from '../../shared/contract.ts';
import type { Files } from '../../shared/formats/common.ts';
import type { CheckResult, Execution } from '../../shared/formats/result.ts';
import type { Attempt, Run } from '../../shared/formats/run.ts';
import { type Changes, changesBetween } from '../../shared/judge/outcome.ts';

/** One version of the code in a run, with its checks: the starting code, or an attempt. */
export interface Column {
  /** 0 for the starting code. */
  number: number;
  name: string;
  attempt: Attempt | null;
  /** The whole project. `null` when the attempt gave no proposal. */
  files: Files | null;
  execution: Execution | null;
  results: Map<string, CheckResult>;
  /** Against the attempt that it corrects, or else against the starting code. */
  changes: Changes;
}

function nameOf(run: Run, { number, kind }: Attempt): string {
  if (run.origin === 'reference' && run.attempts.length === 1)
    return run.model === 'reference' ? 'Reference' : 'Baseline';
  return kind === 'correction' ? `Attempt ${number} (correction)` : `Attempt ${number}`;
}

function byId(execution: Execution | null): Map<string, CheckResult> {
  return new Map(execution?.results.map((result) => [result.id, result]));
}

/** A test whose file does not load on the starting code has no result there, so a suite's own findings say what moved. */
function changesOf({ execution }: Attempt, corrected: Execution | null | undefined, start: Execution | null): Changes {
  const changes = changesBetween(corrected ?? start, execution);
  const findings = corrected ? undefined : execution?.suite?.findings;
  return findings ? { ...changes, recovered: [...new Set([...changes.recovered, ...findings.fixed])] } : changes;
}

export function toColumns(run: Run): Column[] {
  const { start, attempts } = run;
  const { terms } = run.task;
  const first: Column = {
    number: 0,
    name: start?.cachedAt ? 'Starting code (cached)' : 'Starting code',
    attempt: null,
    files: terms.files,
    execution: start,
    results: byId(start),
    changes: { recovered: [], broke: [] },
  };
  const rest = attempts.map((attempt, index): Column => {
    const corrected = attempt.kind === 'correction' ? attempts[index - 1]?.execution : null;
    return {
      number: attempt.number,
      name: nameOf(run, attempt),
      attempt,
      files: attempt.proposal && toCandidate(terms, attempt.proposal.files),
      execution: attempt.execution,
      results: byId(attempt.execution),
      changes: changesOf(attempt, corrected, start),
    };
  });
  return [first, ...rest];
}
