import { InputError } from '../system/errors.ts';
import type { LoadedTask } from '../tasks/load.ts';
import type { Order } from './proposer.ts';

export const BASELINES = ['reference', 'unchanged'] as const;

/** A run for each task that needs no model: its reference repair, or its starting code. */
export function baselineOrders(tasks: LoadedTask[], baseline: (typeof BASELINES)[number]): Required<Order>[] {
  return tasks.map((loaded) => {
    const files = baseline === 'reference' ? loaded.reference : {};
    if (files) return { loaded, model: baseline, answers: [{ files }] };
    throw new InputError(`${loaded.folder} has no reference/ folder. Add one, or leave the task out.`);
  });
}
