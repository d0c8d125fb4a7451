import { hasFiles } from '../../../shared/evidence/index/format.ts';
import type { Problem } from '../../../shared/evidence/problems.ts';
import type { Task } from '../../../shared/formats/task.ts';
import { openRun } from '../../data/open-run.ts';
import type { EvidenceStore } from '../../data/store.ts';
import type { Version } from '../../data/tasks.ts';

export type TaskReading = { task: Task } | { task: null; problems: Problem[] };

/** A task is published only inside its runs, so it is read from one of them: an unsealed one, if there is any. */
export async function readTask(desk: EvidenceStore, version: Version | undefined): Promise<TaskReading> {
  const runs = version?.runs.filter(hasFiles) ?? [];
  const run = runs.find(({ state }) => state !== 'sealed') ?? runs[0];
  if (!run && desk.opened.kind === 'index') return { task: null, problems: [] };
  const opened = await openRun(desk, run?.bundle ?? '');
  if (opened.kind === 'verified') return { task: opened.run.task };
  return { task: null, problems: 'report' in opened ? opened.report.problems : [] };
}
