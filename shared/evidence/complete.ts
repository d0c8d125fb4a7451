import type { Plan } from '../formats/run.ts';
import type { IndexContents } from './index/contents.ts';
import { type Listed, type ListedRun, maskedName } from './index/format.ts';
import type { Problem } from './problems.ts';

type Planned = { plan: Plan; run: Plan['runs'][number] };

/** Checks a fully loaded index against its plans, for runs that were dropped, added or swapped. */
export function checkPlans(index: IndexContents): Problem[] {
  const problems: Problem[] = [];
  const report = (code: Problem['code'], file: string, detail: string): void => {
    problems.push({ question: 'complete', code, file, detail });
  };
  for (const { id, task, campaign, state } of index.absentRuns()) {
    if (state === 'missing')
      report('missing-run', 'index', `Campaign ${campaign} planned run ${id} of ${task}, and no entry lists it.`);
  }
  const planned = new Map<string, Planned>();
  for (const plan of index.plans.values()) {
    for (const run of plan.runs) {
      if (planned.has(run.id)) report('conflict', 'index', `Run ${run.id} is planned twice.`);
      planned.set(run.id, { plan, run });
    }
  }
  for (const [id, listed] of index.runs) {
    const mismatch = findStateMismatch(listed) ?? findPlanMismatch(listed, planned, index);
    if (mismatch) report('unplanned-run', listed.bundle ?? 'index', `Run ${id} ${mismatch}.`);
  }
  for (const [id, listed] of index.changes) {
    const mismatch = findStateMismatch(listed);
    if (mismatch) report('malformed', listed.bundle ?? 'index', `Change ${id} ${mismatch}.`);
  }
  return problems;
}

function findStateMismatch({ bundle, state, reason }: Listed): string | null {
  const isShown = state !== 'private' && state !== 'held-back' && state !== 'retracted';
  return (isShown ? bundle : reason) ? null : `is listed as ${state} without its ${isShown ? 'bundle' : 'reason'}`;
}

function findPlanMismatch(
  { summary, bundle, state }: ListedRun,
  allPlanned: Map<string, Planned>,
  index: IndexContents,
): string | null {
  const planned = allPlanned.get(summary.id);
  if (summary.follows !== undefined) {
    if (planned) return 'is planned, and so cannot be a later verification';
    const first = index.runs.get(summary.follows)?.summary;
    if (!first || first.id === summary.id) return `follows run ${summary.follows}, which is not listed`;
    const hasFilesOfBoth = bundle && index.runs.get(first.id)?.bundle;
    const isSame =
      first.contract === summary.contract &&
      (!hasFilesOfBoth || (first.task === summary.task && first.model === summary.model));
    return isSame ? null : 'has another task, contract or model than the run that it follows';
  }
  if (!planned) return 'is in no plan';
  const { plan, run } = planned;
  // A private copy of the task has the same contract, and masks the name throughout its campaign's plan.
  const hasSameNames = [summary.task, maskedName(run.contract)].includes(run.task) && run.model === summary.model;
  const isSame =
    plan.id === summary.campaign &&
    run.contract === summary.contract &&
    // The names of a run without files may be masked.
    (!bundle || state === 'unpublished' || hasSameNames);
  return isSame ? null : 'has another campaign, task, contract or model than its plan gives';
}
