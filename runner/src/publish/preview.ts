import { utf8 } from '../../../shared/digest.ts';
import { signBundle } from '../../../shared/evidence/bundle/pack.ts';
import { appendEntries, type ChainStart } from '../../../shared/evidence/index/append.ts';
import type { IndexContents } from '../../../shared/evidence/index/contents.ts';
import { byFinish, type Entry, type RunEntry } from '../../../shared/evidence/index/format.ts';
import type { Signer } from '../../../shared/evidence/signature.ts';
import { memorySource } from '../../../shared/evidence/sources/memory.ts';
import { planEntries, reportEntries, validationEntries } from './append/entries.ts';
import { newChainId } from './append/own-chain.ts';
import type { Outbox } from './outbox.ts';

/** A chain that exists only in memory, and lists what the outbox holds beyond the published index. */
export class Preview {
  /** The chain's files. Replaced ones stay, since a page may still be reading by an earlier head. */
  readonly files = new Map<string, Uint8Array>();
  private start: ChainStart;

  /** `ledger` holds the published entries, and takes the preview's too. */
  constructor(
    private readonly outbox: Outbox,
    private readonly ledger: IndexContents,
    private readonly signer: Signer,
  ) {
    this.start = { id: newChainId(signer), preview: true };
  }

  get head(): string | null {
    return 'chain' in this.start ? this.start.chain.name : null;
  }

  /** Appends whatever has reached the outbox since the last time. */
  async refresh(): Promise<void> {
    const { outbox, ledger, signer } = this;
    const at = new Date().toISOString();
    const runs = this.newRuns(at);
    const ids = new Set(runs.flatMap(({ summary, bundle }) => [summary.id, bundle]));
    const isListed = (id: string): boolean => ids.has(id) || ledger.get(id) !== undefined;
    const plans = outbox.plans.names().filter((id) => !ledger.plans.has(id));
    const validations = await validationEntries(outbox, ledger, at, (_, wasListed) => (wasListed ? 'skip' : 'show'));
    const entries: Entry[] = [
      ...plans.flatMap((id) => planEntries(outbox.plans.read(id).plan, isListed, at)),
      ...validations.entries,
      ...reportEntries(outbox, ledger, isListed, at),
      ...runs,
    ];
    if (entries.length === 0) return;
    const { chain, files } = await appendEntries(this.start, entries, signer, at);
    for (const [path, text] of [...validations.files, ...files]) this.files.set(path, utf8(text));
    for (const entry of entries) ledger.add(entry, signer.fingerprint, 'the outbox');
    this.start = { chain, source: memorySource(this.files) };
  }

  readBundle(id: string): Record<string, string> {
    return signBundle(this.outbox.readBundle(this.outbox.runs.read(id)), this.signer);
  }

  private newRuns(at: string): RunEntry[] {
    const entries = this.outbox.runs.names().flatMap((id): RunEntry[] => {
      const listed = this.ledger.runs.get(id);
      if (listed?.bundle || listed?.state === 'retracted') return [];
      const { bundle, summary } = this.outbox.runs.read(id);
      return [{ kind: 'run', at, state: 'unpublished', bundle, summary, again: listed ? true : undefined }];
    });
    return entries.sort(byFinish);
  }
}
