import { executeChecks } from '../../runner/src/checking/execute.ts';
import '../../runner/src/system/native-hash.ts';
import { openSandbox, type SandboxOptions } from '../../runner/src/sandbox/open.ts';
import { callsOf, type Sandbox } from '../../runner/src/sandbox/sandbox.ts';
import type { LoadedTask } from '../../runner/src/tasks/load.ts';
import { knownChecks } from '../../shared/formats/task.ts';
import { outcomeOf } from '../../shared/judge/outcome.ts';
import { rounded } from './figure.ts';
import { middleOf, secondsOf } from './timing.ts';

export interface WarmTime {
  seconds: number;
  /** Where the time went. */
  reason: string;
}

/** Checks every task's reference, verdicts included, in a sandbox that has done so once already. */
export async function timeWarm(tasks: LoadedTask[], options: SandboxOptions, rounds: number): Promise<WarmTime> {
  const sandbox = await openSandbox(options);
  try {
    await checkAll(tasks, sandbox);
    const { seconds, hostSeconds } = await middleOf(rounds, () => checkAll(tasks, sandbox));
    const checks = tasks.flatMap(({ task }) => knownChecks(task)).length;
    const empty = await secondsOf(() => checkNothing(tasks, sandbox));
    const reason =
      `${checks} checks that do nothing take ${rounded(empty)} s of the ${rounded(seconds)} s, which is ` +
      `${rounded((1000 * empty * sandbox.jobs) / checks)} ms of a worker to start each clean; ` +
      `the coordinator used ${rounded(hostSeconds)} s of CPU`;
    return { seconds, reason };
  } finally {
    await sandbox.close();
  }
}

async function checkAll(tasks: LoadedTask[], sandbox: Sandbox): Promise<{ seconds: number; hostSeconds: number }> {
  const before = process.cpuUsage();
  const seconds = await secondsOf(() =>
    Promise.all(
      tasks.map(async ({ task, reference }) => {
        const { outcome, reason } = outcomeOf(await executeChecks(task, reference ?? {}, sandbox));
        if (outcome !== 'passed') throw new Error(`The reference of ${task.id} is ${outcome}: ${reason}.`);
      }),
    ),
  );
  const { user, system } = process.cpuUsage(before);
  return { seconds, hostSeconds: (user + system) / 1e6 };
}

/** The same jobs with no code in them: the cost of isolation alone. */
function checkNothing(tasks: LoadedTask[], sandbox: Sandbox): Promise<unknown> {
  const nothing = { input: { setup: [], call: 'None', watch: [], freeSleep: false }, script: { exchange: [] } };
  return Promise.all(
    tasks.map(({ task }) =>
      callsOf(sandbox).execute({ files: {}, limits: task.terms.limits, checks: knownChecks(task).map(() => nothing) }),
    ),
  );
}
