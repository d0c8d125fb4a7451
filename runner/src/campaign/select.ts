import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isProjectPath } from '../../../shared/formats/common.ts';
import { InputError } from '../errors.ts';
import type { LoadedTask } from '../task/load.ts';
import { resolveTasks } from '../task/resolve.ts';
import type { Selection } from './answers-file.ts';
import type { Order } from './start.ts';

/** The named tasks that carry every one of the tags. */
export async function selectTasks(names: string[], tags: string[] = []): Promise<Selection> {
  const named = await resolveTasks(names);
  const chosen = named.filter(({ task }) => tags.every((tag) => task.tags.includes(tag)));
  if (chosen.length === 0) {
    const known = [...new Set(named.flatMap(({ task }) => task.tags))].sort().join(', ') || 'none';
    throw new InputError(`No task given has the tag ${tags.join(' and ')}. Their tags: ${known}.`);
  }
  const parents = [...new Set(named.map(({ folder }) => dirname(folder)))];
  const isLeftOut = (id: string): boolean =>
    isProjectPath(id) && parents.some((parent) => existsSync(join(parent, id, 'task.toml')));
  return { chosen, isLeftOut };
}

export const BASELINES = ['reference', 'unchanged'] as const;

/** A run for each task that needs no model: its reference repair, or its starting code. */
export function baselineOrders(tasks: LoadedTask[], baseline: (typeof BASELINES)[number]): Required<Order>[] {
  return tasks.map((loaded) => {
    const files = baseline === 'reference' ? loaded.reference : {};
    if (files) return { loaded, model: baseline, answers: [{ files }] };
    throw new InputError(`${loaded.folder} has no reference/ folder. Add one, or leave the task out.`);
  });
}
