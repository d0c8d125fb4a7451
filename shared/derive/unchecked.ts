import type { AttemptSummary, Run } from '../formats/run.ts';
import type { Task } from '../formats/task.ts';

export const NO_PREDICTION = 'no-prediction';
export const EMPTY_PATCH = 'empty-patch';

/** Why a task cannot be made ready, and why one that ran cannot judge a patch. */
const TASK_FAULTS = [
  ...['image-missing', 'install-failed', 'task-unprepared'],
  ...['start-unfinished', 'start-passes', 'reference-unfinished', 'reference-fails', 'no-tests', 'control-not-failed'],
];

export function isTaskFault({ outcome, reason }: Pick<AttemptSummary, 'outcome' | 'reason'>): boolean {
  return outcome === 'error' && TASK_FAULTS.includes(reason);
}

export function isEmptyPrediction({ terms }: Task, patch: string): boolean {
  return terms.suite?.benchmark !== undefined && patch.trim() === '';
}

/** Why a benchmark's task can judge no patch, if so. Its attempts end in that error, and no model is asked. */
export function taskFaultOf({ task, start }: Pick<Run, 'task' | 'start'>): string | undefined {
  const findings = task.terms.suite?.benchmark && start?.suite?.findings;
  return findings && (findings.outcome === 'error' || findings.outcome === 'inconclusive')
    ? findings.reason
    : undefined;
}
