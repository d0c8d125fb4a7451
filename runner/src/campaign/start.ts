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
import { newRecordId } from '../system/ids.ts';
import { type Lock, waitForLock } from '../system/lock.ts';
import type { LoadedTask } from '../tasks/load.ts';
import { warnIfStale } from '../tasks/stale.ts';
import { withAgents } from './agents.ts';
import { type CampaignContext, conduct, widthFor } from './conduct.ts';
import { type CampaignResult, resultOf } from './result.ts';

/** One campaign to be run. Those of one command differ only in their model. */
export interface CampaignOrder extends Pick<CampaignContext, 'connection'> {
  settings: CampaignSettings;
  orders: Order[];
}

/**
 * Runs the starting checks once, plans every campaign, and conducts them in turn. They share their caps on dollars,
 * calls and tokens. Nothing is recorded unless every task can be run.
 */
export function runCampaigns(
  context: Omit<CampaignContext, 'connection'>,
  campaigns: CampaignOrder[],
): Promise<CampaignResult[]> {
  const { settings } = campaigns[0] as CampaignOrder;
  return withAgents({ ...context, connection: null }, settings, (ready) => startAndConduct(ready, campaigns));
}

async function startAndConduct(context: CampaignContext, campaigns: CampaignOrder[]): Promise<CampaignResult[]> {
  const { journal, sandbox, signal } = context;
  const loaded = [...new Set(campaigns.flatMap(({ orders }) => orders.map((order) => order.loaded)))];
  const strict = campaigns.some(({ settings }) => settings.calling !== null);
  const tasks = await startTasks(loaded, sandbox, { strict, signal });
  for (const task of tasks) await context.places?.prepare(task);
  const account = newCampaignId();
  const all = campaigns.map((each, index) => ({ ...each, id: index === 0 ? account : newCampaignId() }));
  const group = all.length > 1 ? account : undefined;
  const locks = await Promise.all(all.map(({ id }) => lockCampaign(journal, id, signal)));
  try {
    for (const { id, settings, orders } of all) planCampaign(journal, { id, account, group }, settings, tasks, orders);
    for (const { id, settings, connection } of all) {
      if (settings.calling) notify(`Campaign ${id} has started.`);
      await conduct({ ...context, connection }, id);
      warnIfMoved(context, id);
    }
    return all.map(({ id }) => resultOf(journal, id));
  } finally {
    for (const lock of locks) lock.release();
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

/** Sorts by time, as `20261225-0612-3fa9c1`. */
export function newCampaignId(): string {
  const stamp = new Date().toISOString().slice(0, 16).replace(/[-:]/g, '').replace('T', '-');
  return `${stamp}-${randomBytes(3).toString('hex')}`;
}

/** Writes a campaign and all its runs to the journal, in one step. */
export function planCampaign(
  journal: Journal,
  { id, account, group }: { id: string; account: string; group?: string },
  settings: CampaignSettings,
  tasks: StartedTask[],
  orders: Order[],
): Plan {
  const { origin, policy, caps, calling } = settings;
  const runs = orders.map(({ loaded: { task }, model, answers }) => ({
    listed: { id: newRecordId(), task: task.id, contract: task.contract, model },
    answers,
  }));
  const plan: Plan = {
    id,
    ...(group && { group }),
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
