import type { ListedRun, ValidationEntry } from '../../shared/evidence/index/format.ts';
import type { EvidenceStore } from './store.ts';

/** One contract of a task, and all that was recorded under it. */
export interface Version {
  contract: string;
  /** When it was first used. */
  since: string;
  runs: ListedRun[];
  validation: ValidationEntry | undefined;
}

/** Each task's versions, newest first. */
export function versionsByTask({ runs, index }: EvidenceStore): Map<string, Version[]> {
  const tasks = new Map<string, Version[]>();
  const versionOf = (task: string, contract: string, at: string): Version => {
    const versions = tasks.get(task) ?? [];
    tasks.set(task, versions);
    let version = versions.find((each) => each.contract === contract);
    if (!version) {
      version = { contract, since: at, runs: [], validation: undefined };
      versions.push(version);
    }
    if (at < version.since) version.since = at;
    return version;
  };
  for (const run of runs) versionOf(run.summary.task, run.summary.contract, run.summary.finishedAt).runs.push(run);
  for (const entry of index.validations) {
    const { task, contract, at } = entry.validation;
    const version = versionOf(task, contract, at);
    if (at > (version.validation?.validation.at ?? '')) version.validation = entry;
  }
  for (const versions of tasks.values()) versions.sort((a, b) => b.since.localeCompare(a.since));
  return tasks;
}
