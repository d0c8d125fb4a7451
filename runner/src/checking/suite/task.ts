import { Rejection } from '../../../../shared/derive/reader-1/rejection.ts';
import { type ParsedSubmission, readAnswer, type Submission } from '../../../../shared/derive/readers.ts';
import { digestOf } from '../../../../shared/digest.ts';
import type { Files } from '../../../../shared/formats/common.ts';
import type { Execution } from '../../../../shared/formats/result.ts';
import type { Policy, Proposal } from '../../../../shared/formats/run.ts';
import type { Task } from '../../../../shared/formats/task.ts';
import { outcomeOf } from '../../../../shared/judge/outcome.ts';
import { toPatch } from '../../../../shared/present/export/patch.ts';
import { explainSuite } from '../../../../shared/present/suite.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { remember } from '../../system/concurrency.ts';
import { InputError, StoppedError } from '../../system/errors.ts';
import { type LoadedTask, loadTask } from '../../tasks/load.ts';
import { outlinerOf } from '../outline.ts';
import { SuiteChecker } from './checker.ts';
import type { SuiteProject } from './project.ts';

const FENCED_DIFF = /^(`{3,})(?:diff|patch)\b.*\n([\s\S]*?)^\1\s*$/gm;

const checkers = new WeakMap<Sandbox, Map<string, Promise<SuiteChecker>>>();

/** One checker for each task and sandbox. A resumed campaign learns where the repository is from the task's folder. */
export function checkerOf(
  loaded: Pick<LoadedTask, 'task' | 'folder' | 'source'>,
  sandbox: Sandbox,
): Promise<SuiteChecker> {
  const { task, folder } = loaded;
  const known = checkers.get(sandbox) ?? new Map();
  checkers.set(sandbox, known);
  return remember(known, task.contract, async () => {
    const source = loaded.source ?? (task.terms.project && (await loadTask(folder)).source);
    return SuiteChecker.open(task, source, sandbox);
  });
}

/** Runs a suite task's starting code and reference. With `strict`, it refuses a task that could not judge a repair. */
export async function startSuite(loaded: LoadedTask, sandbox: Sandbox, strict = false): Promise<Execution> {
  const { task } = loaded;
  const start = await (await checkerOf(loaded, sandbox)).start(loaded.patches?.reference);
  if (!strict) return start;
  const { outcome } = outcomeOf(start);
  if (outcome === 'failed') return start;
  if (outcome === 'passed') {
    throw new InputError(`${task.id}: the starting code already passes every test. Add one that shows the fault.`);
  }
  const Refusal = outcome === 'error' ? InputError : StoppedError;
  throw new Refusal(`${task.id}: ${explainSuite(task, start, start)}`);
}

/** Reads an answer to a suite task. A patch is git's to read. Other answers can change only the editable files. */
export async function readSuiteAnswer(
  policy: Pick<Policy, 'reader'>,
  task: Task,
  answer: Submission,
  { project, sandbox, base }: { project: SuiteProject; sandbox: Sandbox; base?: Files },
): Promise<ParsedSubmission> {
  try {
    const patch = patchIn(task, answer);
    if (patch !== undefined) return { kind: 'patch', proposal: await proposalOf(project, patch) };
    // The suite itself finds a syntax error, with the project's own interpreter.
    const outline = policy.reader ? async () => [] : outlinerOf(task, sandbox);
    const read = await readAnswer(policy, task, answer, outline, base);
    if (read.kind !== 'patch') return read;
    const { change } = await proposalOf(project, toPatch(task, read.proposal.files));
    return { ...read, proposal: { ...read.proposal, change } };
  } catch (error) {
    if (error instanceof Rejection) return { kind: 'rejected', reason: error.reason, detail: error.message };
    throw error;
  }
}

function patchIn({ terms }: Task, answer: Submission): string | undefined {
  if ('patch' in answer) return answer.patch;
  if ('files' in answer && Object.keys(answer.files).length === 0) return '';
  if (terms.editable.length > 0) return undefined;
  if (!('reply' in answer)) throw new Rejection('no-code', 'This task names no editable file, so it takes a patch.');
  return [...answer.reply.matchAll(FENCED_DIFF)].map(([, , diff]) => diff).join('') || `${answer.reply}\n`;
}

export async function proposalOf(project: SuiteProject, patch: string | Uint8Array): Promise<Proposal> {
  const { tree, fuzz } = await project.apply(patch);
  return project.toProposal(tree, { fuzz });
}

/** Where the task itself cannot run, no candidate is run, and each gets the task's own error. */
export async function executeSuite(
  checker: SuiteChecker,
  proposal: Proposal,
  start: Execution,
  signal?: AbortSignal,
): Promise<Execution> {
  if (start.suite?.findings.outcome !== 'error') return checker.execute(proposal, start, { signal });
  return { ...start, candidate: await digestOf(proposal.change?.patch), suite: { ...start.suite, tries: [] } };
}
