import type { Run } from '../formats/run.ts';
import type { Task } from '../formats/task.ts';

export const NO_PREDICTION = 'no-prediction';
export const EMPTY_PATCH = 'empty-patch';

export function isEmptyPrediction({ terms }: Task, patch: string): boolean {
  return terms.suite?.benchmark !== undefined && patch.trim() === '';
}

/** Why a benchmark's task can judge no patch, if so. Its attempts end in that error, and no model is asked. */
export function taskFaultOf({ task, start }: Pick<Run, 'task' | 'start'>): string | undefined {
  const findings = task.terms.suite?.benchmark && start?.suite?.findings;
  return findings && (findings.outcome === 'error' || findings.outcome === 'inconclusive') ? findings.reason : undefined;
}
