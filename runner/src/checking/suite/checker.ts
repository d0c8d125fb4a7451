import { sumOf } from '../../../../shared/collections.ts';
import { digestOf } from '../../../../shared/digest.ts';
import type { Execution } from '../../../../shared/formats/result.ts';
import type { Proposal } from '../../../../shared/formats/run.ts';
import { BENCHMARK_RULES, type Suite, type SuiteExecution, type SuiteTry } from '../../../../shared/formats/suite.ts';
import type { Task } from '../../../../shared/formats/task.ts';
import { outcomeOf } from '../../../../shared/judge/outcome.ts';
import { judgeSuite, type Tried, toSuiteResults } from '../../../../shared/judge/suite/verdict.ts';
import { excerpt, messageOf } from '../../../../shared/text.ts';
import type { AnalysisOptions } from '../../analysis/options.ts';
import { changedDependencies, environmentAfter } from '../../environments/changed-dependencies.ts';
import { environmentsOf, type Sandbox } from '../../sandbox/sandbox.ts';
import { changesOf, type PathChange, withPathsOf } from '../../suites/changes.ts';
import { SuiteProject } from '../../suites/project.ts';
import { TestChanges } from '../../suites/protection.ts';
import { SuiteRunner } from '../../suites/tries.ts';
import { InputError } from '../../system/errors.ts';
import { PROJECT_LIMITS } from '../../tasks/project.ts';
import { executeChecks } from '../execute.ts';
import { applyBesideImage } from './image-edits.ts';
import { type Rerun, rerunFailures } from './reruns.ts';
import { withoutToolFolders } from './tool-folders.ts';
import { runWholeSuite } from './whole.ts';

export interface SuiteOptions {
  signal?: AbortSignal;
  /** `false` runs the starting code and the reference even if their results are cached. */
  cache?: boolean;
  /** Split the suite by file over this many containers. */
  split?: number;
  /** Run the install step with the patch's own files of dependencies. */
  installFromPatch?: boolean;
  /** Run a patch that passes against the project's other tests, for this many seconds. */
  wholeSuite?: number;
  /** Find which parts of a patch that passes the tests check. */
  analysis?: Omit<AnalysisOptions, 'cache' | 'signal'>;
}

/** Checks candidates against a suite task. */
export class SuiteChecker {
  #imageEdits: Promise<Uint8Array> | undefined;

  private constructor(
    private readonly task: Task,
    private readonly suite: Suite,
    readonly project: SuiteProject,
    /** The starting code with the trusted tests. */
    private readonly trusted: string,
    private readonly runner: SuiteRunner,
    private readonly sandbox: Sandbox,
  ) {}

  /** Makes the environment ready, so that all that is wrong with it shows before any candidate or paid call. */
  static async open(task: Task, source: string | undefined, sandbox: Sandbox): Promise<SuiteChecker> {
    const [suite, environments] = [task.terms.suite as Suite, environmentsOf(sandbox)];
    const project = await SuiteProject.open(task, source);
    const { tree } = await project.apply(task.hidden?.suite?.testsPatch ?? '').catch((error) => {
      throw new InputError(`${task.id}/tests.patch: ${messageOf(error)}`);
    });
    const runner = await SuiteRunner.open(suite, project.repository, project.start, environments);
    return new SuiteChecker(task, suite, project, tree, runner, sandbox);
  }

  /** The record of a patch. Throws `Rejection`. */
  async propose(patch: string | Uint8Array): Promise<Proposal> {
    const { project } = this;
    const { tree, fuzz } = await (this.suite.benchmark
      ? applyBesideImage(project, patch, () => (this.#imageEdits ??= this.#readImageEdits()))
      : project.apply(patch));
    const kept = await withoutToolFolders(project, tree);
    const leftOut =
      kept.folders.length > 0 && `what tools made was set aside: ${excerpt(kept.folders.join(', '), 200)}`;
    return project.toProposal(kept.tree, { fuzz: [fuzz, leftOut].filter(Boolean).join('; ') || undefined });
  }

  async #readImageEdits(): Promise<Uint8Array> {
    const commit = this.task.terms.project?.commit;
    const request = { spec: this.suite.environment, start: await this.project.repository.snapshot(this.project.start) };
    return (commit && (await environmentsOf(this.sandbox).editsInImage?.(request, commit))) || new Uint8Array();
  }

  /** Runs the suite on the starting code, and with the reference, which shows what must pass. */
  async start(reference: string | undefined, options: SuiteOptions = {}): Promise<Execution> {
    const applied = reference === undefined ? undefined : this.project.apply(reference);
    const repaired = await applied?.catch((error) => {
      throw new InputError(`${this.task.id}/reference.patch: ${messageOf(error)}`);
    });
    const tree = repaired && (await this.#withTrustedTests(repaired.tree)).tree;
    const tries = await Promise.all([
      this.#tryTrusted(this.trusted, 'The starting code', options),
      ...(tree && tree !== this.trusted ? [this.#tryTrusted(tree, 'The reference', options)] : []),
    ]);
    return this.#toStart(tries, tree, this.suite.benchmark && BENCHMARK_RULES, options);
  }

  /** The same for a replay. A record holds no reference, so the recorded tries of it say what must pass. */
  async restart({ trees, tries = [], rules }: SuiteExecution): Promise<Execution> {
    const fresh = await this.runner.run(this.trusted, { label: 'The starting code' });
    return this.#toStart([fresh, ...tries.filter(({ tree }) => tree !== trees.start)], trees.reference, rules, {});
  }

  async execute(proposal: Proposal, start: Execution, options: SuiteOptions = {}): Promise<Execution> {
    const { repository } = this.project;
    const before = start.suite as Tried;
    const patch = proposal.change?.patch ?? '';
    const candidate = await this.project.applyRecorded(patch);
    const { tree: patched, changes, setAside } = await this.#withTrustedTests(candidate, before.tries);
    const [from, to] = await Promise.all([repository.snapshot(this.project.start), repository.snapshot(candidate)]);
    const files = await changedDependencies(from, to, this.suite.environment);
    const installed = options.installFromPatch === true && files.length > 0;
    const runner = installed ? await this.#installing(candidate, files) : this.runner;
    const tries = patched === this.trusted ? [] : [await this.#tryCandidate(patched, runner, options)];
    const own: Rerun['own'] = { trees: { start: this.trusted, patched }, tries };
    const runners = { start: this.runner, candidate: runner };
    await rerunFailures({ task: this.task, start: before, own, runners, signal: options.signal });
    if (options.wholeSuite) await this.#addWholeSuite(before, own, changes, options.wholeSuite, options.signal);
    const facts = { setAside, ...(files.length > 0 && { dependencies: { files, installed } }) };
    const execution = await this.#toExecution(patch, before, own, facts, runner, options);
    const { analysis, cache, signal } = options;
    if (!analysis || !execution.suite || tries.length === 0 || outcomeOf(execution).outcome !== 'passed')
      return execution;
    const passed = { task: this.task, bare: this.project.start, start: before, own: execution.suite };
    const { analysePatch } = await import('./analysis.ts');
    execution.suite.analysis = await analysePatch(passed, runner, { ...analysis, cache, signal });
    return execution;
  }

  async #addWholeSuite(
    start: Tried,
    own: Rerun['own'],
    changes: PathChange[],
    seconds: number,
    signal?: AbortSignal,
  ): Promise<void> {
    const { findings, results } = judgeSuite(this.task, start, own);
    if (findings.outcome !== 'passed' || !this.suite.whole) return;
    const { patched, reference } = toSuiteResults(this.task, start, own);
    if (!reference) return;
    const { whole, tries } = await runWholeSuite({
      ...{
        repository: this.project.repository,
        runner: this.runner,
        patterns: this.suite.whole.files,
        seconds,
        signal,
      },
      main: { patched: patched.main, reference: reference.main },
      counted: new Set([...results.map(({ id }) => id), ...findings.flaky]),
      changed: changes.map(({ path }) => path),
    });
    // A run that we cut short is made again by `resume`, so that its coverage is what its allowance gives.
    signal?.throwIfAborted();
    own.whole = whole;
    own.tries.push(...tries);
  }

  #toStart(
    tries: SuiteTry[],
    reference: string | undefined,
    rules: Tried['rules'],
    options: SuiteOptions,
  ): Promise<Execution> {
    const trees = { start: this.trusted, patched: this.trusted, ...(reference && { reference }) };
    const tried = { trees, tries, rules };
    return this.#toExecution('', tried, tried, { setAside: [], ...(rules && { rules }) }, this.runner, options);
  }

  async #tryTrusted(tree: string, label: string, { cache, signal }: SuiteOptions): Promise<SuiteTry> {
    const known = cache === false ? undefined : await this.runner.recall(tree);
    return known ?? this.runner.runAndCache(tree, { label, signal });
  }

  /** Protected paths come from the task, whatever the candidate did to them. */
  async #withTrustedTests(
    candidate: string,
    tries: SuiteTry[] = [],
  ): Promise<{ tree: string; changes: PathChange[]; setAside: string[] }> {
    const { repository, start } = this.project;
    const hidden = (await changesOf(repository, start, this.trusted)).map(({ path }) => path);
    const changes = await changesOf(repository, start, candidate);
    const tests = await TestChanges.find(repository, this.suite, { from: start, to: candidate, changes, tries });
    const guarded = new Set([...hidden, ...tests.paths]);
    const tree = await withPathsOf(repository, await tests.undoneIn(candidate), this.trusted, hidden);
    return { tree, changes, setAside: changes.map(({ path }) => path).filter((path) => guarded.has(path)) };
  }

  async #installing(candidate: string, files: string[]): Promise<SuiteRunner> {
    const { repository, start } = this.project;
    const tree = await withPathsOf(repository, start, candidate, files);
    const [before, after] = await Promise.all([repository.snapshot(start), repository.snapshot(tree)]);
    const environment = await environmentAfter(before, after, this.suite.environment);
    return SuiteRunner.open({ ...this.suite, environment }, repository, tree, environmentsOf(this.sandbox));
  }

  async #tryCandidate(
    tree: string,
    runner: SuiteRunner,
    { signal, split = 1, cache }: SuiteOptions,
  ): Promise<SuiteTry> {
    const earlier = split > 1 && cache !== false ? await this.runner.recall(this.trusted) : undefined;
    const options = { label: 'The patch', signal };
    return earlier ? runner.runSplit(tree, earlier, split, options) : runner.run(tree, options);
  }

  async #toExecution(
    patch: string,
    start: Tried,
    own: Tried,
    facts: Pick<SuiteExecution, 'setAside' | 'dependencies' | 'rules'>,
    { runtime }: SuiteRunner,
    { signal }: SuiteOptions,
  ): Promise<Execution> {
    const calls = await this.#executeCalls(own.trees.patched, signal);
    const { findings, results } = judgeSuite(this.task, start, own);
    const suite = { trees: own.trees, ...facts, ...(own.whole && { whole: own.whole }), findings, tries: own.tries };
    return { candidate: await digestOf(patch), runtime, results: [...calls, ...results], suite };
  }

  /** Call checks get the tree's text files, or in a project that is too large for that, its Python files. */
  async #executeCalls(tree: string, signal: AbortSignal | undefined): Promise<Execution['results']> {
    const { task } = this;
    if (task.terms.outline.length === 0) return [];
    const all = await this.project.repository.list(tree);
    const entries = [all, all.filter(({ path }) => path.endsWith('.py'))].find(
      (each) => each.length <= PROJECT_LIMITS.files && sumOf(each, ({ size }) => size) <= PROJECT_LIMITS.bytes,
    );
    if (!entries)
      throw new InputError(`${task.id}: [[checks]] take at most ${PROJECT_LIMITS.files} Python files and 8 MiB.`);
    const bare = { ...task, terms: { ...task.terms, files: {} } };
    return (await executeChecks(bare, await this.project.readText(entries), this.sandbox, { signal })).results;
  }
}
