import type { Listed, ListedChange, ListedRun, Totals } from '../../shared/evidence/index/format.ts';
import { readListing } from '../../shared/evidence/index/listing.ts';
import { type EvidenceIndex, openIndex } from '../../shared/evidence/index/open.ts';
import type { Located } from '../../shared/evidence/locate.ts';
import { isFinding, type Problem } from '../../shared/evidence/problems.ts';
import type { Source } from '../../shared/evidence/sources/source.ts';
import type { Plan } from '../../shared/formats/run.ts';
import { compareHistory, type History, historyKey, rememberedHeads, rememberHeads } from './history.ts';
import { type EvidenceLocation, openLocation } from './location.ts';
import { pins } from './pins.ts';
import { prefer } from './preferences.ts';
import { loadSite, type Site, siteLocation } from './site.ts';
import { PersistentMap } from './storage.ts';

/** A zip or folder that the reader dropped on the page. */
export interface DroppedEvidence {
  name: string;
  location: EvidenceLocation;
}

export const drops = new PersistentMap<DroppedEvidence>('drops');

/** While an index streams in, pages hear of it no more often than this, so that they stay free to answer input. */
const CHANGE_INTERVAL_MS = 250;
const SMALL_INDEX_RUNS = 1000;

/** The evidence at one location, as far as it has loaded. It fires `change` whenever that changes. */
export class EvidenceStore extends EventTarget {
  /** The runs that have been read from the index so far. The array is replaced whenever they change. */
  runs: ListedRun[] = [];
  changes: ListedChange[] = [];
  plans: Plan[] = [];
  totals: Totals;
  /** The lists above hold all that the index does. */
  isListed = false;
  history: History = { kind: 'unchecked' };
  /** Why the host did not deliver its index the last time. While there is a cause, `index` is an earlier one. */
  unreachable: Problem[] = [];
  /** The bundles that failed verification when this page last read them. */
  readonly damaged = new Set<string>();
  /** Settles when the latest refresh has ended, with whether it replaced the index. */
  refreshed = Promise.resolve(false);
  private loading: Promise<void> | undefined;
  private listing = Promise.resolve();

  constructor(
    readonly site: Site,
    readonly location: EvidenceLocation,
    readonly opened: Located,
    public index: EvidenceIndex,
    public pinned: string[],
    /** The name of the dropped file or folder. `null` for the site's own evidence. */
    readonly dropped: string | null,
  ) {
    super();
    this.totals = index.totals;
  }

  /** False where nothing is published yet, and for a bundle that was dropped on its own. */
  get hasIndex(): boolean {
    return this.index.exists || !this.index.problems.every(isFinding);
  }

  /** While there is one, the lack of a run or task in the index does not show that there is none. */
  get indexProblems(): Problem[] {
    return [...this.index.problems, ...this.unreachable];
  }

  /** A small index is read along with a run. A large one is read only when the reader asks for it. */
  get isSmall(): boolean {
    return this.index.totals.runs <= SMALL_INDEX_RUNS;
  }

  /** Reads the whole index, newest first. Pages can show what has arrived while it goes on. */
  async loadAll(): Promise<void> {
    await this.loadEntries();
    await this.listing;
    if (!this.isListed) await this.loadAll();
  }

  /** Does not wait for the lists, which read a bundle wherever its entry leaves open what kind of record it is. */
  async loadEntries(): Promise<void> {
    await this.refreshed;
    const { index } = this;
    this.loading ??= this.stream(index);
    await this.loading;
    if (index !== this.index) await this.loadEntries();
  }

  /** The entry as the index stores it, which is what a bundle is verified against. */
  async find(id: string): Promise<Listed | undefined> {
    const listed = await this.index.findRecord(id);
    if (this.index.problems.length > 0 && (await this.refresh())) return this.index.findRecord(id);
    this.emitChange();
    return listed;
  }

  /** A gate that format 2 stored as a run is shown as a change. */
  asShown(stored: Listed): Listed {
    return this.changes.find(({ summary }) => summary.id === stored.summary.id) ?? stored;
  }

  /** Reads the pins and the host's heads again. Returns whether the index was replaced by another. */
  refresh(): Promise<boolean> {
    this.refreshed = this.refreshed.then(async () => {
      const [isReplaced] = await Promise.all([this.location.kind === 'url' && this.readIndexAgain(), this.readPins()]);
      return isReplaced;
    });
    return this.refreshed;
  }

  async setPinned(fingerprint: string, isPinned: boolean): Promise<void> {
    const now = new Date().toISOString();
    await (isPinned ? pins.put(fingerprint, now) : pins.delete(fingerprint));
    // Other tabs get a `storage` event. IndexedDB has none.
    prefer('pins-changed', now);
    await this.readPins();
  }

  /** Pages verify again when `pinned` is replaced, so it stays while the keys are the same. */
  async readPins(): Promise<void> {
    const pinned = await pins.keys();
    if (pinned.join() !== this.pinned.join()) this.pinned = pinned;
    this.emitChange();
  }

  async checkHistory(before?: string[]): Promise<void> {
    const { historyKey, opened, index } = this;
    if (!historyKey) return;
    const history = await compareHistory(
      historyKey,
      opened.source,
      index,
      before ?? (await rememberedHeads(historyKey)),
    );
    if (index === this.index) this.history = history;
    this.emitChange();
  }

  async acceptHistory(): Promise<void> {
    this.history = await rememberHeads(this.historyKey, this.index);
    this.emitChange();
  }

  private get historyKey(): string {
    return this.location.kind === 'url' ? historyKey(this.location.url, this.site) : '';
  }

  private async readIndexAgain(): Promise<boolean> {
    // Another tab may remember a later head at any moment, so the memory is read before the host is.
    const before = await rememberedHeads(this.historyKey);
    const [old, next] = [this.index, await readIndex(this.opened.source)];
    this.unreachable =
      old.chains.length > 0 && next.problems.every(({ code }) => code === 'not-loaded') ? [...next.problems] : [];
    const isDelivered = this.unreachable.length === 0;
    if (isDelivered && old.problems.length > 0) await next.loadAll();
    const stateOf = ({ names, problems }: EvidenceIndex): string => JSON.stringify([names, problems]);
    const isReplaced = isDelivered && stateOf(next) !== stateOf(old);
    if (isReplaced) {
      this.index = next;
      this.loading = undefined;
      Object.assign(this, { runs: [], changes: [], plans: [], totals: next.totals, isListed: false });
    }
    if (isDelivered) await this.checkHistory(before);
    else this.emitChange();
    return isReplaced;
  }

  private async stream(index: EvidenceIndex): Promise<void> {
    let emittedAt = Number.NEGATIVE_INFINITY;
    while (index === this.index && (await index.loadNext())) {
      const isEmpty = index.runs.size + index.changes.size === 0;
      if (isEmpty || index.problems.length > 0 || performance.now() - emittedAt < CHANGE_INTERVAL_MS) continue;
      this.list(index);
      // The page paints what it has before the next segment takes the thread.
      await new Promise((resolve) => setTimeout(resolve));
      emittedAt = performance.now();
    }
    // A publish replaces the last segment, so one that is gone may only mean that the heads are old.
    if (index.problems.length > 0) await this.refresh();
    this.list(index, { isWhole: true });
    this.emitChange();
  }

  private list(index: EvidenceIndex, { isWhole = false } = {}): void {
    this.listing = this.listing.then(async () => {
      const listing = await readListing(index);
      if (index !== this.index) return;
      Object.assign(this, listing, { isListed: isWhole });
      this.emitChange();
    });
  }

  private emitChange(): void {
    this.dispatchEvent(new Event('change'));
  }
}

/** A publish can remove a head just after the list that names it was read, so a fault must show twice. */
async function readIndex(source: Source): Promise<EvidenceIndex> {
  const index = await openIndex(source);
  return index.exists && index.problems.length > 0 ? openIndex(source) : index;
}

async function findLocation(dropId: string | null): Promise<{ name: string | null; location: EvidenceLocation }> {
  if (dropId === null) return { name: null, location: siteLocation() };
  const drop = await drops.get(dropId);
  if (drop) return drop;
  throw new Error('This link is to a file that was dropped on the Verify page, and this browser no longer has it.');
}

/** Opens the site's own evidence, or a drop by its id. */
export async function openStore(dropId: string | null): Promise<EvidenceStore> {
  const { name, location } = await findLocation(dropId);
  const opened = await openLocation(location);
  const [site, index, pinned] = await Promise.all([loadSite(), readIndex(opened.source), pins.keys()]);
  const store = new EvidenceStore(site, location, opened, index, pinned, name);
  void store.checkHistory();
  return store;
}
