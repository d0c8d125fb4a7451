import type { Observation } from '../../../../shared/formats/observation.ts';
import type { CheckResult, Execution } from '../../../../shared/formats/result.ts';
import { type Check, knownChecks, type Task } from '../../../../shared/formats/task.ts';
import type { Finding, NearMiss } from '../../../../shared/formats/validation.ts';
import { countPassed } from '../../../../shared/judge/outcome.ts';
import { firstDifference } from '../../../../shared/judge/values/compare.ts';
import { parseValue } from '../../../../shared/judge/values/parse.ts';
import { orNull } from '../../../../shared/judge/values/value.ts';
import { describeExpected, describeObserved } from '../../../../shared/present/checks.ts';
import { REASON_LABELS } from '../../../../shared/present/reasons.ts';
import { excerpt, plural } from '../../../../shared/text.ts';

const FAILURES_SHOWN = 3;
const CATCHES_KEPT = 20;
const VALUE_LENGTH = 200;

/** A finding with its explanation for the task's author. `detail` can quote hidden checks, so it is never published. */
export type ExplainedFinding = Finding & { detail?: string };

type Topic = Pick<Finding, 'rule' | 'subject'>;

export function referencePasses(task: Task, execution: Execution): ExplainedFinding {
  const failed = execution.results.filter(({ status }) => status === 'failed');
  const lines = failed.slice(0, FAILURES_SHOWN).map((result) => describeFailure(task, result));
  if (failed.length > lines.length) lines.push(`and ${plural(failed.length - lines.length, 'more check')}`);
  const fault = [...lines, 'Correct reference/, or what these checks expect.'].join('\n');
  return toFinding({ rule: 'reference-passes' }, [execution], failed.length > 0 ? fault : null);
}

/** A model that sent the reference word for word would be rejected before any check ran. */
export function referenceRejected(why: string): ExplainedFinding {
  return { rule: 'reference-passes', result: 'broken', detail: `As a proposal it would be rejected: ${why}` };
}

export function referenceRepeats(task: Task, first: Execution, second: Execution): ExplainedFinding {
  const unsteady = knownChecks(task).filter(
    (check, index) => !isAlike(check, first.results[index], second.results[index]),
  );
  const ids = unsteady.map(({ id }) => id).join(', ');
  const fault = `The two runs differ on ${ids}. Remove what depends on chance, or pass it in as an argument.`;
  return toFinding({ rule: 'reference-repeats' }, [second, first], unsteady.length > 0 ? fault : null);
}

/** Where the right answer is a question, there need be no fault for the checks to show. */
export function hasNothingToRepair({ terms }: Task, start: Execution): boolean {
  return terms.decision === 'clarify' && passesAll(start);
}

export function startFails(task: Task, execution: Execution): ExplainedFinding {
  if (hasNothingToRepair(task, execution)) return skipped('start-fails', 'The right answer is a question.');
  const fault = 'start/ passes every check. Add a check that shows the fault.';
  return toFinding({ rule: 'start-fails' }, [execution], passesAll(execution) ? fault : null);
}

export function nearMissFails(name: string, execution: Execution): ExplainedFinding {
  const fault = `near-miss/${name}/ passes every check. Add a check that tells it from a correct repair.`;
  const finding = toFinding(
    { rule: 'near-miss-fails', subject: name },
    [execution],
    passesAll(execution) ? fault : null,
  );
  const neverLoads = execution.results.every(
    ({ observation }) => observation?.end.kind === 'raised' && observation.end.phase === 'setup',
  );
  return neverLoads ? { ...finding, detail: 'It fails during setup, so it says nothing about the checks.' } : finding;
}

export function toNearMiss(name: string, diff: string, { results }: Execution): NearMiss {
  const failed = results.filter(({ status }) => status === 'failed');
  return { name, diff, caughtBy: failed.slice(0, CATCHES_KEPT).map(({ id }) => id) };
}

export function requirementsCovered({ terms }: Task): ExplainedFinding[] {
  if (terms.decision === 'clarify' && terms.outline.length === 0) return [];
  const covered = new Set(terms.outline.flatMap(({ covers }) => covers));
  return terms.requirements.map(({ id }) =>
    covered.has(id)
      ? { rule: 'covered', subject: id, result: 'held' }
      : { rule: 'covered', subject: id, result: 'broken', detail: `Add a check with covers = ["${id}"].` },
  );
}

export function skipped(name: Finding['rule'], detail: string): ExplainedFinding {
  return { rule: name, result: 'skipped', detail };
}

/** Returns an inconclusive finding if any of the results was not observed. */
export function inconclusiveFinding(topic: Topic, results: CheckResult[]): ExplainedFinding | undefined {
  const lost = results.find(({ status }) => status === 'inconclusive');
  if (!lost) return undefined;
  const end = lost.observation?.end;
  const cause = end?.kind === 'fault' ? `\n${end.detail}` : '';
  const detail = `Check ${lost.id} was not observed: ${REASON_LABELS[lost.reason]}.${cause}`;
  return { ...topic, result: 'inconclusive', detail };
}

function toFinding(topic: Topic, executions: [Execution, ...Execution[]], fault: string | null): ExplainedFinding {
  const results = executions.flatMap((execution) => execution.results);
  const counts = { passed: countPassed(executions[0]), total: executions[0].results.length };
  const decided: ExplainedFinding =
    fault === null ? { ...topic, result: 'held' } : { ...topic, result: 'broken', detail: fault };
  return { ...(inconclusiveFinding(topic, results) ?? decided), ...counts };
}

function passesAll(execution: Execution): boolean {
  return countPassed(execution) === execution.results.length;
}

function describeFailure(task: Task, { id, reason, observation }: CheckResult): string {
  const check = knownChecks(task).find((each) => each.id === id);
  if (!check || !observation) return `${id}: ${REASON_LABELS[reason]}`;
  const inline = (text: string): string => excerpt(text.replaceAll('\n', '; '), VALUE_LENGTH);
  const [expected, observed] = [describeExpected(check), describeObserved(check, observation)].map(inline);
  return `${id}: ${REASON_LABELS[reason]}\n  expected: ${expected}\n  observed: ${observed}`;
}

function isAlike(check: Check, first: CheckResult | undefined, second: CheckResult | undefined): boolean {
  if (first?.reason !== second?.reason) return false;
  const [one, other] = [first, second].map((result) => returnedValue(result?.observation));
  if (one === undefined || other === undefined || one === other) return true;
  // A tolerance would hide the drift that this rule looks for.
  return orNull(() => firstDifference(parseValue(one), parseValue(other), { match: check.match }) === null) === true;
}

function returnedValue(observation: Observation | undefined): string | undefined {
  return observation?.end.kind === 'returned' ? observation.end.value : undefined;
}
