import { canonicalJson } from '../../digest.ts';
import { LIMITS } from '../limits.ts';
import { collectProblem, EvidenceError, type Problem, toProblem } from '../problems.ts';
import type { Source } from '../sources/source.ts';
import { type Chain, readChain, readSegment } from './chain.ts';
import { countEntry, IndexContents, noTotals, sumTotals } from './contents.ts';
import { type Entry, headPath, type Listed, type ListedRun, segmentPath, type Totals } from './format.ts';
import { findHeads, type HeadNames } from './heads.ts';

interface Cursor {
  chain: Chain;
  /** The next segment to load; -1 when the chain is read. */
  position: number;
  /** `null` once a segment has failed, as the totals can no longer be checked. */
  counted: Totals | null;
}

/** Reads and verifies the heads. Segments wait until they are asked for. Bad evidence shows in `problems`. */
export async function openIndex(source: Source): Promise<EvidenceIndex> {
  const problems: Problem[] = [];
  const names = await findHeads(source, problems);
  const chains = await Promise.all(
    names.newest.map((name) =>
      readChain(source, name).catch((error) => {
        const problem = toProblem('complete', error);
        problems.push(problem);
        if (problem.code === 'bad-signature') problems.push({ ...problem, question: 'signed' });
        return [];
      }),
    ),
  );
  const index = new EvidenceIndex(source, chains.flat(), names);
  index.problems.push(...problems);
  return index;
}

export class EvidenceIndex extends IndexContents {
  /** What the heads state, until all is loaded; then what the entries add up to, each run counted once. */
  totals: Totals;
  /** The length of the segments that have been read. */
  characters = 0;
  private readonly cursors: Cursor[];
  private readonly counted = new Set<string>();
  private loading: Promise<unknown> = Promise.resolve();

  constructor(
    readonly source: Source,
    readonly chains: Chain[],
    readonly names: HeadNames,
  ) {
    super();
    this.totals = sumTotals(chains.map(({ head }) => head.totals));
    this.cursors = chains.map((chain) => ({ chain, position: chain.head.segments.length - 1, counted: noTotals() }));
  }

  /** Whether any head is named, good or not. */
  get exists(): boolean {
    return this.names.newest.length > 0;
  }

  get signers(): string[] {
    return [...new Set(this.chains.map(({ signer }) => signer))];
  }

  get done(): boolean {
    return this.cursors.every(({ position }) => position < 0);
  }

  /** Every head and every segment has been read, so a run that is not loaded is not in the index. */
  get isWhole(): boolean {
    return this.done && this.chains.length === this.names.newest.length && this.cursors.every(({ counted }) => counted);
  }

  /** Loads the newest unread segment. Returns false when none is left. */
  loadNext(): Promise<boolean> {
    const loaded = this.loading.then(() => this.loadNewest());
    this.loading = loaded.catch(() => {});
    return loaded;
  }

  async loadAll(): Promise<this> {
    while (await this.loadNext());
    return this;
  }

  /** Loads segments until one lists this run or its bundle. */
  async find(id: string): Promise<ListedRun | undefined> {
    await this.findRecord(id);
    return this.get(id);
  }

  /** The same for a run or a change. */
  async findRecord(id: string): Promise<Listed | undefined> {
    while (!this.getRecord(id) && (await this.loadNext()));
    // In one chain the newest entry wins. Among several, an entry in another chain may outrank it.
    if (this.chains.length > 1 && this.getRecord(id)?.state === 'sealed') await this.loadAll();
    return this.getRecord(id);
  }

  private async loadNewest(): Promise<boolean> {
    const timeOf = ({ chain, position }: Cursor): string => chain.head.segments[position]?.at ?? '';
    const cursor = this.cursors.reduce((a, b) => (a && timeOf(a) >= timeOf(b) ? a : b), this.cursors[0]);
    if (!cursor || cursor.position < 0) return false;
    const { chain, position } = cursor;
    const entries = await collectProblem('complete', this.problems, () =>
      readSegment(this.source, chain, position, this.onSize),
    );
    if (!entries) cursor.counted = null;
    const file = segmentPath(chain.head.segments[position]?.digest ?? '');
    for (const entry of entries?.reverse() ?? []) this.addEntry(entry, cursor, file);
    cursor.position--;
    if (this.isWhole) this.checkTotals();
    return true;
  }

  private readonly onSize = (characters: number, path: string): void => {
    this.characters += characters;
    if (this.characters <= LIMITS.indexCharacters) return;
    for (const cursor of this.cursors) Object.assign(cursor, { position: -1, counted: null });
    const detail = `With it, the index is longer than the limit of ${LIMITS.indexCharacters} characters.`;
    throw new EvidenceError('too-large', path, detail);
  };

  private addEntry(entry: Entry, { chain, counted }: Cursor, file: string): void {
    this.add(entry, chain.signer, file);
    if (counted) countEntry(counted, entry);
    if (entry.kind === 'run' && !entry.again) this.counted.add(entry.summary.id);
  }

  private checkTotals(): void {
    const report = (file: string, detail: string): void => {
      this.problems.push({ question: 'verdicts', code: 'wrong-summary', file, detail });
    };
    for (const { chain, counted } of this.cursors) {
      if (canonicalJson(counted) === canonicalJson(chain.head.totals)) continue;
      report(headPath(chain.name), 'Its totals are not those of its entries.');
    }
    this.totals = noTotals();
    for (const plan of this.plans.values()) countEntry(this.totals, { kind: 'plan', at: plan.createdAt, plan });
    for (const [id, run] of this.runs) {
      countEntry(this.totals, { ...run, again: undefined });
      if (!this.counted.has(id)) report('index', `No head counts run ${id} in its totals.`);
    }
  }
}
