import { randomBytes } from 'node:crypto';
import { canonicalJson } from '../../../shared/digest.ts';
import type { Plan } from '../../../shared/formats/run.ts';
import type { StartedTask } from '../journal/campaigns.ts';
import type { Journal } from '../journal/journal.ts';
import type { Settings } from '../journal/records.ts';
import { providerLabel } from '../models/endpoint.ts';
import type { Answer } from '../proposal/read.ts';
import type { LoadedTask } from '../task/load.ts';

/** A run that is asked for. */
export interface Order {
  loaded: LoadedTask;
  model: string;
  /** Recorded answers, in order. Absent when a model is asked. */
  answers?: Answer[];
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
  settings: Settings,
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
    price: calling?.price ? { input: calling.price.input, output: calling.price.output } : null,
    runs: runs.map(({ listed }) => listed),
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
