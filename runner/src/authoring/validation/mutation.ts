import pLimit from 'p-limit';
import type { Files } from '../../../../shared/formats/common.ts';
import type { Execution } from '../../../../shared/formats/result.ts';
import { type Check, knownChecks, type Task } from '../../../../shared/formats/task.ts';
import type { MutantCounts, Survivor } from '../../../../shared/formats/validation.ts';
import { diffFiles } from '../../../../shared/present/export/patch.ts';
import { executeChecks, planJob } from '../../checking/execute.ts';
import { mutantsOf } from '../../runners/syntax/mutants.ts';
import { statementsBehind } from '../../runners/syntax/names.ts';
import { Source } from '../../runners/syntax/tree.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { notify } from '../../system/events.ts';

const LEAST_SECONDS = 0.5;
const SLOWDOWN_ALLOWED = 20;

type MutantResult = 'caught' | 'stalled' | 'inconclusive' | 'survived';

export interface Mutation {
  counts: MutantCounts;
  survivors: Survivor[];
}

/** A passing reference, and what was seen of it and of the wrong programs. */
export interface Baseline {
  reference: Files;
  passing: Execution;
  wrong: Execution[];
}

interface MutationPlan {
  /** The task, with the time limit that mutants get. */
  task: Task;
  isShortened: boolean;
  batches: Check[][];
}

export async function testMutants(task: Task, baseline: Baseline, sandbox: Sandbox): Promise<Mutation> {
  const { reference } = baseline;
  const mutants = await makeMutants(task, reference);
  const plan = planMutation(task, baseline);
  const limit = pLimit(sandbox.jobs);
  const results = await limit
    .map(mutants, (mutant) => testMutant(applyMutant(reference, mutant), plan, sandbox))
    .finally(() => limit.clearQueue());
  const count = (wanted: MutantResult): number => results.filter((result) => result === wanted).length;
  return {
    counts: {
      total: mutants.length,
      caught: count('caught'),
      stalled: count('stalled'),
      inconclusive: count('inconclusive'),
    },
    survivors: mutants.filter((_, index) => results[index] === 'survived').map((each) => toSurvivor(reference, each)),
  };
}

function planMutation(task: Task, { passing, wrong }: Baseline): MutationPlan {
  const { limits } = task.terms;
  const seconds = Math.min(limits.seconds, ampleSeconds(task, passing));
  const checks = mostRejectingFirst(knownChecks(task), wrong);
  return {
    task: { ...task, terms: { ...task.terms, limits: { ...limits, seconds } } },
    isShortened: seconds < limits.seconds,
    batches: passing.runtime.sandbox === 'nebius' ? growingBatches(checks) : checks.map((check) => [check]),
  };
}

/** Far more time than the reference took on any check. Sleep is instant, but can count against the limit. */
function ampleSeconds(task: Task, { results }: Execution): number {
  const { checks } = planJob(task.terms, {}, knownChecks(task));
  return results.reduce((most, { observation }, index) => {
    const charged = checks[index]?.input.freeSleep ? [] : (observation?.sleeps ?? []);
    const slept = charged.reduce((sum, seconds) => sum + seconds, 0);
    return Math.max(most, LEAST_SECONDS + (SLOWDOWN_ALLOWED * (observation?.ms ?? 0)) / 1000 + 2 * slept);
  }, LEAST_SECONDS);
}

/** A check that rejected many wrong programs is the likeliest to reject a mutant. */
function mostRejectingFirst(checks: Check[], wrong: Execution[]): Check[] {
  const rejections = new Map<string, number>();
  for (const { id, status } of wrong.flatMap(({ results }) => results)) {
    if (status === 'failed') rejections.set(id, (rejections.get(id) ?? 0) + 1);
  }
  return [...checks].sort((one, other) => (rejections.get(other.id) ?? 0) - (rejections.get(one.id) ?? 0));
}

/** Each job on Nebius starts a paid machine, which costs more than several checks do. */
function growingBatches(checks: Check[], size = 1): Check[][] {
  return checks.length === 0 ? [] : [checks.slice(0, size), ...growingBatches(checks.slice(size), size * 4)];
}

async function testMutant(
  files: Files,
  { task, isShortened, batches }: MutationPlan,
  sandbox: Sandbox,
): Promise<MutantResult> {
  for (const checks of batches) {
    const { results } = await executeChecks(task, files, sandbox, { checks });
    const first = results.find(({ status }) => status !== 'passed');
    if (!first) continue;
    if (first.status === 'inconclusive') return 'inconclusive';
    return first.reason === 'time' && isShortened ? 'stalled' : 'caught';
  }
  return 'survived';
}

/** The reference with one line of one file changed to `text`. */
export interface Mutant {
  file: string;
  line: number;
  operator: string;
  text: string;
}

export async function makeMutants(task: Task, reference: Files): Promise<Mutant[]> {
  const mutants = new Map<string, Mutant>();
  for (const [file, code] of Object.entries(reference).filter(([path]) => path.endsWith('.py'))) {
    const source = await Source.read(file, code);
    if (!source) {
      notify(`${task.id}: ${file} could not be parsed, so it gets no mutants.`);
      continue;
    }
    // No check is meant to reach what the task's function does not use.
    const used = task.terms.function ? statementsBehind(source, task.terms.function) : [];
    const options = { roots: used.length > 0 ? used : undefined, printsMatter: true };
    for (const { line, operator, start, end, text: fault } of mutantsOf(source, options)) {
      const text = source.leadOf(start) + fault + code.slice(end).split('\n', 1)[0];
      mutants.set(JSON.stringify([file, line, text]), { file, line, operator, text });
    }
  }
  return [...mutants.values()];
}

function applyMutant(reference: Files, { file, line, text }: Mutant): Files {
  const lines = (reference[file] ?? '').split('\n');
  lines[line - 1] = text;
  return { ...reference, [file]: lines.join('\n') };
}

function toSurvivor(reference: Files, mutant: Mutant): Survivor {
  const { file, line, operator } = mutant;
  return { file, line, operator, diff: diffFiles(reference, applyMutant(reference, mutant)) };
}
