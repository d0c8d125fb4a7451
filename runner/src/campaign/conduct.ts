import { otherModelsOf } from '../../../shared/derive/answered-as.ts';
import type { Run } from '../../../shared/formats/run.ts';
import { describeOtherModel } from '../../../shared/present/derived.ts';
import type { Campaign, StartedTask } from '../journal/campaigns.ts';
import type { Journal } from '../journal/journal.ts';
import type { PlannedRun } from '../journal/records.ts';
import type { Connection } from '../metering/connect.ts';
import { knownKeys } from '../metering/keys.ts';
import { Meter } from '../metering/meter.ts';
import { StopController } from '../metering/stop-controller.ts';
import { openOutbox } from '../publish/outbox.ts';
import type { AgentPlaces } from '../repairers/agent/places.ts';
import { agentProposer } from '../repairers/agent/proposer.ts';
import { chatProposer } from '../repairers/chat.ts';
import type { Proposer } from '../repairers/proposer.ts';
import { followingProposer, recordedProposer } from '../repairers/recorded.ts';
import { type SandboxOptions, withSandbox } from '../sandbox/open.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { inPool } from '../system/concurrency.ts';
import { notify, startProgress } from '../system/events.ts';
import { toScrub } from '../system/secrets.ts';
import type { Workspace } from '../system/workspace.ts';
import { describeAttempts } from './result.ts';
import { performRun } from './run.ts';
import { toRun, toRunResult } from './run-record.ts';
import { watchClock, watchSignal } from './watch.ts';

const CACHED_TASKS = 512;

/** The resources with which a process works on a campaign. */
export interface CampaignContext {
  workspace: Workspace;
  journal: Journal;
  sandbox: Sandbox;
  /** `null` where no call is to be made. */
  connection: Connection | null;
  /** Where its agent runs, if it has one. */
  places?: AgentPlaces;
  /** Interrupts the campaign. */
  signal?: AbortSignal;
  /** Takes words out of a run before its bundle is made. The journal keeps them. */
  redact?: (run: Run) => Run;
}

/** Enough runs at once that the sandbox never waits while one of them is being read or recorded. */
export function widthFor(sandbox: Sandbox): number {
  return 2 * sandbox.jobs + 2;
}

/** Works on a campaign's unfinished runs until all are done or it has to stop. The caller holds its lock. */
export async function conduct(context: CampaignContext, id: string): Promise<void> {
  const { journal, sandbox, connection, places } = context;
  const campaign = journal.campaigns.find(id);
  const { policy, calling } = campaign.settings;
  const secrets = connection?.secrets ?? knownKeys(calling?.endpoint.keyEnv);
  const outbox = openOutbox(context.workspace);
  await outbox.addPlan(journal.campaigns.plan(id), { secrets, tasks: journal.campaigns.contracts(id) });

  const halt = new StopController();
  if (campaign.isClosed) halt.stopAsking(campaign.stop ?? { reason: 'closed', message: 'The campaign was closed.' });
  const meter = new Meter(journal, campaign, connection?.model ?? null, halt);
  const scrub = connection?.wire.scrub ?? toScrub(secrets);
  const taskOf = cachedTasks(journal, campaign);
  const proposerOf = ({ follows, answers, task }: PlannedRun): Proposer => {
    if (follows) return followingProposer(journal, follows);
    if (places) return agentProposer({ journal, campaign, started: taskOf(task), places, meter, halt, scrub });
    return answers ? recordedProposer(answers, halt) : chatProposer(journal, meter, halt, calling?.retryRefused ?? 0);
  };

  async function work(runId: string): Promise<void> {
    const planned = journal.runs.planned(runId);
    const started = taskOf(planned.task);
    const isResumed = journal.runs.events(runId).some(({ type }) => type === 'started');
    journal.runs.note(runId, isResumed ? (campaign.isClosed ? 'closed' : 'resumed') : 'started');
    const seams = { proposer: proposerOf(planned), sandbox, journal };
    const ending = await performRun({
      id: runId,
      ...started,
      policy,
      halt,
      isClosing: campaign.isClosed,
      ...seams,
    });
    const run = toRun(journal, campaign, planned, started, ending);
    // The outbox takes a run once, so a crash between these two steps doubles nothing.
    const bundle = ending.isFinished ? (await outbox.addRun(context.redact?.(run) ?? run, { secrets })).bundle : null;
    const result = await toRunResult(run, bundle);
    journal.runs.saveResult(result);
    // A model's campaign can take hours, so each run is announced as it ends.
    if (connection) notify(`${result.task}: ${result.outcome}. ${describeAttempts(result)}`);
    for (const other of otherModelsOf(run))
      notify(`${result.task}: ${describeOtherModel(run.model, JSON.stringify(other))}.`);
  }

  const unfinished = journal.runs.unfinished(id);
  const progress = startProgress('Runs', unfinished.length);
  const watches = [
    ...(campaign.isClosed ? [] : [watchClock(journal, campaign, halt)]),
    ...(context.signal ? [watchSignal(context.signal, halt, meter)] : []),
  ];
  try {
    await inPool(unfinished, connection && calling ? calling.parallel : widthFor(sandbox), async (runId) => {
      if (campaign.isClosed ? halt.signals.checking.aborted : halt.stop) return;
      await work(runId);
      progress.advance();
    });
  } finally {
    progress.finish();
    for (const end of watches) end();
  }
  if (!campaign.isClosed) journal.campaigns.saveStop(id, halt.stop);
}

function cachedTasks(journal: Journal, campaign: Campaign): (id: string) => StartedTask {
  const cache = new Map<string, StartedTask>();
  return (id) => {
    const started = cache.get(id) ?? journal.campaigns.task(campaign.id, id);
    if (cache.size > CACHED_TASKS) cache.clear();
    cache.set(id, started);
    return started;
  };
}

/** Runs a campaign with an open sandbox, and a signal that asks it to wind down. */
export type SandboxScope = <T>(
  options: SandboxOptions,
  work: (sandbox: Sandbox, signal?: AbortSignal) => Promise<T>,
) => Promise<T>;

/** Opens the sandbox that the options name. The first Ctrl-C winds the campaign down, and the second ends it. */
export const lendSandbox: SandboxScope = (options, work) => withSandbox(options, work, { windsDown: true });
