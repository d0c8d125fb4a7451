import type { Execution } from '../../../shared/formats/result.ts';
import { preflight } from '../checking/preflight.ts';
import { StoppedError } from '../errors.ts';
import type { StartedTask } from '../journal/campaigns.ts';
import type { Journal } from '../journal/journal.ts';
import { type Lock, waitForLock } from '../journal/lock.ts';
import type { Settings } from '../journal/records.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { LoadedTask } from '../task/load.ts';
import { note } from '../terminal/output.ts';
import { startProgress } from '../terminal/progress.ts';
import { type Bench, conduct, widthFor } from './conduct.ts';
import { newCampaignId, type Order, planCampaign } from './plan.ts';
import { inPool } from './pool.ts';
import { type CampaignResult, resultOf } from './result.ts';

/** Runs the starting checks, plans the campaign and conducts it. Nothing is recorded unless every task can be run. */
export async function runCampaign(bench: Bench, settings: Settings, orders: Order[]): Promise<CampaignResult> {
  const loaded = [...new Set(orders.map((order) => order.loaded))];
  const tasks = await startTasks(loaded, bench.sandbox, { strict: settings.calling !== null, signal: bench.signal });
  const id = newCampaignId();
  const lock = await lockCampaign(bench.journal, id, bench.signal);
  try {
    planCampaign(bench.journal, { id, account: id }, settings, tasks, orders);
    if (settings.calling) note(`Campaign ${id} has started.`);
    await conduct(bench, id);
    return resultOf(bench.journal, id);
  } finally {
    lock.release();
  }
}

export function lockCampaign(journal: Journal, id: string, signal = new AbortController().signal): Promise<Lock> {
  return waitForLock(journal.lockPath(id), signal, () =>
    note(`Another process is working on campaign ${id}. Waiting for it to end.`),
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
    const start = byContract.get(task.contract) ?? preflight(loaded, sandbox, { strict });
    byContract.set(task.contract, start);
    started[index] = { folder, task, start: await start };
    progress.advance();
  }).finally(() => {
    progress.finish();
    if (signal?.aborted) throw new StoppedError('Interrupted during the starting checks. No campaign was started.');
  });
  return started;
}
