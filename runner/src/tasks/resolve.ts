import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isProjectPath } from '../../../shared/formats/common.ts';
import { InputError } from '../system/errors.ts';
import { installedPath } from '../system/installation.ts';
import { suggestNearest } from '../system/nearest.ts';
import { type LoadedTask, loadTask } from './load.ts';

const SHIPPED = installedPath('tasks');
const byName = new Intl.Collator('en', { numeric: true }).compare;

/** Loads each shipped task's id, task folder or folder of task folders. A task named twice counts once. */
export async function resolveTasks(names: string[]): Promise<LoadedTask[]> {
  const folders = new Map(names.flatMap(toFolders).map((folder) => [resolve(folder), folder]));
  const tasks = new Map<string, LoadedTask>();
  for (const folder of folders.values()) {
    const loaded = await loadTask(folder);
    const twin = tasks.get(loaded.task.id);
    if (twin) throw new InputError(`${twin.folder} and ${loaded.folder} have the same id. Rename one folder.`);
    tasks.set(loaded.task.id, loaded);
  }
  return [...tasks.values()];
}

/** Loads exactly one task. */
export async function resolveTask(name: string): Promise<LoadedTask> {
  const [folder, ...others] = toFolders(name);
  if (!folder || others.length > 0) throw new InputError(`${name} holds ${others.length + 1} tasks. Name one of them.`);
  return loadTask(folder);
}

export function shippedTasks(): Promise<LoadedTask[]> {
  return resolveTasks([SHIPPED]);
}

export function isShipped({ folder }: LoadedTask): boolean {
  return dirname(resolve(folder)) === resolve(SHIPPED);
}

function isTask(folder: string): boolean {
  return existsSync(join(folder, 'task.toml'));
}

function tasksIn(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder)
    .sort(byName)
    .map((name) => join(folder, name))
    .filter(isTask);
}

function toFolders(name: string): string[] {
  if (isTask(name)) return [name];
  if (basename(name) === 'task.toml' && isTask(dirname(name))) return [dirname(name)];
  const inside = tasksIn(name);
  if (inside.length > 0) return inside;
  const shipped = tasksIn(SHIPPED).map((folder) => basename(folder));
  if (shipped.includes(name)) return [join(SHIPPED, name)];
  if (existsSync(name)) throw new InputError(`${name}: there is no task.toml in it, nor in its folders.`);
  const advice = suggestNearest(name, shipped) || ' `patchdesk tasks` lists the shipped ones.';
  throw new InputError(`${name}: there is no such task or folder.${advice}`);
}

export interface Selection {
  /** The tasks to run. */
  chosen: LoadedTask[];
  /** Whether an id names a task that exists beside the chosen ones, so that leaving it out was a choice. */
  isLeftOut(id: string): boolean;
}

/** Returns the named tasks that have all of the tags. */
export async function selectTasks(names: string[], tags: string[] = []): Promise<Selection> {
  if (names.length + tags.length === 0) throw new InputError('Name a task, or choose shipped ones with --tag NAME.');
  const named = await (names.length > 0 ? resolveTasks(names) : shippedTasks());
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
