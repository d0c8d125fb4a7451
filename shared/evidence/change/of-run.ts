import type { Change } from '../../formats/change.ts';
import type { Run } from '../../formats/run.ts';

/**
 * Reads a gate that format 2 stored as a run, and returns `null` for any other run. Its findings are carried over, and
 * verified on the run by the rules of that format. A sealed one has no tries.
 */
export function changeOfRun(run: Run): Change | null {
  const { id, task, model, runner, startedAt, finishedAt, start } = run;
  const { title, project } = task.terms;
  const { proposal, execution } = run.attempts[0] ?? {};
  if (!task.terms.suite?.gate || !project || !proposal?.change || !execution?.suite) return null;
  const { gate, benchmark: _benchmark, whole: _whole, ...suite } = task.terms.suite;
  const { patch, before, commit = null } = proposal.change;
  const { trees, setAside, dependencies, tries = [] } = execution.suite;
  const { outcome, reason, fixed, regressed, weakened, flaky, alreadyFailing, removed } = execution.suite.findings;
  return {
    id,
    repository: task.repository ?? task.id,
    title,
    author: model,
    base: project.commit,
    head: commit,
    runner,
    startedAt,
    finishedAt,
    rules: 1,
    suite,
    exclude: project.exclude,
    choices: { ...gate, acceptTests: [], allowFailing: false, assumeInstalled: false },
    runtime: execution.runtime,
    diff: { patch, before, after: proposal.files },
    trees: {
      base: trees.start,
      head: trees.head ?? trees.patched,
      baseTestsOnHead: trees.patched,
      headTestsOnBase: trees.headTestsOnBase ?? trees.start,
    },
    testPaths: setAside,
    editedTests: [],
    dependencies,
    tries: [...(start?.suite?.tries ?? []), ...tries],
    findings: {
      outcome,
      reason,
      fixed,
      added: [],
      regressed,
      expectationsChanged: [],
      weakened,
      accepted: gate.acceptTestChanges ? weakened : [],
      flaky,
      alreadyFailing,
      removed,
    },
    checks: execution.results.map(({ id, status, reason }) => ({ id, status, reason })),
  };
}
