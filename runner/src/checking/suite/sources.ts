import { resolve } from 'node:path';
import type { Task } from '../../../../shared/formats/task.ts';
import { hasCommit, isRemote } from '../../system/clones.ts';
import { InputError } from '../../system/errors.ts';

/** A sealed run cannot be replayed, so it needs nothing. */
export function needsRepository({ terms, hidden }: Task): boolean {
  return terms.project !== undefined && hidden !== undefined;
}

/** Finds each run's repository, by contract: the given clone that holds its commit, or else its recorded address. */
export async function findRepositories(
  runs: { run: { task: Task } }[],
  clones?: string[],
): Promise<Map<string, string>> {
  const sources = new Map<string, string>();
  for (const { id, contract, terms, repository = '' } of runs.map(({ run }) => run.task).filter(needsRepository)) {
    const commit = terms.project?.commit ?? '';
    const holds = await Promise.all(clones?.map((clone) => hasCommit(clone, commit)) ?? []);
    // A record is a stranger's word, so it cannot name a folder on this machine.
    const source = clones
      ? clones[holds.indexOf(true)]
      : isRemote(repository) && !/^file:/i.test(repository) && repository;
    if (!source)
      throw new InputError(
        `${id} starts from commit ${commit} of ${repository}. Name a clone that holds it with --repo PATH.`,
      );
    sources.set(contract, clones ? resolve(source) : source);
  }
  return sources;
}
