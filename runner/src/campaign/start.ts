import { randomBytes } from 'node:crypto';
import { ratesOf } from '../../../shared/derive/price.ts';
import { canonicalJson } from '../../../shared/digest.ts';
import type { Execution } from '../../../shared/formats/result.ts';
import type { Plan } from '../../../shared/formats/run.ts';
import { describeConverted } from '../../../shared/present/converted.ts';
import { plural } from '../../../shared/text.ts';
import { preflight } from '../checking/preflight.ts';
import type { StartedTask } from '../journal/campaigns.ts';
import { hasJournal, type Journal } from '../journal/journal.ts';
import type { CampaignSettings } from '../journal/records.ts';
import { providerLabel } from '../metering/endpoint.ts';
import type { Order } from '../repairers/proposer.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { inPool } from '../system/concurrency.ts';
import { StoppedError } from '../system/errors.ts';
import { notify, startProgress } from '../system/events.ts';
import { type Lock, waitForLock } from '../system/lock.ts';
import type { LoadedTask } from '../tasks/load.ts';
import { warnIfStale } from '../tasks/stale.ts';
import { withAgents } from './agents.ts';
import { type CampaignContext, conduct, widthFor } from './conduct.ts';
import { type CampaignResult, resultOf } from './result.ts';

/** Runs the starting checks, plans the campaign and conducts it. Nothing is recorded unless every task can be run. */
export function runCampaign(
  context: CampaignContext,
  settings: CampaignSettings,
  orders: Order[],
): Promise<CampaignResult> {
  return withAgents(context, settings, (ready) => startAndConduct(ready, settings, orders));
}

async function startAndConduct(
  context: CampaignContext,
  settings: CampaignSettings,
  orders: Order[],
): Promise<CampaignResult> {
  const loaded = [...new Set(orders.map((order) => order.loaded))];
  const tasks = await startTasks(loaded, context.sandbox, {
    strict: settings.calling !== null,
    signal: context.signal,
  });
  for (const task of tasks) await context.places?.prepare(task);
  const id = newCampaignId();
  const lock = await lockCampaign(context.journal, id, context.signal);
  try {
    planCampaign(context.journal, { id, account: id }, settings, tasks, orders);
    if (settings.calling) notify(`Campaign ${id} has started.`);
    await conduct(context, id);
    warnIfMoved(context, id);
    return resultOf(context.journal, id);
  } finally {
    lock.release();
  }
}

function warnIfMoved({ workspace }: CampaignContext, id: string): void {
  if (hasJournal(workspace)) return;
  notify(`This folder was moved during the run. In its new place, patchdesk resume ${id} makes its bundles again.`);
}

export function lockCampaign(journal: Journal, id: string, signal = new AbortController().signal): Promise<Lock> {
  return waitForLock(journal.lockPath(id), signal, () =>
    notify(`Another process is working on campaign ${id}. Waiting for it to end.`),
  );
}

/** The starting checks of each task, executed once for each contract. */
async function startTasks(
  tasks: LoadedTask[],
  sandbox: Sandbox,
  { strict, signal }: { strict: boolean; signal?: AbortSignal },
): Promise<StartedTask[]> {
  const byContract = new Map<string, Promise<Execution>>();
  const started: StartedTask[] = [];
  const progress = startProgress('Starting checks', tasks.length);
  await inPool(tasks, widthFor(sandbox), async (loaded, index) => {
    if (signal?.aborted) return;
    const { folder, task } = loaded;
    const start = byContract.get(task.contract) ?? preflight(loaded, sandbox, { strict, cached: true });
    byContract.set(task.contract, start);
    const caveat = describeConverted(task.terms);
    if (caveat) notify(`${task.id}: ${caveat}`);
    await warnIfStale(loaded);
    started[index] = { folder, task, start: await start };
    progress.advance();
  }).finally(() => {
    progress.finish();
    if (signal?.aborted) throw new StoppedError('Interrupted during the starting checks. No campaign was started.');
  });
  const cached = started.filter(({ start }) => start.cachedAt).length;
  if (cached > 0)
    notify(`The starting results of ${plural(cached, 'task')} are cached. PATCHDESK_CACHE=off runs them again.`);
  return started;
}

export function newRunId(): string {
  return randomBytes(6).toString('hex');
}

/** Sorts by time, as `20261225-0612-3fa9c1`. */
export function newCampaignId(): string {
  const stamp = new Date().toISOString().slice(0, 16).replace(/[-:]/g, '').replace('T', '-');
  return `${stamp}-${randomBytes(3).toString('hex')}`;
}

/** Writes a campaign and all its runs to the journal, in one step. */
export function planCampaign(
  journal: Journal,
  { id, account }: { id: string; account: string },
  settings: CampaignSettings,
  tasks: StartedTask[],
  orders: Order[],
): Plan {
  const { origin, policy, caps, calling } = settings;
  const runs = orders.map(({ loaded: { task }, model, answers }) => ({
    listed: { id: newRunId(), task: task.id, contract: task.contract, model },
    answers,
  }));
  const plan: Plan = {
    id,
    createdAt: new Date().toISOString(),
    origin,
    provider: calling && providerLabel(calling.endpoint),
    policy,
    runtimes: [...new Map(tasks.map(({ start }) => [canonicalJson(start.runtime), start.runtime])).values()],
    caps,
    price: calling?.price ? ratesOf(calling.price) : null,
    runs: runs.map(({ listed, answers }) =>
      answers && policy.samples + policy.corrections > 1 ? { ...listed, answers: answers.length } : listed,
    ),
  };
  journal.atomically(() => {
    journal.campaigns.add(plan, account, settings, tasks);
    journal.runs.add(
      id,
      runs.map(({ listed, answers }) => ({ ...listed, answers })),
    );
  });
  return plan;
}
