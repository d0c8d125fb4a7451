import type { Observation } from '../../../shared/formats/observation.ts';
import type { Execution } from '../../../shared/formats/result.ts';
import type { Task } from '../../../shared/formats/task.ts';
import type { Calls, Job, Sandbox } from '../sandbox/sandbox.ts';
import { executeChecks } from './execute.ts';

const MOST_TIMEOUTS = 2;
const NOT_RUN: Observation = {
  end: { kind: 'fault', fault: 'not-run', detail: 'the starting code had timed out twice' },
  ms: 0,
};

/** Runs the starting code's checks up to its second time-out. Code that never ends would use up every check's time. */
export function executeStart(task: Task, sandbox: Sandbox): Promise<Execution> {
  return executeChecks(task, {}, sandbox, { observe: observeUntilTimedOut });
}

/** Only time-outs in the task's order count, so the record is the same however the checks were spread. */
async function observeUntilTimedOut(calls: Calls, job: Job): Promise<Observation[]> {
  const enough = new AbortController();
  const heard = new Map<number, Observation>();
  const inOrder: Observation[] = [];
  let timeouts = 0;
  const onObserved = (at: number, observation: Observation): void => {
    heard.set(at, observation);
    for (let next = heard.get(inOrder.length); next && timeouts < MOST_TIMEOUTS; next = heard.get(inOrder.length)) {
      inOrder.push(next);
      if (next.end.kind === 'limit' && next.end.limit === 'time') timeouts++;
    }
    if (timeouts === MOST_TIMEOUTS) enough.abort();
  };
  const all = await calls.execute(job, { signal: enough.signal, onObserved });
  return enough.signal.aborted ? job.checks.map((_, at) => inOrder[at] ?? NOT_RUN) : all;
}
