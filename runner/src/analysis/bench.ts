import pLimit, { type LimitFunction } from 'p-limit';
import { groupBy, sumOf } from '../../../shared/collections.ts';
import { canonicalJson } from '../../../shared/digest.ts';
import type { AnalysisTry, Edit, Seen, TriedAnalysis } from '../../../shared/formats/analysis.ts';
import type { Baseline } from '../../../shared/judge/analysis/baseline.ts';
import { isClean, TryReader } from '../../../shared/judge/analysis/tries.ts';
import { spliced } from '../runners/syntax/parse.ts';
import { withUnusedAllowed } from '../runners/syntax/probes.ts';
import { SandboxError } from '../sandbox/sandbox.ts';
import { withPathsOf } from '../suites/changes.ts';
import { Residents } from '../suites/residents.ts';
import type { SuiteRunner, TryOptions } from '../suites/tries.ts';
import { inPool, remember } from '../system/concurrency.ts';
import { InputError } from '../system/errors.ts';
import { reportingTo } from '../system/events.ts';
import type { TryCache } from './cache.ts';
import type { Change } from './files.ts';
import { type Reading, toSeen } from './seen.ts';

/** A try may take this many times as long as its tests did on the head, and these seconds more. */
const LIMITS = { mutant: { times: 3, seconds: 4 }, other: { times: 5, seconds: 10 } };
/** Tracing can slow a suite many times over. Coverage gets half the time that is left, or this many times the suite's. */
const COVERAGE_TIMES = 1.6;
/** Below this, starting the tests costs more than choosing among them saves. */
export const SHORT_MS = 1500;

export type TrySpec = Pick<AnalysisTry, 'kind' | 'changes' | 'edits' | 'selection' | 'mutation'>;
export type Tests = TriedAnalysis['selections'][number];

export interface BenchSetup {
  runner: SuiteRunner;
  trees: { old: string; head: string };
  changes: Change[];
  reading: Reading;
  baseline: Baseline;
  failuresOnOld(id: string): number;
  cache: TryCache;
  suiteMs: number;
  jobs: number;
  /** By `performance.now()`. */
  deadline: number;
  /** Aborted at the deadline too. */
  signal: AbortSignal;
  onTry(): void;
}

/** Runs the suite on the head with edits, within the budget, and keeps the record of each try. */
export class Bench {
  readonly record: Pick<TriedAnalysis, 'tries' | 'selections'> = { tries: [], selections: [] };
  readonly reader: TryReader;
  /** Leave out the command's linters and coverage floors, which would fail on edited code. */
  isPlain = false;
  /** Settles whether `isPlain` stays set. */
  #plainTrial: Promise<unknown> | undefined;
  readonly #residents: Residents;
  /** Each job has a further try in hand, as its tree can be made meanwhile. */
  readonly #inHand: LimitFunction;
  readonly #trees = new Map<string, Promise<string>>();
  readonly #controls = new Map<string, Promise<AnalysisTry | undefined>>();

  constructor(readonly setup: BenchSetup) {
    this.reader = new TryReader(this.record, setup.baseline);
    this.#residents = new Residents(setup.jobs);
    this.#inHand = pLimit(2 * setup.jobs);
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#controls.values());
    await this.#residents.close();
  }

  get msLeft(): number {
    return this.setup.signal.aborted ? 0 : this.setup.deadline - performance.now();
  }

  /** Works through items, after those that were given before them, until the time is up. */
  each<T>(items: T[], work: (item: T) => Promise<unknown>): Promise<void> {
    return inPool(items, this.#inHand, async (item) => void (this.msLeft > 0 && (await work(item))));
  }

  /** The place of a set of tests in the record. `undefined` where only the whole suite can run them, or as fast. */
  select(tests: Tests | undefined): number | undefined {
    const { runner, reading, suiteMs } = this.setup;
    if (!tests?.files.length || tests.files.includes('') || !runner.canSelect || suiteMs < SHORT_MS) return undefined;
    const reported = new Set(reading.main.files.flatMap(({ passed = [] }) => passed));
    // Tests often need their neighbours, so a file is split only where that saves much.
    const isSplit = this.#msOf(tests.files) >= SHORT_MS && tests.ids?.every((id) => reported.has(id));
    const chosen = {
      files: tests.files.toSorted(),
      ...(isSplit && { ids: tests.ids?.toSorted() }),
      ...(tests.guess && { guess: tests.guess }),
    };
    if (!isSplit && reading.watched.every(({ file }) => chosen.files.includes(file))) return undefined;
    const { selections } = this.record;
    const known = selections.findIndex((each) => canonicalJson(each) === canonicalJson(chosen));
    return known >= 0 ? known : selections.push(chosen) - 1;
  }

  testsNamed(ids: string[]): Tests {
    const wanted = new Set(ids);
    return {
      ids,
      files: [...new Set(this.setup.reading.watched.flatMap(({ id, file }) => (wanted.has(id) ? file : [])))],
    };
  }

  #msOf(files: string[]): number {
    return sumOf(this.setup.reading.main.files, ({ path, ms }) => (files.includes(path) ? ms : 0));
  }

  /** The numbered try of some tests on the head as it is. All the changes that ask for it share it. */
  async control(selection: number | undefined, number = 0): Promise<AnalysisTry | undefined> {
    await this.#plainTrial;
    return remember(this.#controls, `${selection} ${number}`, () =>
      this.try({ kind: 'control', changes: [], edits: [], selection }, number),
    );
  }

  /**
   * Takes the plain command, if some tests pass with it. That try is their first control. Others need not wait for it:
   * one that was made with the plain command in vain is made again.
   */
  tryPlain(selection: number | undefined): Promise<boolean> {
    const spec: TrySpec = { kind: 'control', changes: [], edits: [], selection };
    this.isPlain = true;
    const trial = this.#see(spec, 0).then((seen) => {
      this.isPlain = seen !== undefined && isClean(seen);
      if (seen && this.isPlain) this.#controls.set(`${selection} 0`, Promise.resolve(this.keep(spec, seen)));
      return this.isPlain;
    });
    this.#plainTrial = trial;
    // Whoever makes the next try hears of an error.
    trial.catch(() => {});
    return trial;
  }

  /** `undefined` where the time is up, or the try is not to be kept. `number` tells the repeats of a try apart. */
  async try(spec: TrySpec, number = 0, isKept = (_: Seen) => true): Promise<AnalysisTry | undefined> {
    const { isPlain } = this;
    const [seen] = await Promise.all([this.#see(spec, number), this.#plainTrial]);
    if (isPlain && !this.isPlain) return this.try(spec, number, isKept);
    return seen && isKept(seen) ? this.keep(spec, seen) : undefined;
  }

  #see(spec: TrySpec, number: number): Promise<Seen | undefined> {
    const tests = spec.selection === undefined ? undefined : this.record.selections[spec.selection];
    return this.setup.cache.through(spec, { tests, number, isPlain: this.isPlain }, () => this.run(spec));
  }

  keep(spec: TrySpec, seen: Seen): AnalysisTry {
    const made = { ...spec, ...seen };
    this.record.tries.push(made);
    this.setup.onTry();
    return made;
  }

  /** Runs a try, and records nothing. */
  async run({ kind, edits, selection: place }: TrySpec, attach?: TryOptions['attach']): Promise<Seen | undefined> {
    const [{ runner, reading, suiteMs, signal }, { isPlain }] = [this.setup, this];
    const tests = place === undefined ? undefined : this.record.selections[place];
    if (this.msLeft <= (tests ? 0 : suiteMs / 2)) return undefined;
    const selection = tests && { files: tests.files, ...(tests.ids && { ids: tests.ids }) };
    const unselected = tests ? this.#msOf(reading.main.files.map(({ path }) => path)) - this.#msOf(tests.files) : 0;
    // The analysis shares the machine with itself, so its own clean tries may have taken longer than the head's.
    const alike = this.record.tries.filter(
      (each) => each.selection === place && each.end === 'finished' && !each.cached,
    );
    const expected = Math.max(suiteMs - unselected, ...alike.slice(0, 5).map(({ ms }) => ms), 0);
    const limit = LIMITS[kind === 'mutant' ? kind : 'other'];
    const share = kind === 'coverage' ? Math.max(this.msLeft / 2, COVERAGE_TIMES * expected) : Number.POSITIVE_INFINITY;
    const seconds = Math.min(runner.suite.seconds, (limit.times * expected) / 1000 + limit.seconds, share / 1000);
    try {
      const [tree, label] = [await this.treeOf(edits), 'Analysing'];
      const options = { label, selection, seconds, isPlain, attach, residents: this.#residents, signal };
      const report = await reportingTo(
        () => {},
        () => runner.run(tree, options),
      );
      return signal.aborted ? undefined : toSeen(report, selection, reading);
    } catch (error) {
      if (!(error instanceof SandboxError || error instanceof InputError)) throw error;
      // An edit can leave a tree that cannot be copied, such as one with a file where a folder stands.
      const end = error instanceof SandboxError ? 'sandbox-lost' : 'stopped';
      return signal.aborted ? undefined : { end, passed: 0, failed: [], unreached: 0, ms: 0 };
    }
  }

  treeOf(edits: Edit[]): Promise<string> {
    const { runner, trees, changes } = this.setup;
    const { repository } = runner;
    return remember(this.#trees, canonicalJson(edits), async () => {
      const whole = edits.flatMap(({ path, splice }) => (splice ? [] : path));
      const byPath = groupBy(
        edits.filter(({ path }) => !whole.includes(path)),
        ({ path }) => path,
      );
      const listed = await repository.list(trees.head);
      const stored = [...byPath].map(async ([path, some]) => {
        const head = changes.find((change) => change.path === path)?.file.after ?? '';
        const text = await withUnusedAllowed(path, spliced(head, apart(some)), head);
        return repository.store(path, text, listed.find((entry) => entry.path === path)?.mode);
      });
      return withPathsOf(
        repository,
        await repository.edit(trees.head, [], await Promise.all(stored)),
        trees.old,
        whole,
      );
    });
  }
}

/** The splices of some edits, without those that lie inside another. */
export function apart(edits: Edit[]): NonNullable<Edit['splice']>[] {
  const distinct = new Map(edits.flatMap(({ splice }) => (splice ? [[canonicalJson(splice), splice] as const] : [])));
  const all = [...distinct.values()];
  return all.filter(
    (inner) =>
      !all.some(
        (outer) =>
          outer !== inner &&
          outer.start < inner.end &&
          inner.start < outer.end &&
          outer.end - outer.start > inner.end - inner.start,
      ),
  );
}
