import { knownChecks, type Task } from '../../../../shared/formats/task.ts';
import { changesBetween, countPassed } from '../../../../shared/judge/outcome.ts';
import { describeExpected, describeInput, describeObserved } from '../../../../shared/present/checks.ts';
import { describeConverted } from '../../../../shared/present/converted.ts';
import { OUTCOME_LABELS } from '../../../../shared/present/labels.ts';
import { reasonLabel } from '../../../../shared/present/reasons.ts';
import { describeRemoved, removedBy } from '../../../../shared/present/removed.ts';
import type { CheckReport } from '../../checking/report.ts';
import { formatFailure } from './failure.ts';

/** Beyond this many, a failure takes one line. */
const DETAILED_FAILURES = 25;

export function toCheckText(
  task: Task,
  { start, execution, outcome, reason, exchange, proposal }: CheckReport,
): string {
  if (!execution) return `${OUTCOME_LABELS[outcome]} (${reasonLabel(reason)}): ${exchange?.detail}\nNo check ran.`;
  const checks = knownChecks(task);
  let failures = 0;
  const rows = execution.results.map((result, index) => {
    if (result.status === 'passed') return `passed  ${result.id}`;
    const check = checks[index];
    const detail = check && ++failures <= DETAILED_FAILURES ? `\n${formatFailure(task.terms, check, result)}` : '';
    const fingerprint = result.fingerprint ? ` [${result.fingerprint}]` : '';
    return `${result.status.toUpperCase()}  ${result.id}: ${reasonLabel(result.reason)}${fingerprint}${detail}`;
  });
  const { recovered, broke } = changesBetween(start, execution);
  const subject = start?.candidate === execution.candidate ? ' on the starting code' : '';
  const changes = subject
    ? []
    : [`Fixed: ${recovered.join(', ') || 'none'}`, `Regressed: ${broke.join(', ') || 'none'}`];
  const verdict = `${OUTCOME_LABELS[outcome]}: ${countPassed(execution)} of ${checks.length} passed${subject}.`;
  const removed = describeRemoved(removedBy(task.terms, proposal));
  return [
    ...rows,
    '',
    ...changes,
    ...(removed ? [`Removed: ${removed}`] : []),
    verdict,
    ...[describeConverted(task.terms) ?? []].flat(),
  ].join('\n');
}

export function toCheckJson(
  task: Task,
  { start, execution, outcome, reason, exchange, proposal, run }: CheckReport,
): object {
  const checks = knownChecks(task);
  const { recovered, broke } = changesBetween(start, execution);
  return {
    task: task.id,
    run,
    contract: task.contract,
    outcome,
    reason,
    detail: exchange?.detail,
    passed: countPassed(execution),
    total: checks.length,
    converted: task.terms.converted,
    fixed: recovered,
    regressed: broke,
    removed: removedBy(task.terms, proposal),
    runtime: execution?.runtime ?? null,
    checks: (execution?.results ?? []).map(({ observation, ...result }, index) => {
      const check = checks[index];
      if (result.status === 'passed' || !check || !observation) return result;
      const { calls, requests } = observation;
      const [input, expected] = [describeInput(check), describeExpected(check)];
      return { ...result, input, expected, observed: describeObserved(check, observation), calls, requests };
    }),
  };
}
