import { countOf, groupBy } from '../../collections.ts';
import { isDecided } from '../../judge/outcome.ts';
import type { CountedRun, Entrant } from './entrants.ts';

/** An entrant's result on one task under one contract, over all its runs of it. */
export interface TaskResult {
  task: string;
  contract: string;
  /** `solved`: some run passed. `unsolved`: every run was decided and none passed. */
  state: 'solved' | 'unsolved' | 'inconclusive';
  passed: number;
  inconclusive: number;
  /** The id of the record that counts, for each run. */
  runs: string[];
}

export function isPassed({ effective }: CountedRun): boolean {
  return effective?.outcome === 'passed';
}

/** The run has no record, or one that says nothing of the answer. */
export function isUndecided({ effective }: CountedRun): boolean {
  return effective === null || !isDecided(effective.outcome);
}

export function taskKey({ task, contract }: Pick<CountedRun, 'task' | 'contract'>): string {
  return `${contract}:${task}`;
}

export function runsByTask({ runs }: Entrant): [CountedRun, ...CountedRun[]][] {
  return [...groupBy(runs, taskKey).values()];
}

export function toTaskResult(runs: [CountedRun, ...CountedRun[]]): TaskResult {
  const [{ task, contract }] = runs;
  const passed = countOf(runs, isPassed);
  const inconclusive = countOf(runs, isUndecided);
  const otherwise = inconclusive > 0 ? 'inconclusive' : 'unsolved';
  const ids = runs.map(({ id, effective }) => effective?.id ?? id);
  return { task, contract, state: passed > 0 ? 'solved' : otherwise, passed, inconclusive, runs: ids };
}

export interface Pairing {
  /** The same task under the same contract. */
  pairs: { a: TaskResult; b: TaskResult }[];
  /** Tasks that both sides ran, under the two contracts given. They are never paired. */
  changed: { task: string; a: string; b: string }[];
  /** Tasks that only one side ran. */
  unshared: { a: string[]; b: string[] };
}

export function pairTasks(first: TaskResult[], second: TaskResult[]): Pairing {
  const unmatched = new Map(second.map((result) => [taskKey(result), result]));
  const pairs: Pairing['pairs'] = [];
  const alone: TaskResult[] = [];
  for (const a of first) {
    const b = unmatched.get(taskKey(a));
    unmatched.delete(taskKey(a));
    if (b) pairs.push({ a, b });
    else alone.push(a);
  }
  const contractsOfB = new Map([...unmatched.values()].map(({ task, contract }) => [task, contract]));
  const changed = alone.flatMap(({ task, contract }) => {
    const b = contractsOfB.get(task);
    return b === undefined ? [] : { task, a: contract, b };
  });
  const changedNames = new Set(changed.map(({ task }) => task));
  const unchanged = (results: TaskResult[]): string[] =>
    results.map(({ task }) => task).filter((task) => !changedNames.has(task));
  return { pairs, changed, unshared: { a: unchanged(alone), b: unchanged([...unmatched.values()]) } };
}
