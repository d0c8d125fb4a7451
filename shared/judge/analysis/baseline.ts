import type { Change } from '../../formats/change.ts';
import { onOldCode, sidesOf, type TriedChange } from '../gate/sides.ts';
import type { SuiteResults } from '../suite/verdict.ts';

/** What the tries that gave the verdict say of a test that passes on the head. */
export interface Baseline {
  /** The patch wrote or edited it. */
  isOwn(id: string): boolean;
  failsOnOld(id: string): boolean;
  isFlaky(id: string): boolean;
}

export function baselineOfChange(change: TriedChange, findings: Change['findings']): Baseline {
  const sides = sidesOf(change);
  const { base, head } = sides;
  const edited = new Set([...change.editedTests, ...findings.expectationsChanged]);
  return {
    isOwn: (id) => !base.tests.has(id) || edited.has(id),
    failsOnOld(id) {
      const test = head.tests.get(id);
      const old = test && onOldCode(sides, test);
      return !!old && !old.wasEver(id, 'passed') && (old.statusOf(id) === 'failed' || old.couldNotRun(test.file));
    },
    isFlaky: (id) => [base, head, sides.headTestsOnBase].some((side) => side?.varies(id)),
  };
}

/** A task's tests are all its own: the patch's edits to tests are set aside. */
export function baselineOfTask({ start, patched }: SuiteResults): Baseline {
  return {
    isOwn: () => false,
    failsOnOld: (id) => start.tests.get(id)?.status !== 'passed',
    isFlaky: (id) => start.varies(id) || patched.varies(id),
  };
}
