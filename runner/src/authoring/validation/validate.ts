import pLimit from 'p-limit';
import { LATEST_READER, readAnswer } from '../../../../shared/derive/readers.ts';
import type { Files } from '../../../../shared/formats/common.ts';
import type { Execution } from '../../../../shared/formats/result.ts';
import { isValid, type NearMiss, type Validation } from '../../../../shared/formats/validation.ts';
import { diffFiles } from '../../../../shared/present/export/patch.ts';
import { plural } from '../../../../shared/text.ts';
import { executeChecks } from '../../checking/execute.ts';
import { outlinerOf } from '../../checking/outline.ts';
import { preflight } from '../../checking/preflight.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { VERSION } from '../../system/installation.ts';
import type { LoadedTask } from '../../tasks/load.ts';
import { memoriserFails } from './memoriser.ts';
import { type Mutation, testMutants } from './mutation.ts';
import {
  type ExplainedFinding,
  nearMissFails,
  referencePasses,
  referenceRejected,
  referenceRepeats,
  requirementsCovered,
  skipped,
  startFails,
  toNearMiss,
} from './rules.ts';
import { findSuiteFaults } from './suite.ts';

/** A validation whose findings still carry their explanations. */
export type ExplainedValidation = Omit<Validation, 'findings'> & { findings: ExplainedFinding[] };

export interface ValidateOptions {
  mutate: boolean;
  onValidated?(validation: ExplainedValidation): void;
}

interface ReferenceTest {
  findings: ExplainedFinding[];
  /** Absent unless there is a reference and it passed twice alike. */
  sound?: { reference: Files; passing: Execution };
}

/** Validates several tasks at once, so that no worker waits while one task finishes. Keeps the given order. */
export function validateTasks(
  tasks: LoadedTask[],
  sandbox: Sandbox,
  options: ValidateOptions,
): Promise<ExplainedValidation[]> {
  const limit = pLimit(sandbox.jobs + 1);
  return limit.map(tasks, (loaded) => validateTask(loaded, sandbox, options)).finally(() => limit.clearQueue());
}

export async function validateTask(
  loaded: LoadedTask,
  sandbox: Sandbox,
  { mutate, onValidated }: ValidateOptions,
): Promise<ExplainedValidation> {
  const { task } = loaded;
  const { start, findings, nearMisses, mutation } = task.terms.suite
    ? { ...(await findSuiteFaults(loaded, sandbox)), mutation: null }
    : await findFaults(loaded, sandbox, mutate);
  const validation = {
    task: task.id,
    private: task.private,
    contract: task.contract,
    at: new Date().toISOString(),
    runner: VERSION,
    runtime: start.runtime,
    valid: isValid(findings),
    findings,
    mutants: mutation?.counts ?? null,
    survivors: mutation?.survivors ?? [],
    nearMisses,
  };
  onValidated?.(validation);
  return validation;
}

async function findFaults(
  loaded: LoadedTask,
  sandbox: Sandbox,
  mutate: boolean,
): Promise<{ start: Execution; findings: ExplainedFinding[]; nearMisses: NearMiss[]; mutation: Mutation | null }> {
  const { task } = loaded;
  const start = await preflight(loaded, sandbox);
  const [{ findings: ofReference, sound }, nearMisses, memoriser] = await Promise.all([
    testReference(loaded, sandbox),
    executeNearMisses(loaded, sandbox),
    memoriserFails(task, start, sandbox),
  ]);
  const wrong = [start, ...nearMisses.values()];
  const mutation = mutate && sound ? await testMutants(task, { ...sound, wrong }, sandbox) : null;
  const findings = [
    ...ofReference,
    startFails(task, start),
    ...[...nearMisses].map(([name, execution]) => nearMissFails(name, execution)),
    ...(nearMisses.size === 0 ? [skipped('near-miss-fails', 'The task has no near-miss/ folder.')] : []),
    memoriser,
    ...requirementsCovered(task),
    ...(mutate ? [mutantsChecked(mutation)] : []),
  ];
  const kept = [...nearMisses].map(([name, execution]) =>
    toNearMiss(name, diffFiles(task.terms.files, loaded.nearMisses[name] ?? {}), execution),
  );
  return { start, findings, nearMisses: kept, mutation };
}

/** The record that is published: names and counts, without the explanations. */
export function toRecord(validation: ExplainedValidation): Validation {
  return { ...validation, findings: validation.findings.map(({ detail: _, ...finding }) => finding) };
}

async function testReference(loaded: LoadedTask, sandbox: Sandbox): Promise<ReferenceTest> {
  const { task, reference } = loaded;
  if (!reference) {
    const why = 'The task has no reference/, so nothing shows that its checks can all be passed.';
    return {
      findings: [skipped('reference-passes', why), skipped('reference-repeats', 'The task has no reference/.')],
    };
  }
  const execute = (): Promise<Execution> => executeChecks(task, reference, sandbox);
  const [first, second, read] = await Promise.all([
    execute(),
    execute(),
    readAnswer({ reader: LATEST_READER }, task, { files: reference }, outlinerOf(task, sandbox)),
  ]);
  // Only a strict preflight looks at the reference's own imports, and refuses a missing one with advice.
  if (lacksModule(first)) await preflight(loaded, sandbox, { strict: true });
  const passes = read.kind === 'rejected' ? referenceRejected(read.detail) : referencePasses(task, first);
  const findings = [passes, referenceRepeats(task, first, second)];
  return isValid(findings) ? { findings, sound: { reference, passing: first } } : { findings };
}

function lacksModule({ results }: Execution): boolean {
  return results.some(({ status, observation }) => {
    const end = observation?.end;
    return status === 'failed' && end?.kind === 'raised' && end.types.includes('ModuleNotFoundError');
  });
}

async function executeNearMisses({ task, nearMisses }: LoadedTask, sandbox: Sandbox): Promise<Map<string, Execution>> {
  const executed = Object.entries(nearMisses).map(
    async ([name, files]) => [name, await executeChecks(task, files, sandbox)] as const,
  );
  return new Map(await Promise.all(executed));
}

function mutantsChecked(mutation: Mutation | null): ExplainedFinding {
  if (!mutation) return skipped('mutants-checked', 'Mutation needs a reference that passes twice alike.');
  const { inconclusive } = mutation.counts;
  if (inconclusive === 0) return { rule: 'mutants-checked', result: 'held' };
  const detail = `The sandbox lost a check of ${plural(inconclusive, 'mutant')}. Validate again.`;
  return { rule: 'mutants-checked', result: 'inconclusive', detail };
}
