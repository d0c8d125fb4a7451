import type { Execution } from '../../../../shared/formats/result.ts';
import type { Run } from '../../../../shared/formats/run.ts';
import { analysisAgain } from '../../analysis/options.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { SuiteChecker } from './checker.ts';

/** Executes a suite run again, from a clone of its repository. Attempt 0 is the starting code. */
export async function replaySuite(
  run: Run,
  source: string | undefined,
  sandbox: Sandbox,
): Promise<Map<number, Execution>> {
  const replayed = new Map<number, Execution>();
  // A sealed run lacks its tests, so nothing of it can be run.
  if (!run.task.hidden || !run.start?.suite || run.start.suite.unprepared) return replayed;
  const checker = await SuiteChecker.open(run.task, source, sandbox);
  const start = await checker.restart(run.start.suite);
  replayed.set(0, start);
  for (const { number, proposal, execution } of run.attempts) {
    const installFromPatch = execution?.suite?.dependencies?.installed;
    const analysis = analysisAgain(sandbox, execution?.suite?.analysis);
    if (proposal && execution)
      replayed.set(number, await checker.execute(proposal, start, { installFromPatch, analysis, cache: false }));
  }
  return replayed;
}
