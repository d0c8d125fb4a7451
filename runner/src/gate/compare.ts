import { type Change, GATE_RULES } from '../../../shared/formats/change.ts';
import type { Selection, SuiteTry } from '../../../shared/formats/suite.ts';
import { seesHooks } from '../../../shared/judge/gate/edits.ts';
import { COMMAND } from '../../../shared/judge/gate/ids.ts';
import type { ReportedTest } from '../../../shared/judge/suite/tries.ts';
import type { AnalysisOptions } from '../analysis/options.ts';
import { changedDependencies, environmentAfter } from '../environments/changed-dependencies.ts';
import type { Environments } from '../environments/environment.ts';
import { changesOf, type PathChange } from '../suites/changes.ts';
import type { SuiteProject } from '../suites/project.ts';
import { TestChanges } from '../suites/protection.ts';
import { filesToWatch } from '../suites/test-data.ts';
import { SuiteRunner } from '../suites/tries.ts';
import { findEditedTests, withNewCodeEmptied, withNewNamesAdded } from './edits.ts';
import type { ChangeTerms } from './read.ts';
import { gettingReady } from './ready.ts';
import { settleFailures, settleFixes, settleLostIds } from './reruns.ts';
import { isStale } from './stale.ts';
import { type Runners, Trial } from './trial.ts';

/** The reasons of a change to which the tests do not object. The second waits for the analysis. */
const PASSES = ['all-passed', 'change-not-analysed'];

export interface Comparison {
  terms: Pick<ChangeTerms, 'suite' | 'choices'>;
  /** Its starting tree is the base's. */
  project: SuiteProject;
  head: string;
  environments: Environments;
  jobs: number;
  cache?: boolean;
  /** Split the head's suite by file over this many containers. */
  split?: number;
  signal?: AbortSignal;
  mayInstall(files: string[]): Promise<boolean>;
  /** Absent where a pass is not analysed. */
  analysis?: Omit<AnalysisOptions, 'cache' | 'signal'>;
  /** Called with a pass that no analysis can change, before that begins. */
  onPass?(compared: Compared): void;
}

export type Compared = Pick<
  Change,
  | 'rules'
  | 'runtime'
  | 'trees'
  | 'testPaths'
  | 'editedTests'
  | 'dependencies'
  | 'tries'
  | 'findings'
  | 'checks'
  | 'analysis'
>;

/** Runs the suite on the base and on the head, and then on the mixtures of the two that the verdict needs. */
export async function compare(job: Comparison): Promise<Compared> {
  const { terms, project, head } = job;
  const { repository, start: base } = project;
  const { runners, dependencies } = await openRunners(job);
  const changes = await changesOf(repository, base, head);
  const tries = await tryBothSides(job, runners, changes);
  const likely = await TestChanges.find(repository, terms.suite, { from: base, to: head, changes, tries });
  const mayPass = !tries.some(({ tree, files }) => tree === head && files.some(({ failed }) => failed?.length));
  // Each further try takes a container that stood ready for the analysis.
  const watcher = (): (() => void) =>
    gettingReady(runners, head, job.analysis && mayPass ? changes : []).bind(null, false);
  const begin = async (tests: TestChanges, tries: SuiteTry[]): Promise<Trial> => {
    const [baseTestsOnHead, headTestsOnBase] = await Promise.all([tests.undoneIn(head), tests.appliedTo(base)]);
    const trees = { base, head, baseTestsOnHead, headTestsOnBase };
    const { suite, choices } = terms;
    return new Trial({ suite, choices, trees, tries, editedTests: [], dependencies }, runners, job.signal, watcher);
  };
  let [tests, trial] = [likely, await begin(likely, tries)];
  await settle(trial, tests, changes);
  for (const reading of likely.otherReadings) {
    if (!PASSES.includes(trial.verdict().findings.reason)) break;
    const other = await begin(
      reading,
      trial.change.tries.filter(({ tree }) => tree === base || tree === head),
    );
    if (!(await showsMore(other, trial))) continue;
    await settle(other, reading, changes);
    [tests, trial] = [reading, other];
  }
  const { editedTests } = trial.change;
  const compared: Compared = {
    rules: GATE_RULES,
    runtime: runners.head.runtime,
    trees: trial.change.trees,
    testPaths: tests.paths,
    editedTests,
    dependencies,
    tries: trial.change.tries.map(({ reads: _, ...kept }) => kept),
    ...trial.verdict(),
  };
  if (!job.analysis || !PASSES.includes(compared.findings.reason)) return compared;
  if (!terms.choices.requireTested) job.onPass?.(compared);
  const options = { ...job.analysis, cache: job.cache, signal: job.signal };
  const { analyseChange } = await import('./analysis.ts');
  trial.change.analysis = await analyseChange({ ...trial.change, ...compared }, runners.head, options);
  return { ...compared, ...trial.verdict(), analysis: trial.change.analysis };
}

/** Makes the tries that the verdict still needs. */
async function settle(trial: Trial, tests: TestChanges, changes: PathChange[]): Promise<void> {
  const { repository } = trial.runners.base;
  const noteEdits = async (): Promise<void> => {
    trial.change.editedTests = await findEditedTests(repository, trial.sides(), changes);
  };
  const steps = [
    noteEdits,
    () => settleFailures(trial, 'head'),
    noteEdits,
    () => tryMixtures(trial, tests),
    () => settleFailures(trial, 'baseTestsOnHead'),
    () => Promise.all([settleLostIds(trial), settleFixes(trial), trySettings(trial, tests), tryNewNames(trial, tests)]),
    noteEdits,
    () => tryEmptied(trial, tests),
  ];
  for (const step of steps) if (!isSettled(trial)) await step();
}

/** Whether one of the base's tests fails on the new code once the doubtful files are taken otherwise. */
async function showsMore(other: Trial, first: Trial): Promise<boolean> {
  if (other.change.trees.baseTestsOnHead === first.change.trees.baseTestsOnHead) return false;
  await other.begin('baseTestsOnHead', "The base's tests on the head, with doubtful files taken otherwise");
  if (other.isLost) return true;
  const [{ base, baseTestsOnHead: side }, before] = [other.sides(), first.sides().baseTestsOnHead];
  const isNewFailure = ({ id, status }: ReportedTest): boolean =>
    status === 'passed' && side?.failsOnResult(id) === true && before?.statusOf(id) === 'passed';
  return base.where(isNewFailure).length > 0;
}

/** No further try can change these outcomes. */
function isSettled(trial: Trial): boolean {
  const { outcome, reason } = trial.verdict().findings;
  if (trial.isLost || outcome === 'error' || reason === 'tampered' || reason === 'dependencies-changed') return true;
  return trial.sides().head.unsound !== null;
}

async function openRunners(job: Comparison): Promise<{ runners: Runners } & Pick<Change, 'dependencies'>> {
  const { terms, project, head, environments, jobs } = job;
  const { repository, start } = project;
  const open = (tree: string, environment = terms.suite.environment): Promise<SuiteRunner> =>
    SuiteRunner.open({ ...terms.suite, environment }, repository, tree, environments, { isDistinct: true });
  const [before, after] = await Promise.all([repository.snapshot(start), repository.snapshot(head)]);
  const files = await changedDependencies(before, after, terms.suite.environment);
  const installed = files.length > 0 && (await job.mayInstall(files));
  const base = await open(start);
  return {
    runners: {
      jobs,
      base,
      head: installed ? await open(head, await environmentAfter(before, after, terms.suite.environment)) : base,
    },
    ...(files.length > 0 && { dependencies: { files, installed } }),
  };
}

async function tryBothSides(
  { project, head, cache, split = 1, analysis, signal }: Comparison,
  runners: Runners,
  changes: PathChange[],
): Promise<SuiteTry[]> {
  await runners.base.cacheByTrace();
  const known = cache === false ? undefined : await runners.base.recall(project.start);
  const onResults = gettingReady(runners, head, analysis ? changes : []);
  const options = { label: 'The head', watched: filesToWatch(changes), onResults, signal };
  const onHead = (): Promise<SuiteTry> =>
    known && split > 1 ? runners.head.runSplit(head, known, split, options) : runners.head.run(head, options);
  const onBase = (): Promise<SuiteTry> => runners.base.runAndCache(project.start, { label: 'The base', signal });
  const [base, other] = await Promise.all([known ?? onBase(), head === project.start ? undefined : onHead()]);
  const isDoubted = known && isStale(known, other, Boolean(runners.base.runtime.imageDigest));
  return [isDoubted ? await onBase() : base, ...(other ? [other] : [])];
}

/** A change that fails its own tests is not compared further where each comparison would cost the whole suite. */
async function tryMixtures(trial: Trial, tests: TestChanges): Promise<void> {
  const { outcome, reason } = trial.verdict().findings;
  if (!trial.canSelect && outcome === 'failed' && ['test-failed', 'command-failed'].includes(reason)) return;
  const label = "The head's tests on the base";
  const isNarrow = trial.canSelect && tests.areModulesAlone;
  await Promise.all([
    trial.begin('baseTestsOnHead', "The base's tests on the head"),
    !isNarrow && trial.begin('headTestsOnBase', label),
  ]);
  if (isNarrow && !trial.isLost) await trial.begin('headTestsOnBase', label, changedTestFiles(trial, tests));
}

/** A module may take its tests from an edited one, so the files with a new or differing result run too. */
function changedTestFiles(trial: Trial, tests: TestChanges): Selection | undefined {
  const { base, head, baseTestsOnHead } = trial.sides();
  const differing = head.where(
    ({ id, status }) => id !== COMMAND && [base, baseTestsOnHead].some((side) => side?.statusOf(id) !== status),
  );
  const files = [...new Set([...tests.paths, ...differing.map(({ file }) => file)])];
  return files.includes('') ? undefined : { files };
}

async function trySettings(trial: Trial, tests: TestChanges): Promise<void> {
  const { head, baseTestsOnHead: side } = trial.sides();
  if (!side || side === head || side.unsound || !seesHooks(side) || side.statusOf(COMMAND) !== 'failed') return;
  trial.change.trees.baseSettingsOnHead = await tests.settingsUndoneIn(head.main.tree);
  await trial.begin('baseSettingsOnHead', "The head with the base's settings");
}

/** Whether an edited test would fail on the old code cannot be seen while its file does not load there. */
async function tryNewNames(trial: Trial, tests: TestChanges): Promise<void> {
  const { head, baseTestsOnHead: mixed, headTestsOnBase: old } = trial.sides();
  const unseen = head.where(
    ({ id, file, status }) =>
      status === 'passed' && mixed?.failsOnResult(id) === true && old?.couldNotRun(file) === true,
  );
  if (!old || unseen.length === 0) return;
  trial.change.trees.newNamesOnBase = await withNewNamesAdded(
    trial.runners.base.repository,
    old.main.tree,
    tests.codeChanges,
  );
  const files = trial.narrowTo(
    head,
    unseen.map(({ id }) => id),
  )?.files;
  await trial.begin('newNamesOnBase', "The head's tests on the base, with the new names", files && { files });
}

async function tryEmptied(trial: Trial, tests: TestChanges): Promise<void> {
  const { head } = trial.sides();
  const { added, reason } = trial.verdict().findings;
  if (reason !== 'no-fix-shown' || added.length === 0) return;
  const tree = await withNewCodeEmptied(trial.runners.base.repository, head.main.tree, tests.codeChanges);
  if (tree === head.main.tree) return;
  trial.change.trees.emptied = tree;
  const files = trial.narrowTo(head, added)?.files;
  await trial.begin('emptied', 'The new tests, with the new code emptied', files && { files });
}
