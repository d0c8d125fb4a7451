import type { Search } from '../../../shared/formats/analysis.ts';
import { SandboxError } from '../sandbox/sandbox.ts';
import { pythonSources } from '../system/installation.ts';
import type { Bench } from './bench.ts';
import { findDifferences } from './differences/find.ts';
import type { Change } from './files.ts';
import type { Reach } from './reach.ts';
import type { Suspect } from './seam.ts';
import type { Undoer } from './undo.ts';

/** Of the time that is left. The rest is for mutants. */
const SEARCH_SHARE = 0.75;

/** Seeks an input on which each change matters that no test notices. */
export async function searchSuspects(
  bench: Bench,
  [untested, unreached]: [Undoer[], Undoer[]],
  reach: Reach | undefined,
  mayInvent: boolean,
): Promise<Search[]> {
  const { runner, trees, changes, cache, suiteMs, signal } = bench.setup;
  const { repository } = runner;
  const changeOf = ({ change }: Undoer): Change => changes[change] as Change;
  // A new name has no earlier behaviour to differ from.
  const chosen = [...untested, ...unreached].filter((undoer) => {
    const { file, hunks, names } = changeOf(undoer);
    const isNewName = hunks[0]?.sort === 'function' && hunks[0].come.length > 0 && !names?.unbinds.length;
    return file.source && undoer.way.kind === 'undo' && !(isNewName && !hunks[0]?.block.parent);
  });
  if (chosen.length === 0 || bench.msLeft <= 0) return [];
  const deadline = performance.now() + SEARCH_SHARE * bench.msLeft;
  const toSuspect = async (undoer: Undoer): Promise<Suspect> => {
    const { change, way } = undoer;
    const { path, lines, removed, file, undo, hunks } = changeOf(undoer);
    return {
      ...{ change, path, lines },
      before: undo.map(({ splice }) => splice?.text).join('\n'),
      after: removed ? '' : hunks.map(({ now }) => file.source?.textOf(now)).join('\n'),
      without: await repository.snapshot(await bench.treeOf(way.edits)),
      isRun: untested.includes(undoer),
      tests: reach?.testsFor([change]),
    };
  };
  let isLost = false;
  const search = async (): Promise<Search[]> => {
    const suspects: Suspect[] = [];
    await bench.each(chosen, async (undoer) => suspects.push(await toSuspect(undoer)));
    const [head, base] = await Promise.all([repository.snapshot(trees.head), repository.snapshot(trees.old)]);
    const job = { head, base, suite: runner, suiteMs, mayInvent, deadline, signal };
    return findDifferences({ ...job, suspects: suspects.toSorted((a, b) => a.change - b.change) }).catch((error) => {
      if (!(error instanceof SandboxError)) throw error;
      isLost = true;
      return suspects.map(({ change }) => ({
        change,
        inputs: 0,
        note: 'The sandbox lost the search for a difference.',
      }));
    });
  };
  const about = { mayInvent, searcher: pythonSources('differential'), ways: chosen.map(({ way }) => way) };
  const isWhole = (found: Search[]): boolean =>
    !isLost && found.every(({ difference, note }) => difference || (!note && performance.now() < deadline - 1000));
  return cache.searches(about, search, isWhole);
}
