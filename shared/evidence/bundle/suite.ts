import { canonicalJson } from '../../digest.ts';
import type { Execution } from '../../formats/result.ts';
import type { Run } from '../../formats/run.ts';
import { baselineOfTask } from '../../judge/analysis/baseline.ts';
import { findUnpatchedFile } from '../../judge/suite/patch.ts';
import { judgeSuite, toSuiteResults } from '../../judge/suite/verdict.ts';
import { excerpt } from '../../text.ts';
import { findAnalysisMismatch } from '../analysis.ts';

/** Judges each recorded execution of a suite again, and says where the record disagrees. */
export function findSuiteMismatches(run: Run): string[] {
  const ofAttempts = run.attempts.flatMap(({ number, execution, proposal }) => [
    ...guarded(`attempt ${number}`, () => execution && findMismatch(run, execution)),
    ...guarded(`attempt ${number}`, () => {
      const { suite } = execution ?? {};
      if (!suite?.analysis || !run.start?.suite) return null;
      const baseline = baselineOfTask(toSuiteResults(run.task, run.start.suite, suite));
      return findAnalysisMismatch(suite.analysis, baseline, proposal?.change?.patch ?? '', suite.setAside);
    }),
    ...guarded(`attempt ${number}`, () => {
      const path = proposal && findUnpatchedFile(proposal);
      return path && `has a text of ${excerpt(path, 200)} that its patch does not give`;
    }),
  ]);
  return [...guarded('the starting code', () => run.start && findMismatch(run, run.start)), ...ofAttempts];
}

/** A forged record can hold anything, such as a tree with no try. */
function guarded(label: string, find: () => string | null | undefined): string[] {
  try {
    const mismatch = find();
    return mismatch ? [`The record of ${label} ${mismatch}.`] : [];
  } catch (error) {
    return [`The record of ${label} cannot be judged (${excerpt(String(error), 200)}).`];
  }
}

function findMismatch({ task, start }: Run, execution: Execution): string | null {
  const { suite } = execution;
  if (!suite || !start?.suite) return 'has no results of the suite';
  if (suite.trees.start !== start.suite.trees.start) return 'was compared with other starting code';
  const tests = execution.results.slice(task.terms.outline.length);
  if (!task.hidden) {
    const isClean = tests.length > 0 && tests.every(({ status }) => status === 'passed');
    return suite.findings.outcome === 'passed' && !isClean ? 'is recorded as passed, and not all its tests are' : null;
  }
  const isGated = execution !== start && task.terms.suite?.gate !== undefined;
  if (isGated !== (suite.trees.head !== undefined)) return "does not follow the task's rules";
  const { findings, results } = judgeSuite(task, start.suite, suite);
  if (canonicalJson(findings) !== canonicalJson(suite.findings)) {
    return `says ${suite.findings.outcome} (${suite.findings.reason}), with lists of tests; its tries give ${findings.outcome} (${findings.reason}), or other lists`;
  }
  return canonicalJson(results) === canonicalJson(tests) ? null : 'has statuses of tests that its tries do not give';
}
