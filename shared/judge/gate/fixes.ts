import type { ReportedTest } from '../suite/tries.ts';
import { COMMAND, familyOf } from './ids.ts';
import { onOldCode, type Side, type Sides } from './sides.ts';

export interface Fixes {
  fixed: string[];
  added: string[];
}

/**
 * Of the tests that pass on the head, those that fail on the old code for what it does, and those that only miss a name
 * there. `isChanged` tells a test of the base that the change gave something else to check.
 */
export function judgeFixes(sides: Sides, isChanged: (id: string) => boolean): Fixes {
  const { base, head, headTestsOnBase, ids } = sides;
  const alone = triedAlone(headTestsOnBase);
  const fixes: Fixes = { fixed: [], added: [] };
  for (const test of head.where((each) => each.status === 'passed' && counts(sides, each))) {
    const { id, file } = test;
    const old = onOldCode(sides, test);
    if (!old || old.wasEver(id, 'passed')) continue;
    const wasPassing = base.statusOf(id) === 'passed';
    if (old.statusOf(id) === 'failed') {
      // An unchanged test fails there too if a new one left shared state broken.
      if (wasPassing && !isChanged(id) && !alone.has(id)) continue;
      (base.lacksName(id) || headTestsOnBase?.lacksName(id) ? fixes.added : fixes.fixed).push(id);
    } else if (!old.tests.has(id) && !wasPassing && !ids.isUnstable(id) && old.couldNotRun(file)) fixes.added.push(id);
  }
  return fixes;
}

function counts({ base, head }: Sides, { id }: ReportedTest): boolean {
  return id === COMMAND ? head.main.reporter === null : !base.varies(id);
}

function triedAlone(side: Side | undefined): Set<string> {
  const selections = side?.tries.map(({ selection }) => selection?.ids ?? []) ?? [];
  return new Set(selections.filter((ids) => new Set(ids.map(familyOf)).size === 1).flat());
}

/** `--require-fix` takes a fixed test, or an added one that fails when the new functions are emptied. */
export function showsFix({ emptied }: Sides, { fixed, added }: Fixes): boolean {
  return fixed.length > 0 || added.some((id) => emptied?.statusOf(id) === 'failed');
}
