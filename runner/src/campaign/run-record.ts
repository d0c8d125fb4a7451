import type { Run } from '../../../shared/formats/run.ts';
import { selectAttempt } from '../../../shared/judge/outcome.ts';
import { summarizeRun } from '../../../shared/judge/summary.ts';
import { removedBy } from '../../../shared/present/removed.ts';
import { explainSuite } from '../../../shared/present/suite.ts';
import type { Campaign, StartedTask } from '../journal/campaigns.ts';
import type { Journal } from '../journal/journal.ts';
import type { PlannedRun, RunResult } from '../journal/records.ts';
import { providerLabel } from '../metering/endpoint.ts';
import { VERSION } from '../system/installation.ts';
import type { RunEnding } from './run.ts';

/** The whole record of a run, for its bundle. */
export function toRun(
  journal: Journal,
  campaign: Campaign,
  planned: PlannedRun,
  { task, start }: StartedTask,
  { attempts, stop }: RunEnding,
): Run {
  const { origin, policy, calling } = campaign.settings;
  const events = journal.runs.events(planned.id);
  // The time comes from the journal, so that a bundle that is made again keeps it.
  const finishedAt = events.at(-1)?.at ?? campaign.createdAt;
  return {
    id: planned.id,
    campaign: campaign.id,
    task,
    origin: planned.follows && origin === 'live' ? 'replay' : origin,
    model: planned.model,
    provider: calling && providerLabel(calling.endpoint),
    policy,
    runner: VERSION,
    startedAt: events.find(({ type }) => type === 'started')?.at ?? finishedAt,
    finishedAt,
    start,
    attempts,
    outcome: selectAttempt(attempts).outcome,
    stop,
    events,
    ...(planned.follows && { follows: planned.follows }),
  };
}

export async function toRunResult(run: Run, bundle: string | null): Promise<RunResult> {
  const { id, task, model, outcome, stop, attempts, decision, suite, follows } = await summarizeRun(run);
  const { reason, proposal, execution } = selectAttempt(run.attempts);
  const { exchange } = run.attempts.findLast(({ exchange }) => exchange?.detail ?? exchange?.question) ?? {};
  const detail =
    exchange?.detail ?? exchange?.question ?? (execution?.suite && explainSuite(run.task, run.start, execution));
  const removed = removedBy(run.task.terms, proposal);
  return {
    id,
    task,
    model,
    outcome,
    reason,
    stop,
    attempts,
    decision,
    suite,
    detail,
    follows,
    bundle,
    ...(removed.length > 0 && { removed }),
  };
}
