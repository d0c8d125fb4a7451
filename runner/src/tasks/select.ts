import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isProjectPath } from '../../../shared/formats/common.ts';
import { InputError } from '../system/errors.ts';
import type { LoadedTask } from './load.ts';
import { resolveTasks } from './resolve.ts';

export interface Selection {
  /** The tasks to run. */
  chosen: LoadedTask[];
  /** Whether an id names a task that exists beside the chosen ones, so that leaving it out was a choice. */
  isLeftOut(id: string): boolean;
}

/** Returns the named tasks that have all of the tags. */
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
