import { type TaskResult, taskKey } from './task-results.ts';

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
