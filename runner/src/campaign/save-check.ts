import type { Change } from '../../../shared/formats/change.ts';
import { type Attempt, type Plan, type Run, SAVED_CHECKS } from '../../../shared/formats/run.ts';
import type { CheckReport } from '../checking/report.ts';
import { knownKeys } from '../metering/keys.ts';
import { openOutbox } from '../publish/outbox.ts';
import { announcePrivate } from '../publish/uncommitted.ts';
import { NO_TRANSCRIPT } from '../repairers/proposer.ts';
import { notify } from '../system/events.ts';
import { newRecordId } from '../system/ids.ts';
import { VERSION } from '../system/installation.ts';
import type { Workspace } from '../system/workspace.ts';
import type { LoadedTask } from '../tasks/load.ts';
import { policyOfAnswers } from './answers.ts';
import { newCampaignId } from './start.ts';

/**
 * Keeps a finished check of a task as a campaign of one run, and returns the run's id. It needs no journal: nothing
 * was paid for, and nothing is left to resume.
 */
export async function saveCheck(
  workspace: Workspace,
  { task, folder }: LoadedTask,
  report: CheckReport,
  author: string,
  startedAt: string,
): Promise<string> {
  const { outcome, reason, start, execution, proposal, exchange = NO_TRANSCRIPT } = report;
  const [id, campaign, finishedAt] = [newRecordId(), newCampaignId(), new Date().toISOString()];
  const terms = { origin: 'imported', provider: null, policy: policyOfAnswers('single', 1) } as const;
  const plan: Plan = {
    ...{ id: campaign, group: SAVED_CHECKS, createdAt: startedAt, ...terms, runtimes: start ? [start.runtime] : [] },
    ...{ caps: { usd: null, calls: null, tokens: null, seconds: null }, price: null },
    runs: [{ id, task: task.id, contract: task.contract, model: author }],
  };
  const attempt: Attempt = {
    number: 1,
    kind: 'answer',
    outcome,
    reason,
    calls: [],
    exchange,
    proposal,
    execution,
  };
  const run: Run = {
    ...{ id, campaign, task, ...terms, model: author, runner: VERSION, startedAt, finishedAt },
    ...{ start, attempts: [attempt], outcome, stop: outcome === 'failed' ? 'single-answer' : outcome },
    events: [
      { at: startedAt, type: 'started' },
      { at: finishedAt, type: outcome, attempt: 1 },
    ],
  };
  const [outbox, secrets] = [openOutbox(workspace), knownKeys()];
  await outbox.addPlan(plan, { secrets, tasks: [{ ...task, folder }] });
  await outbox.addRun(run, { secrets, untracked: report.untracked });
  notify(`Saved as run ${id}.`);
  if (report.untracked) announcePrivate(id, report.untracked);
  return id;
}

/** Keeps a gated change, to export or publish, and returns its id. */
export async function saveChange(workspace: Workspace, change: Change): Promise<string> {
  const { untracked } = await openOutbox(workspace).addChange(change, { secrets: knownKeys() });
  notify(`Saved as change ${change.id}.`);
  if (untracked) announcePrivate(change.id, untracked);
  return change.id;
}
