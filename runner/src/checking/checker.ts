import { type ParsedSubmission, readAnswer, type Submission } from '../../../shared/derive/readers.ts';
import type { Files } from '../../../shared/formats/common.ts';
import type { Execution } from '../../../shared/formats/result.ts';
import type { Policy, Proposal } from '../../../shared/formats/run.ts';
import type { Task } from '../../../shared/formats/task.ts';
import { analysisOn } from '../analysis/options.ts';
import type { ExecuteOptions, Sandbox } from '../sandbox/sandbox.ts';
import { executeChecks } from './execute.ts';
import { outlinerOf } from './outline.ts';

/** How the answers to one task are read and checked, whichever kind of checks it has. */
export interface Checker {
  /** `base` holds the files of the proposal that the answer corrects. */
  read(policy: Policy, answer: Submission, base?: Files): Promise<ParsedSubmission>;
  execute(proposal: Proposal, options: ExecuteOptions): Promise<Execution>;
}

export async function openChecker(
  started: { task: Task; folder: string; start: Execution; policy?: Policy },
  sandbox: Sandbox,
): Promise<Checker> {
  const { task, start } = started;
  if (!task.terms.suite) {
    return {
      read: (policy, answer, base) => readAnswer(policy, task, answer, outlinerOf(task, sandbox), base),
      execute: ({ files }, options) => executeChecks(task, files, sandbox, options),
    };
  }
  const { checkerOf, executeSuite, readSuiteAnswer } = await import('./suite/task.ts');
  const checker = await checkerOf(started, sandbox);
  const analysis = analysisOn(sandbox, { analysisSeconds: started.policy?.analysisSeconds ?? 0 });
  return {
    read: (policy, answer, base) => readSuiteAnswer(policy, task, answer, { checker, sandbox, base }),
    execute: (proposal, { signal }) =>
      executeSuite(checker, proposal, start, { signal, wholeSuite: started.policy?.wholeSuite, analysis }),
  };
}
