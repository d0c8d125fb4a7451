import { runnerOf } from '../runners/registry.ts';
import { packageIn } from '../suites/package.ts';
import { type Bench, SHORT_MS, type Tests } from './bench.ts';
import { contentReader } from './content.ts';
import { measureReach, type Reach } from './reach.ts';

/** On a longer suite, coverage costs half the budget. */
const LONG_MS = 10_000;
/** From here on it may, where Python is too old to trace cheaply. */
const TRACED_MS = 4000;
/** For so few changes, a guess costs less than coverage would. */
const FEW_CHANGES = 3;

/** Finds which tests to ask of a change: first by a guess, and by coverage once that is not enough. */
export class Survey {
  /** `undefined` until it is measured, and where it cannot be. */
  reach: Reach | undefined;
  /** The guess, while nothing better has been sought. */
  guessed: Tests | undefined;
  #mayBePlain: Promise<boolean> | undefined;
  #measuring: Promise<Reach | undefined> | undefined;

  constructor(
    private readonly bench: Bench,
    private readonly wanted: number[],
    private readonly testPaths: string[],
  ) {}

  /** Whether asking the test files that the patch changed or mended, before coverage, is likely to save time. */
  async guess(): Promise<boolean> {
    const { bench, wanted, testPaths } = this;
    const { suiteMs, reading, baseline, jobs } = bench.setup;
    const likely = reading.watched.filter(({ id, file }) => testPaths.includes(file) || baseline.failsOnOld(id));
    const isWorthIt =
      suiteMs > LONG_MS || (wanted.length <= FEW_CHANGES && likely.some(({ id }) => baseline.failsOnOld(id)));
    const tests: Tests = { files: [...new Set(likely.map(({ file }) => file))], guess: true };
    const selection = isWorthIt ? bench.select(tests) : undefined;
    // Those files may be all that there are.
    const isWhole = isWorthIt && selection === undefined && suiteMs >= TRACED_MS && wanted.length <= FEW_CHANGES;
    if (selection === undefined && !isWhole) return false;
    if (await this.#hasPlain()) this.#mayBePlain = bench.tryPlain(selection);
    // A failure among these tests will need a control, and a job is free for it.
    else if (wanted.length < jobs) bench.control(selection).catch(() => {});
    if (!isWhole) this.guessed = tests;
    return true;
  }

  measure(): Promise<Reach | undefined> {
    this.#measuring ??= this.#measure();
    return this.#measuring;
  }

  async #measure(): Promise<Reach | undefined> {
    const { bench, wanted } = this;
    const { suiteMs, runner, trees, changes, cache, jobs } = bench.setup;
    this.guessed = undefined;
    bench.isPlain = await (this.#mayBePlain ?? this.#hasPlain());
    const covering = (): Promise<Reach | undefined> | undefined =>
      bench.msLeft > suiteMs ? measureReach(bench, wanted) : undefined;
    // The plain command is taken only if all the tests pass with it, which a run with coverage shows too.
    const isControlled = suiteMs < SHORT_MS && jobs > 1;
    const wasPlain = bench.isPlain;
    const [reach, passes] = await Promise.all([
      covering(),
      isControlled && (bench.isPlain ? bench.tryPlain(undefined) : bench.control(undefined)),
    ]);
    this.reach = reach;
    bench.isPlain = wasPlain && Boolean(reach?.isTrusted || (isControlled ? passes : await bench.tryPlain(undefined)));
    if (wasPlain && !bench.isPlain) this.reach = await covering();
    if (this.reach) cache.contentOf = contentReader(await runner.repository.list(trees.head), changes, this.reach);
    return this.reach;
  }

  /** Whether the command that was proposed has optional tools, such as a linter, and a form without them. */
  async #hasPlain(): Promise<boolean> {
    const { runner, trees } = this.bench.setup;
    const { suite, repository } = runner;
    if (suite.proposed !== 'own') return false;
    const project = packageIn(await repository.snapshot(trees.head), suite.folder);
    const [own, plain] = await Promise.all([false, true].map((isPlain) => runnerOf(suite).recognise(project, isPlain)));
    return own !== plain;
  }
}
