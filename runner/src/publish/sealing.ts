import type { IndexContents } from '../../../shared/evidence/index/contents.ts';

export type TaskVersion = { task: string; contract: string };

/** What an index has done with each task's hidden checks. */
export interface Sealing {
  isOpen(contract: string): boolean;
  /** One open run would give away the checks of every sealed one, so a seal holds for later runs. */
  staysSealed(version: TaskVersion): boolean;
}

export function sealingOf(index: IndexContents): Sealing {
  const runsThatAre = (...states: string[]): TaskVersion[] =>
    [...index.runs.values()].filter(({ state }) => states.includes(state)).map(({ summary }) => summary);
  const open = new Set(runsThatAre('published', 'disclosed').map(({ contract }) => contract));
  const withheld = index.validations.flatMap(({ validation, survivors }) => (survivors?.withheld ? validation : []));
  const sealed = [...runsThatAre('sealed'), ...withheld].filter(({ contract }) => !open.has(contract));
  const contracts = new Set(sealed.map(({ contract }) => contract));
  // An edited task mostly keeps its hidden checks, so a seal covers its id too.
  const tasks = new Set(sealed.map(({ task }) => task));
  return {
    isOpen: (contract) => open.has(contract),
    staysSealed: ({ task, contract }) => !open.has(contract) && (contracts.has(contract) || tasks.has(task)),
  };
}
