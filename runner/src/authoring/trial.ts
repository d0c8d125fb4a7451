import type { Execution } from '../../../shared/formats/result.ts';
import { knownChecks } from '../../../shared/formats/task.ts';
import { describeObserved } from '../../../shared/present/checks.ts';
import { excerpt } from '../../../shared/text.ts';
import { executeChecks } from '../checking/execute.ts';
import { preflight } from '../checking/preflight.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { InputError } from '../system/errors.ts';
import { notify } from '../system/events.ts';
import { loadTask } from '../tasks/load.ts';

const QUICK_CHECKS = 20;

/** The result of trying a new task. Each list holds the ids of the checks that did not pass. */
export interface Trial {
  total: number;
  start?: string[];
  reference?: string[];
  /** Why its checks cannot run yet, such as a package that the sandbox lacks. */
  obstacle?: string;
}

/** Runs a task as `check` will, so that its author learns of an obstacle now. */
export async function tryTask(folder: string, sandbox: Sandbox): Promise<Trial> {
  const loaded = await loadTask(folder);
  const checks = knownChecks(loaded.task);
  const total = checks.length;
  if (total > QUICK_CHECKS) notify(`Running the task's ${total} checks.`);
  try {
    const start = await preflight(loaded, sandbox);
    const [check, first] = [checks[0], start.results[0]?.observation];
    if (check && first && start.results.every(({ observation }) => !reachedCall(observation))) {
      return { total, obstacle: `No check gets as far as its call: ${excerpt(describeObserved(check, first), 300)}` };
    }
    const repaired = loaded.reference && (await executeChecks(loaded.task, loaded.reference, sandbox));
    return { total, start: notPassed(start), ...(repaired && { reference: notPassed(repaired) }) };
  } catch (error) {
    if (error instanceof InputError) return { total, obstacle: error.message };
    throw error;
  }
}

function reachedCall(observation: Execution['results'][number]['observation']): boolean {
  const end = observation?.end;
  return end !== undefined && end.kind !== 'fault' && !(end.kind === 'raised' && end.phase === 'setup');
}

function notPassed({ results }: Execution): string[] {
  return results.filter(({ status }) => status !== 'passed').map(({ id }) => id);
}
