import { sumOf } from '../../../../shared/collections.ts';
import { isTaskFault } from '../../../../shared/derive/unchecked.ts';
import type { Entrant } from '../../../../shared/present/statistics/entrants.ts';
import { runsByTask } from '../../../../shared/present/statistics/task-results.ts';
import type { Catalog } from '../../publish/catalog.ts';

export interface SuiteFigures {
  /** Tasks that can judge no patch. They are among the inconclusive, and are no model's failure. */
  taskFaults?: { task: string; reason: string }[];
  /** What `--whole-suite` found beside the passes. `tests` is empty where the bundle is not at hand. */
  wholeSuite?: {
    passes: number;
    covered: number;
    files: number;
    breaking: { task: string; run: string; broke: number; tests: string[] }[];
  };
}

export async function suiteFigures(catalog: Catalog, entrant: Entrant): Promise<SuiteFigures> {
  const taskFaults = runsByTask(entrant).flatMap((runs) => {
    const reasons = runs.map(({ effective }) => effective?.attempts.find(isTaskFault)?.reason);
    return reasons[0] && reasons.every(Boolean) ? { task: runs[0].task, reason: reasons[0] } : [];
  });
  const passes = entrant.runs.flatMap(({ task, effective }) => {
    const found = effective?.attempts.find(({ wholeSuite }) => wholeSuite)?.wholeSuite;
    return effective && found ? { task, run: effective.id, ...found } : [];
  });
  const breaking = [];
  for (const { task, run, broke } of passes.filter(({ broke }) => broke > 0)) {
    const whole = await catalog.readRun(catalog.findRun(run)).catch(() => null);
    const found = whole?.attempts.map(({ execution }) => execution?.suite?.findings.whole).find(Boolean);
    breaking.push({ task, run, broke, tests: found?.broke ?? [] });
  }
  const [covered, files] = [sumOf(passes, ({ covered }) => covered), sumOf(passes, ({ files }) => files)];
  return {
    ...(taskFaults.length > 0 && { taskFaults }),
    ...(passes.length > 0 && { wholeSuite: { passes: passes.length, covered, files, breaking } }),
  };
}
