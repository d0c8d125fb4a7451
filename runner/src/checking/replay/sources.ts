import { resolve } from 'node:path';
import { isRedacted } from '../../../../shared/evidence/derived/redaction.ts';
import { hasCommit, isRemote } from '../../system/clones.ts';
import { hasSuite, type Recorded, subjectOf } from './recorded.ts';

/** Where each record's repository is, by its bundle. */
export type Sources = Map<string, string>;

/** The commit that a replay starts from. A sealed run cannot be replayed, so it needs none. */
export function startOf(record: Recorded): { repository: string; commit: string } | undefined {
  if (record.kind === 'change') return { repository: record.change.repository, commit: record.change.base };
  const { terms, hidden, repository = '' } = record.run.task;
  return hidden && terms.project && { repository, commit: terms.project.commit };
}

/** Finds what repositories it can: the given clone that holds a record's commit, or else its recorded address. */
export async function findRepositories(records: Recorded[], clones?: string[]): Promise<Sources> {
  const sources: Sources = new Map();
  for (const record of records) {
    const start = startOf(record);
    if (!start) continue;
    const { repository, commit } = start;
    const holds = await Promise.all(clones?.map((clone) => hasCommit(clone, commit)) ?? []);
    // A record is a stranger's word, so it cannot name a folder on this machine.
    const source = clones
      ? clones[holds.indexOf(true)]
      : isRemote(repository) && !/^file:/i.test(repository) && repository;
    if (source) sources.set(record.bundle, clones ? resolve(source) : source);
  }
  return sources;
}

/** Why a record cannot be replayed with these repositories and this sandbox, or `null` if it can. */
export function whyUnreplayable(record: Recorded, sources: Sources, sandbox?: string): string | null {
  if (!hasSuite(record) || (record.kind === 'run' && !record.run.task.hidden)) return null;
  const [name, start] = [record.kind === 'run' ? subjectOf(record) : `Change ${record.change.id}`, startOf(record)];
  if (record.kind === 'change' && isRedacted(record.change.suite))
    return `${name} ran a command or an image that was redacted, so it cannot be run again.`;
  if (sandbox === 'wasm' || sandbox === 'nebius') return `${name} has a suite, which needs --sandbox docker or queue.`;
  if (!start || sources.has(record.bundle)) return null;
  return `${name} starts from commit ${start.commit} of ${start.repository}. Name a clone that holds it with --repo PATH.`;
}
