import { resolve } from 'node:path';
import type { Task } from '../../../../shared/formats/task.ts';
import { hasCommit, isRemote } from '../../system/clones.ts';

/** A sealed run cannot be replayed, so it needs nothing. */
export function needsRepository({ terms, hidden }: Task): boolean {
  return terms.project !== undefined && hidden !== undefined;
}

/** Finds what repositories it can, by contract: the given clone that holds a run's commit, or else its recorded address. */
export async function findRepositories(
  runs: { run: { task: Task } }[],
  clones?: string[],
): Promise<Map<string, string>> {
  const sources = new Map<string, string>();
  for (const { contract, terms, repository = '' } of runs.map(({ run }) => run.task).filter(needsRepository)) {
    const commit = terms.project?.commit ?? '';
    const holds = await Promise.all(clones?.map((clone) => hasCommit(clone, commit)) ?? []);
    // A record is a stranger's word, so it cannot name a folder on this machine.
    const source = clones
      ? clones[holds.indexOf(true)]
      : isRemote(repository) && !/^file:/i.test(repository) && repository;
    if (source) sources.set(contract, clones ? resolve(source) : source);
  }
  return sources;
}

/** Why a suite run cannot be replayed with these repositories and this sandbox, or `null` if it can. */
export function whyUnreplayable(task: Task, sources: Map<string, string>, sandbox?: string): string | null {
  const { id, contract, terms, repository, hidden } = task;
  if (!terms.suite || !hidden) return null;
  if (sandbox === 'wasm' || sandbox === 'nebius') return `${id} has a suite, which needs --sandbox docker or queue.`;
  if (!needsRepository(task) || sources.has(contract)) return null;
  return `${id} starts from commit ${terms.project?.commit} of ${repository}. Name a clone that holds it with --repo PATH.`;
}
