import { groupBy } from '../../../shared/collections.ts';
import type { Bench } from './bench.ts';
import type { Change } from './files.ts';
import type { Reach } from './reach.ts';
import type { Undoer } from './undo.ts';

/**
 * Half of a rewritten function fails tests that the old and the new one both pass, which shows nothing of either. So
 * where such tests notice a change, it is undone again with the others of its function, and then of its file.
 */
export async function undoEntangled(bench: Bench, undoers: Undoer[], reach: Reach | undefined): Promise<void> {
  const { changes } = bench.setup;
  const changeOf = ({ change }: Undoer): Change => changes[change] as Change;
  const others = undoers.filter((undoer) => changeOf(undoer).file.source && !undoer.mends);
  const functionOf = (undoer: Undoer): string => {
    const { path, hunks } = changeOf(undoer);
    return `${path} ${hunks[0]?.within?.now.start}`;
  };
  const tried = new Set<string>();
  for (const placeOf of [functionOf, (undoer: Undoer): string => changeOf(undoer).path]) {
    await bench.each([...groupBy(others, placeOf).values()], async (group) => {
      const all = [...new Set(group.flatMap(({ way }) => way.changes))].toSorted((a, b) => a - b);
      if (group.length < 2 || tried.has(String(all))) return;
      tried.add(String(all));
      const edits = all.flatMap((change) => changes[change]?.undo ?? []);
      for (const undoer of group.filter(({ state, way }) => state.kind === 'noticed' && way.kind === 'undo')) {
        const together = [undoer.change, ...all.filter((change) => change !== undoer.change)];
        if (!(await undoer.takeIfUnnoticed({ kind: 'undo', changes: together, edits }, reach?.testsFor(together))))
          return;
      }
    });
  }
}
