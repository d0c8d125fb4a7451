import { utf8 } from '../../../shared/digest.ts';
import { signBundle } from '../../../shared/evidence/bundle/pack.ts';
import { appendEntries, type ChainStart } from '../../../shared/evidence/index/append.ts';
import {
  byFinish,
  type ChangeEntry,
  type Entry,
  type RecordEntry,
  type RunEntry,
} from '../../../shared/evidence/index/format.ts';
import type { EvidenceIndex } from '../../../shared/evidence/index/open.ts';
import type { Signer } from '../../../shared/evidence/signature.ts';
import { memorySource } from '../../../shared/evidence/sources/memory.ts';
import { type Additions, planEntries, reportEntries, validationEntries } from './append/entries.ts';
import { newChainId } from './append/own-chain.ts';
import type { Outbox } from './outbox.ts';

/** Chooses what a preview adds to an index, among the records that the index does not list yet. */
export type Selection = (outbox: Outbox, index: EvidenceIndex, signer: Signer, at: string) => Promise<Additions>;

/** A chain that exists only in memory, and lists a selection of the outbox beyond the published index. */
export class Preview {
  /** The chain's files. Replaced ones stay, since a page may still be reading by an earlier head. */
  readonly files = new Map<string, Uint8Array>();
  private readonly byBundle = new Map<string | null, RecordEntry>();
  private readonly retractions: string;
  private start: ChainStart;

  /** `index` holds the published entries, and takes the preview's too. */
  constructor(
    private readonly outbox: Outbox,
    private readonly index: EvidenceIndex,
    private readonly signer: Signer,
    private readonly select: Selection,
  ) {
    this.start = { id: newChainId(signer), preview: true };
    this.retractions = outbox.retractions.names().join();
  }

  get head(): string | null {
    return 'chain' in this.start ? this.start.chain.name : null;
  }

  /** A run has been retracted since the preview began, and a chain cannot take an entry back. */
  get isStale(): boolean {
    return this.retractions !== this.outbox.retractions.names().join();
  }

  /** Appends whatever has reached the outbox since the last time. */
  async refresh(): Promise<void> {
    const { outbox, index, signer } = this;
    const at = new Date().toISOString();
    const added = await this.select(outbox, index, signer, at);
    if (added.entries.length === 0) return;
    const { chain, files } = await appendEntries(this.start, added.entries, signer, at);
    for (const [path, text] of [...added.files, ...files]) this.files.set(path, utf8(text));
    for (const entry of added.entries) {
      index.add(entry, signer.fingerprint, 'the outbox');
      if (entry.kind === 'run' || entry.kind === 'change') this.byBundle.set(entry.bundle, entry);
    }
    this.start = { chain, source: memorySource(this.files) };
  }

  hasBundle(bundle: string): boolean {
    return this.byBundle.has(bundle);
  }

  /** The files of a bundle, or `null` for one that the preview does not list. */
  readBundle(bundle: string): Record<string, string> | null {
    const entry = this.byBundle.get(bundle);
    return entry ? signBundle(this.outbox.readBundle(entry.summary.id), this.signer, entry.state === 'sealed') : null;
  }
}

/** The whole outbox, private and held-back runs too. It is for the owner alone. */
export const everything: Selection = async (outbox, index, _signer, at) => {
  const isNew = (id: string): boolean => {
    const listed = index.getRecord(id);
    return !listed?.bundle && listed?.state !== 'retracted';
  };
  const runs = outbox.runs
    .names()
    .filter(isNew)
    .map((id): RunEntry => {
      const { bundle, summary } = outbox.runs.read(id);
      return { kind: 'run', at, state: 'unpublished', bundle, summary, again: index.runs.has(id) || undefined };
    });
  const changes = outbox.changes
    .names()
    .filter(isNew)
    .map((id): ChangeEntry => {
      const { bundle, summary } = outbox.changes.read(id);
      return { kind: 'change', at, state: 'unpublished', bundle, summary };
    });
  const ids = new Set([...runs, ...changes].flatMap(({ summary, bundle }) => [summary.id, bundle]));
  const isListed = (id: string): boolean => ids.has(id) || index.getRecord(id) !== undefined;
  const plans = outbox.plans.names().filter((id) => !index.plans.has(id));
  const validations = await validationEntries(outbox, index, at, (_, wasListed) => (wasListed ? 'skip' : 'show'));
  const entries: Entry[] = [
    ...plans.flatMap((id) => planEntries(outbox.plans.read(id).plan, isListed, at)),
    ...validations.entries,
    ...reportEntries(outbox, index, isListed, at),
    ...changes.sort(byFinish),
    ...runs.sort(byFinish),
  ];
  return { entries, files: validations.files };
};
