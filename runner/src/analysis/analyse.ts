import type { AnalysedChange, Analysis, PlannedChange, Search } from '../../../shared/formats/analysis.ts';
import type { Baseline } from '../../../shared/judge/analysis/baseline.ts';
import { judgeAnalysis } from '../../../shared/judge/analysis/statuses.ts';
import type { SuiteRunner } from '../suites/tries.ts';
import { allEnded, withTimeLimit } from '../system/concurrency.ts';
import { startProgress } from '../system/events.ts';
import { VERSION } from '../system/installation.ts';
import { Bench, SHORT_MS } from './bench.ts';
import { TryCache } from './cache.ts';
import { undoEntangled } from './entangled.ts';
import type { Change } from './files.ts';
import { Links } from './links.ts';
import { tryMutants } from './mutate.ts';
import type { AnalysisOptions } from './options.ts';
import { planChanges, wordsInTests } from './plan.ts';
import { raiseIn } from './reach.ts';
import type { Reading } from './seen.ts';
import { Survey } from './survey.ts';
import { searchSuspects } from './suspects.ts';
import { Undoer, undoUnreached } from './undo.ts';

const LEAST_SECONDS = 30;
/** Of the budget, for reading the changes. */
const PLANNING_SHARE = 0.3;

export interface AnalysisJob extends AnalysisOptions, Omit<Reading, 'isOwnName'> {
  runner: SuiteRunner;
  /** The head, and the old code with the same tests. */
  trees: { old: string; head: string };
  /** The test files that came with the change. */
  testPaths: string[];
  dependencies?: string[];
  baseline: Baseline;
  /** In how many of the verdict's tries of the old tree a test failed. */
  failuresOnOld(id: string): number;
}

/** Finds which parts of a patch that passed the tests could have objected to. */
export async function analyse(job: AnalysisJob): Promise<Analysis> {
  const { runner, trees, main, baseline } = job;
  const { repository, runtime, suite } = runner;
  const startedAt = performance.now();
  const suiteMs = main.ms * (main.shards ?? 1);
  const seconds = job.seconds ?? Math.max(LEAST_SECONDS, Math.ceil((2 * suiteMs) / 1000));
  const deadline = startedAt + seconds * 1000;
  const signal = withTimeLimit(seconds * 1000, job.signal);
  const planning = { repository, ...trees, dependencies: job.dependencies };
  const [changes, testWords] = await Promise.all([
    planChanges({ ...planning, deadline: startedAt + Math.max(PLANNING_SHARE * seconds * 1000, SHORT_MS) }),
    wordsInTests(repository, trees.head, job.testPaths),
  ]);
  const links = new Links(changes, testWords);
  // Only an image's digest says what the tests ran with.
  const setting = runtime.imageDigest ? { runtime, suite, version: VERSION } : undefined;
  const cache = new TryCache(setting, trees, job.cache !== false);
  const progress = startProgress('Tries of the analysis', 0);
  const reading = { ...job, isOwnName: (name: string) => links.isOwnName(name) };
  const bench = new Bench({
    ...job,
    changes,
    reading,
    cache,
    suiteMs,
    deadline,
    signal,
    onTry: () => progress.advance(),
  });
  const searches: Search[] = [];
  const judge = (): AnalysedChange[] => judgeAnalysis({ plan: changes, ...bench.record, searches }, baseline);
  try {
    const undoers = toUndoers(bench, links);
    const survey = new Survey(
      bench,
      undoers.map(({ change }) => change),
      job.testPaths,
    );
    if (undoers.length > 0) await decideEach(bench, undoers, survey);
    if (undoers.every(({ mends }) => mends)) {
      // Nothing waits for these two, so mutants take each job as the repeats leave it.
      const changed = undoers.map(({ change }) => change);
      await allEnded([bench.each(undoers, (undoer) => undoer.confirm()), tryMutants(bench, changed, survey)]);
    } else {
      await confirmEach(bench, undoers, survey);
      const { reach } = survey;
      for (const { change } of undoers.filter(({ didNotLoad }) => didNotLoad))
        serve(changes[change], links.servedAtLast(change));
      const having = (status: string, judged = judge()): Undoer[] =>
        undoers.filter(({ change }) => judged[change]?.status === status);
      await raiseIn(
        bench,
        having('untested').flatMap(({ change }) => (reach?.runsOfChange(change) ? [] : change)),
      );
      searches.push(...(await searchSuspects(bench, [having('untested'), having('not-run')], reach, job.mayInvent)));
      await tryMutants(
        bench,
        [...having('tested'), ...having('untested')].map(({ change }) => change),
        survey,
      );
    }
  } finally {
    await bench.close();
    progress.finish();
  }
  job.signal?.throwIfAborted();
  const judged = judge();
  if (![...judged, ...judged.flatMap(({ undecided = [] }) => undecided)].some(({ cause }) => cause === 'flaky'))
    cache.save();
  const ms = Math.round(performance.now() - startedAt);
  const record = {
    seconds,
    ms,
    plain: bench.isPlain || undefined,
    plan: changes.map(toPlanned),
    ...bench.record,
    searches,
  };
  // What is stored has no field without a value, and nor has this.
  return JSON.parse(JSON.stringify({ ...record, changes: judged }));
}

function toPlanned({ path, lines, removed, untried, serves }: Change): PlannedChange {
  return { path, lines, removed, untried, serves };
}

function serve(change: Change | undefined, served: number[]): void {
  if (change && served.length > 0) change.serves = served;
}

/** Source comes before data and settings, as the time may not reach to all. */
function toUndoers(bench: Bench, links: Links): Undoer[] {
  const { changes } = bench.setup;
  const undoers = changes.flatMap((change, index) => {
    if (change.untried || bench.msLeft <= 0) return [];
    if (links.onlyServes(index)) serve(change, links.served(index));
    const ways = links.ways(index);
    return ways.length > 0 ? new Undoer(bench, index, ways) : [];
  });
  const isData = ({ change }: Undoer): number => Number(!changes[change]?.file.source);
  return undoers.toSorted((a, b) => isData(a) - isData(b));
}

function isNoticed({ state }: Undoer): boolean {
  return state.kind === 'noticed';
}

function isUnreached(bench: Bench, { change, state }: Undoer): boolean {
  return state.kind === 'open' && bench.reader.isUnreached(change);
}

/** Gives each change that a test executes a status, with the fewest tries. */
async function decideEach(bench: Bench, undoers: Undoer[], survey: Survey): Promise<void> {
  if (await survey.guess()) await bench.each(undoers, (undoer) => undoer.decide(() => survey.guessed));
  const reach = undoers.every(isNoticed) ? undefined : await survey.measure();
  const isNarrow = ({ way }: Undoer): number => Number(reach?.testsFor(way.changes) !== undefined);
  await bench.each(
    undoers.filter((undoer) => !isUnreached(bench, undoer)).toSorted((a, b) => isNarrow(b) - isNarrow(a)),
    (undoer) => undoer.decide((some) => reach?.testsFor(some)),
  );
}

/** Spends more tries on being sure of each status. */
async function confirmEach(bench: Bench, undoers: Undoer[], { reach }: Survey): Promise<void> {
  const unreached = undoers.filter((undoer) => isUnreached(bench, undoer));
  await bench.each(undoers.filter(isNoticed), (undoer) => undoer.confirm());
  await undoEntangled(bench, undoers, reach);
  await undoUnreached(bench, unreached);
  const others = undoers.filter((undoer) => !isNoticed(undoer) && !unreached.includes(undoer));
  await bench.each([...unreached, ...others], (undoer) => undoer.confirm());
}
