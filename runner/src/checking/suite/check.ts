import { statSync } from 'node:fs';
import { Rejection } from '../../../../shared/derive/rejection.ts';
import type { Files } from '../../../../shared/formats/common.ts';
import type { Proposal } from '../../../../shared/formats/run.ts';
import { outcomeOf } from '../../../../shared/judge/outcome.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { repositoryWith } from '../../system/clones.ts';
import { findTop } from '../../system/commits.ts';
import { InputError } from '../../system/errors.ts';
import { untrackedIn } from '../../system/work-tree.ts';
import type { LoadedTask } from '../../tasks/load.ts';
import { type CheckReport, toUnchecked } from '../report.ts';
import type { SuiteChecker, SuiteOptions } from './checker.ts';
import { checkerOf } from './task.ts';

/** Checks a patch against a suite task. An empty one checks the starting code. */
export async function checkPatch(
  loaded: LoadedTask,
  patch: string | Uint8Array,
  sandbox: Sandbox,
  options: SuiteOptions = {},
): Promise<CheckReport> {
  const checker = await checkerOf(loaded, sandbox);
  return checkProposal(checker, checker.propose(patch), loaded.patches?.reference, options);
}

/** The same for the whole new text of some files. */
export async function checkFiles(loaded: LoadedTask, files: Files, sandbox: Sandbox): Promise<CheckReport> {
  const checker = await checkerOf(loaded, sandbox);
  const { project } = checker;
  const proposal = project.withFiles(files).then((tree) => project.toProposal(tree));
  return checkProposal(checker, proposal, loaded.patches?.reference, {});
}

async function checkProposal(
  checker: SuiteChecker,
  pending: Promise<Proposal>,
  reference: string | undefined,
  options: SuiteOptions,
): Promise<CheckReport> {
  try {
    const proposal = await pending;
    const start = await checker.start(reference, options);
    const execution = await checker.execute(proposal, start, options);
    return { ...outcomeOf(execution), start, execution, proposal };
  } catch (error) {
    if (error instanceof Rejection) return toUnchecked('rejected', error.reason, error.message);
    throw error;
  }
}

/** The patch from a task's starting commit to a work tree as it stands. */
export async function readWorkTree(
  { task }: LoadedTask,
  folder: string,
): Promise<{ patch: string; untracked?: string[] }> {
  const { commit, exclude } = task.terms.project ?? {};
  if (!commit || !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`--source ${folder}: for a suite task, name a clone of its repository, or give --patch.`);
  }
  const top = await findTop(folder);
  const repository = await repositoryWith(top, commit);
  const tree = await repository.treeOfWorkTree(top);
  return {
    patch: await repository.diff(await repository.treeOf(commit), tree),
    untracked: await untrackedIn(repository, top, tree, exclude),
  };
}
