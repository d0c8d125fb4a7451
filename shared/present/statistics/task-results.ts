import { countOf, groupBy } from '../../collections.ts';
import { isDecided } from '../../judge/outcome.ts';
import type { Entrant, Slot } from './entrants.ts';

/** What an entrant made of one task under one contract, over all its runs of it. */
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

export function isPassed({ standing }: Slot): boolean {
  return standing?.outcome === 'passed';
}

/** The run has no record, or one that says nothing of the answer. */
export function isOpen({ standing }: Slot): boolean {
  return standing === null || !isDecided(standing.outcome);
}

export function taskKey({ task, contract }: Pick<Slot, 'task' | 'contract'>): string {
  return `${contract}:${task}`;
}

export function slotsByTask({ slots }: Entrant): [Slot, ...Slot[]][] {
  return [...groupBy(slots, taskKey).values()];
}

export function toTaskResult(slots: [Slot, ...Slot[]]): TaskResult {
  const [{ task, contract }] = slots;
  const passed = countOf(slots, isPassed);
  const inconclusive = countOf(slots, isOpen);
  const otherwise = inconclusive > 0 ? 'inconclusive' : 'unsolved';
  const runs = slots.map(({ id, standing }) => standing?.id ?? id);
  return { task, contract, state: passed > 0 ? 'solved' : otherwise, passed, inconclusive, runs };
}
