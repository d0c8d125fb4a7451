import type { ChangeTrees } from '../../../shared/formats/change.ts';
import type { Selection, SuiteTry } from '../../../shared/formats/suite.ts';
import { type Side, type Sides, sidesOf, type TriedChange } from '../../../shared/judge/gate/sides.ts';
import { type ChangeVerdict, judgeChange } from '../../../shared/judge/gate/verdict.ts';
import { plural } from '../../../shared/text.ts';
import { Residents } from '../suites/residents.ts';
import type { SuiteRunner } from '../suites/tries.ts';

/** The runners for the old code and for the new, which differ if the head's dependencies were installed. */
export interface Runners {
  base: SuiteRunner;
  head: SuiteRunner;
  /** How many tries the two run at once. */
  jobs: number;
}

/** The tries of one change, as they are made. */
export class Trial {
  constructor(
    readonly change: TriedChange,
    readonly runners: Runners,
    private readonly signal?: AbortSignal,
    /** Gives what to call as the results of a further try come in. */
    private readonly watcher?: () => () => void,
  ) {}

  get canSelect(): boolean {
    return this.runners.base.canSelect && !this.sides().isUnreported;
  }

  /** A sandbox that lost a try settles the outcome, so no more are made. */
  get isLost(): boolean {
    return this.change.tries.some(({ end }) => end.kind === 'fault');
  }

  sides(): Sides {
    return sidesOf(this.change);
  }

  verdict(): ChangeVerdict {
    return judgeChange(this.change);
  }

  /** Tries one of the trees, unless it is the same as one that has been tried. */
  async begin(name: keyof ChangeTrees, label: string, selection?: Selection): Promise<void> {
    const tree = this.change.trees[name];
    if (tree && !this.change.tries.some((each) => each.tree === tree)) await this.#run(tree, label, selection);
  }

  /** Tries some tests again, as narrowly as the runner allows. Without `ids`, it repeats the main try. */
  again(side: Side, times: number, ids?: string[], residents?: Residents): Promise<SuiteTry[]> {
    const selection = (ids && this.narrowTo(side, ids)) ?? side.main.selection;
    const label = `Trying ${ids && selection?.ids ? plural(ids.length, 'test') : 'the suite'} again`;
    return Promise.all(Array.from({ length: times }, () => this.#run(side.main.tree, label, selection, residents)));
  }

  /**
   * Tries some tests again on the base, and others on the new code. Where a runner can make both tries, it starts once.
   * The base comes first, so that the new code can leave nothing in its way.
   */
  async againOnBoth(side: Side, times: number, onBase: string[], onSide: string[]): Promise<void> {
    const [{ base }, { runners }] = [this.sides(), this];
    const mayReuse = await Promise.all([base, side].map(({ main }) => runners.base.mayReuse(main.tree)));
    if (runners.base !== runners.head || mayReuse.includes(false))
      return void (await Promise.all([this.again(side, times, onSide), this.again(base, times, onBase)]));
    const inTurn = async (residents: Residents): Promise<void> => {
      try {
        await this.again(base, 1, onBase, residents);
        await this.again(side, 1, onSide, residents);
      } finally {
        await residents.close();
      }
    };
    await Promise.all(Array.from({ length: times }, () => inTurn(new Residents(1))));
  }

  againFiles(side: Side, files: string[]): Promise<SuiteTry> {
    const selection = this.runners.base.canSelect && !files.includes('') ? { files } : undefined;
    return this.#run(side.main.tree, `Trying ${plural(files.length, 'file')} again`, selection);
  }

  /** `undefined` where only the whole suite can run these tests. */
  narrowTo({ tests, main }: Side, ids: string[]): Selection | undefined {
    const files = [...new Set(ids.map((id) => tests.get(id)?.file ?? ''))];
    if (!this.runners.base.canSelect || files.includes('')) return undefined;
    const reported = new Set(main.files.flatMap(({ passed = [], failed = [] }) => [...passed, ...failed]));
    return ids.every((id) => reported.has(id)) ? { ids, files } : { files };
  }

  /** Replaces the base's cached try with a fresh one. */
  async refreshBase(): Promise<void> {
    const { change, runners, signal } = this;
    const options = { label: 'The base again', onResults: this.watcher?.(), signal };
    const fresh = await runners.base.runAndCache(change.trees.base, options);
    change.tries = [fresh, ...change.tries.filter(({ cached }) => !cached)];
  }

  async #run(tree: string, label: string, selection?: Selection, residents?: Residents): Promise<SuiteTry> {
    const { base, head, headTestsOnBase } = this.change.trees;
    const isOld = tree === base || (tree === headTestsOnBase && tree !== head);
    const made = await this.runners[isOld ? 'base' : 'head'].run(tree, {
      label,
      selection,
      residents,
      onResults: this.watcher?.(),
      signal: this.signal,
    });
    this.signal?.throwIfAborted();
    this.change.tries.push(made);
    return made;
  }
}
