import type { AnalysisTry } from '../../../shared/formats/analysis.ts';
import { isClean, type Undoing } from '../../../shared/judge/analysis/tries.ts';
import { familyOf } from '../../../shared/judge/gate/ids.ts';
import { allEnded } from '../system/concurrency.ts';
import { type Bench, SHORT_MS, type Tests } from './bench.ts';
import type { Way } from './links.ts';

/**
 * How often tests must fail with a change undone, and pass on the head, while there is time. Fewer tries rule out chance
 * for many tests at once, and for one that fails on the old code too.
 */
const CERTAIN = { many: { fail: 2, pass: 1 }, expected: { fail: 3, pass: 2 }, surprising: { fail: 5, pass: 3 } };
const MANY_TESTS = 3;
/** An undoing that ends so is tried in its next way. */
const UNLOADED = ['does-not-load', 'command-failed', 'no-report'];

/** The undoing of one change, through its ways. */
export class Undoer {
  #way = 0;
  #tries: AnalysisTry[] = [];

  constructor(
    private readonly bench: Bench,
    readonly change: number,
    private readonly ways: Way[],
  ) {}

  get way(): Way {
    return this.ways[this.#way] as Way;
  }

  get state(): Undoing {
    return this.bench.reader.undoing(this.#tries);
  }

  /** Whether a test notices it that fails on the old code too. */
  get mends(): boolean {
    const { state } = this;
    return state.kind === 'noticed' && state.tests.some(this.bench.setup.baseline.failsOnOld);
  }

  get didNotLoad(): boolean {
    const { state } = this;
    return state.kind === 'unclear' && UNLOADED.includes(state.cause);
  }

  /** Makes the fewest tries that give a status. `testsFor` gives the tests that execute some changes. */
  async decide(testsFor: (changes: number[]) => Tests | undefined): Promise<void> {
    for (;;) {
      const { state } = this;
      let selection = this.bench.select(testsFor(this.way.changes));
      if (this.didNotLoad && this.#way + 1 < this.ways.length) {
        [this.#way, this.#tries] = [this.#way + 1, []];
        continue;
      }
      if (state.kind !== 'open') return;
      if (state.needs === 'control') {
        const control = await this.bench.control(this.#failing?.selection);
        if (!control || (this.state.kind === 'open' && isSameNeed(this.state, state))) return;
        continue;
      }
      if (state.needs === 'repeat') selection = this.#selectionOf(state.tests);
      else if (this.#tries.some((each) => each.selection === selection)) return;
      const made = await this.#try(selection);
      if (!made || (state.needs === 'repeat' && isSameNeed(this.state, state))) return;
    }
  }

  /** Goes over to a further way, if no test notices that. */
  async takeIfUnnoticed(way: Way, tests: Tests | undefined): Promise<boolean> {
    const made = await this.bench.try({ ...way, selection: this.bench.select(tests) }, 0, isClean);
    if (made) [this.#way, this.#tries] = [this.ways.push(way) - 1, [made]];
    return made !== undefined;
  }

  /** Spends more tries on a status: to rule out chance, or to ask the tests that were thought not to reach it. */
  async confirm(): Promise<void> {
    if (this.state.kind === 'unnoticed' && !this.state.isWhole && (await this.#try(undefined)))
      await this.decide(() => undefined);
    const { state, bench } = this;
    if (state.kind !== 'noticed') return;
    const { tests } = state;
    const { trees, failuresOnOld } = bench.setup;
    const isExpected = this.mends;
    // Undoing a patch's only change gives the old tree, which the verdict has tried already.
    const isOld = isExpected && (await bench.treeOf(this.way.edits)) === trees.old;
    const times = state.times + (isOld ? Math.min(...tests.map(failuresOnOld)) : 0);
    const needed =
      CERTAIN[new Set(tests.map(familyOf)).size >= MANY_TESTS ? 'many' : isExpected ? 'expected' : 'surprising'];
    const selection = this.#selectionOf(tests);
    const rounds = Array.from({ length: needed.fail }, (_, round) => round);
    await allEnded(
      rounds.flatMap((round) => [
        ...(times + round < needed.fail ? [this.#try(selection, round)] : []),
        ...(round < needed.pass ? [bench.control(selection, round)] : []),
      ]),
    );
  }

  get #failing(): AnalysisTry | undefined {
    return this.#tries.find(({ failed }) => failed.length > 0);
  }

  /** A short try is repeated as it was, and a long one with the tests that failed. */
  #selectionOf(tests: string[]): number | undefined {
    const { bench } = this;
    const isShort = bench.setup.suiteMs < SHORT_MS || this.#failing?.selection !== undefined;
    return isShort ? this.#failing?.selection : bench.select(bench.testsNamed(this.#failing?.failed ?? tests));
  }

  /** `ahead` is the number of like tries that have begun and not ended. */
  async #try(selection: number | undefined, ahead = 0): Promise<AnalysisTry | undefined> {
    const made = await this.bench.try(
      { ...this.way, selection },
      this.#tries.filter((each) => each.selection === selection).length + ahead,
    );
    if (made) this.#tries.push(made);
    return made;
  }
}

function isSameNeed(now: Undoing, before: Undoing): boolean {
  return now.kind === 'open' && before.kind === 'open' && now.needs === before.needs;
}

/**
 * Changes that nothing executes cannot hide each other's effects, so one try undoes them all. One that goes with others,
 * as the end of a move does, gets a try of its own, by which the record names them.
 */
export async function undoUnreached(bench: Bench, undoers: Undoer[]): Promise<void> {
  const { changes: plan } = bench.setup;
  const alone = undoers.filter(({ way }) => way.changes.slice(1).every((other) => plan[other]?.serves));
  let left = undoers;
  if (alone.length > 1) {
    const [changes, edits] = [alone.map(({ change }) => change), alone.flatMap(({ way }) => way.edits)];
    const made = await bench.try({ kind: 'undo-all', changes, edits });
    if (!made || isClean(made)) left = undoers.filter((undoer) => !alone.includes(undoer));
  }
  await bench.each(left, (undoer) => undoer.decide(() => undefined));
}
