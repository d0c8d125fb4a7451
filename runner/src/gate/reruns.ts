import { groupBy } from '../../../shared/collections.ts';
import { COMMAND, familyOf } from '../../../shared/judge/gate/ids.ts';
import type { Side } from '../../../shared/judge/gate/sides.ts';
import { isExcused } from '../../../shared/judge/gate/verdict.ts';
import type { Trial } from './trial.ts';

/** Tries on each side for a test that passed on the base and now fails, where it can be run by itself. */
const REGRESSION_TRIES = 2;
/** Further tries on each side, once a test has been seen both to pass and to fail. */
const SEARCH_TRIES = { narrow: 8, whole: 2 };
/** The most tables of tests that are run alone on the old code. */
const MOST_ALONE = 6;

type Tried = 'head' | 'baseTestsOnHead';

const failedOn = (side: Side): string[] => side.where(({ status }) => status === 'failed').map(({ id }) => id);

/** Runs again the tests that fail on the new code, until the tries show whether they fail by chance. */
export async function settleFailures(trial: Trial, name: Tried): Promise<void> {
  const { base, head, [name]: side } = trial.sides();
  if (!side || side.unsound || base.unsound || (name !== 'head' && side === head)) return;
  const isOwn = (id: string): boolean => side === head || (id !== COMMAND && head.statusOf(id) !== 'failed');
  const failed = failedOn(side).filter(isOwn);
  const mayFail = isExcused(trial.change);
  // A file that does not load fails in the same way each time.
  const open = failed.filter(
    (id) => !side.tests.get(id)?.isBrokenFile && !(base.statusOf(id) === 'failed' && mayFail(id)),
  );
  const isNarrow = trial.narrowTo(side, open) !== undefined;
  // With one job, a person would wait for each of the four in turn.
  const times =
    isNarrow && trial.runners.jobs > 1 && open.some((id) => base.statusOf(id) === 'passed') ? REGRESSION_TRIES : 1;
  const known = (base.main.cached ? failed : isNarrow ? open : []).filter((id) => base.tests.has(id));
  const isOpen = open.length > 0 && side !== base;
  if (isOpen && isNarrow && known.length > 0 && trial.narrowTo(base, known)) {
    await trial.againOnBoth(side, times, known, open);
    await dropIfContradicted(trial, known);
  } else await Promise.all([isOpen && trial.again(side, times, open), checkBase(trial, known, times)]);
  await searchForChance(trial, name, open);
}

async function checkBase(trial: Trial, ids: string[], times: number): Promise<void> {
  if (ids.length === 0) return;
  const { base } = trial.sides();
  if (base.main.cached && !trial.narrowTo(base, ids)) return trial.refreshBase();
  await trial.again(base, times, ids);
  await dropIfContradicted(trial, ids);
}

/** A cached result may hold a passing fault, or be out of date. */
async function dropIfContradicted(trial: Trial, ids: string[]): Promise<void> {
  const { base } = trial.sides();
  if (base.main.cached && !trial.isLost && ids.some(differsOn(base))) await trial.refreshBase();
}

function differsOn(side: Side): (id: string) => boolean {
  return (id) => side.wasEver(id, 'passed') && side.wasEver(id, 'failed');
}

async function searchForChance(trial: Trial, name: Tried, open: string[]): Promise<void> {
  const current = (): [Side, Side] => {
    const sides = trial.sides();
    return [sides.base, sides[name] as Side];
  };
  let [base, side] = current();
  const doubtful = open.filter((id) => differsOn(side)(id) || differsOn(base)(id));
  if (doubtful.length === 0 || trial.isLost) return;
  const known = doubtful.filter((id) => base.tests.has(id));
  const most = SEARCH_TRIES[trial.narrowTo(side, doubtful) ? 'narrow' : 'whole'];
  for (let tries = 0; tries < most && !trial.isLost; tries += 2) {
    const isBaseOpen = known.some((id) => !base.varies(id));
    const isSideOpen = side !== base && known.some((id) => base.varies(id) && !side.varies(id));
    if (!isBaseOpen && !isSideOpen) break;
    await Promise.all([isBaseOpen && trial.again(base, 2, known), isSideOpen && trial.again(side, 2, open)]);
    [base, side] = current();
  }
  // It differs alone, every time. Whether it needs its neighbours or fails by chance, only the same run can tell.
  if (doubtful.some((id) => !side.varies(id))) await trial.again(side, 1);
}

/** An id that the new code no longer gives may be one that differs from run to run. A second try of the base tells. */
export async function settleLostIds(trial: Trial): Promise<void> {
  const { base, baseTestsOnHead: side } = trial.sides();
  if (!side || base.unsound) return;
  const lost = base.where(({ id, file }) => !side.tests.has(id) && !side.couldNotRun(file));
  const files = [...new Set(lost.flatMap(({ file, isBrokenFile }) => (isBrokenFile ? [] : file)))];
  if (files.length > 0) await trial.againFiles(base, files);
}

/** A test counts as fixed only if it fails on the old code by itself, and not by chance or after one that spoiled it. */
export async function settleFixes(trial: Trial): Promise<void> {
  const { base, head, headTestsOnBase: old } = trial.sides();
  if (!old || old.unsound) return;
  const claimed = failedOn(old).filter((id) => head.statusOf(id) === 'passed' && id !== COMMAND);
  if (claimed.length === 0) return;
  if (old === base && base.main.cached) return checkBase(trial, claimed, 1);
  const { requireFix } = trial.change.choices;
  if (!trial.narrowTo(old, claimed)) return void (requireFix && (await trial.again(old, 1)));
  // The first to fail was spoiled by none. New tests come first: an old one that is not tried alone is not claimed.
  const tables = [...groupBy(claimed, familyOf).values()].slice(requireFix ? 0 : 1);
  const wasPassing = ([id]: [string, ...string[]]): number => Number(base.statusOf(id) === 'passed');
  const alone = tables.toSorted((a, b) => wasPassing(a) - wasPassing(b)).slice(0, MOST_ALONE);
  await Promise.all(
    alone.map((ids) => trial.again(old, requireFix && tables.length === 1 ? REGRESSION_TRIES : 1, ids)),
  );
}
