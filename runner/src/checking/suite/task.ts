import { type ParsedSubmission, readAnswer, type Submission } from '../../../../shared/derive/readers.ts';
import { Rejection } from '../../../../shared/derive/rejection.ts';
import { EMPTY_PATCH, isEmptyPrediction } from '../../../../shared/derive/unchecked.ts';
import { digestOf } from '../../../../shared/digest.ts';
import type { Files } from '../../../../shared/formats/common.ts';
import type { Execution } from '../../../../shared/formats/result.ts';
import type { Policy, Proposal } from '../../../../shared/formats/run.ts';
import type { Task } from '../../../../shared/formats/task.ts';
import { outcomeOf } from '../../../../shared/judge/outcome.ts';
import { judgeSuite } from '../../../../shared/judge/suite/verdict.ts';
import { toPatch } from '../../../../shared/present/export/patch.ts';
import { explainSuite } from '../../../../shared/present/suite.ts';
import { messageOf } from '../../../../shared/text.ts';
import { harnessOf } from '../../runners/registry.ts';
import { type Sandbox, SandboxError } from '../../sandbox/sandbox.ts';
import { remember } from '../../system/concurrency.ts';
import { InputError, StoppedError } from '../../system/errors.ts';
import { notify } from '../../system/events.ts';
import { type LoadedTask, loadTask } from '../../tasks/load.ts';
import { outlinerOf } from '../outline.ts';
import { SuiteChecker, type SuiteOptions } from './checker.ts';

const FENCED_DIFF = /^(`{3,})(?:diff|patch)\b.*\n([\s\S]*?)^\1\s*$/gm;

const TASK_FAULTS = ['image-missing', 'install-failed', 'container-failed'];
const NO_TREE = '0'.repeat(40);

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
  const starting = checkerOf(loaded, sandbox).then((checker) => checker.start(loaded.patches?.reference));
  // One instance's fault is recorded in its own runs, and the rest of a benchmark goes on.
  if (task.terms.suite?.benchmark) return starting.catch((error) => toUnprepared(task, sandbox, error));
  const start = await starting;
  if (!strict) return start;
  const { outcome } = outcomeOf(start);
  if (outcome === 'failed') return start;
  if (outcome === 'passed') {
    throw new InputError(`${task.id}: the starting code already passes every test. Add one that shows the fault.`);
  }
  const Refusal = outcome === 'error' ? InputError : StoppedError;
  throw new Refusal(`${task.id}: ${explainSuite(task, start, start)}`);
}

/** The start of a task that cannot be made ready. What is wrong with the sandbox itself is thrown again. */
async function toUnprepared(task: Task, sandbox: Sandbox, error: unknown): Promise<Execution> {
  const isOwn = error instanceof SandboxError ? TASK_FAULTS.includes(error.reason) : error instanceof InputError;
  if (!isOwn) throw error;
  const unprepared = {
    reason: error instanceof SandboxError ? error.reason : 'task-unprepared',
    detail: messageOf(error),
  };
  notify(`${task.id} cannot be run: ${unprepared.detail}`);
  const tried = { trees: { start: NO_TREE, patched: NO_TREE }, tries: [], unprepared };
  return {
    candidate: await digestOf(''),
    runtime: { sandbox: sandbox.name, python: '', engine: '', harness: await harnessOf(task.terms.suite ?? {}) },
    results: [],
    suite: { ...tried, setAside: [], findings: judgeSuite(task, tried, tried).findings },
  };
}

/** Reads an answer to a suite task. A patch is git's to read. Other answers can change only the editable files. */
export async function readSuiteAnswer(
  policy: Pick<Policy, 'reader'>,
  task: Task,
  answer: Submission,
  { checker, sandbox, base }: { checker: SuiteChecker; sandbox: Sandbox; base?: Files },
): Promise<ParsedSubmission> {
  try {
    if ('patch' in answer && isEmptyPrediction(task, answer.patch))
      throw new Rejection(EMPTY_PATCH, 'The patch is empty.');
    const patch = patchIn(task, answer);
    if (patch !== undefined) return { kind: 'patch', proposal: await checker.propose(patch) };
    // The suite itself finds a syntax error, with the project's own interpreter.
    const outline = policy.reader === 2 ? async () => [] : outlinerOf(task, sandbox);
    const read = await readAnswer(policy, task, answer, outline, base);
    if (read.kind !== 'patch') return read;
    const { change } = await checker.propose(toPatch(task, read.proposal.files));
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

/** Where the task itself cannot run, no candidate is run, and each gets the task's own error. */
export async function executeSuite(
  checker: SuiteChecker,
  proposal: Proposal,
  start: Execution,
  options: SuiteOptions,
): Promise<Execution> {
  if (start.suite?.findings.outcome !== 'error') return checker.execute(proposal, start, options);
  return { ...start, candidate: await digestOf(proposal.change?.patch), suite: { ...start.suite, tries: [] } };
}
