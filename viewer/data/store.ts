import type { ListedRun } from '../../shared/evidence/index/format.ts';
import { type EvidenceIndex, openIndex } from '../../shared/evidence/index/open.ts';
import type { Located } from '../../shared/evidence/locate.ts';
import { isFinding } from '../../shared/evidence/problems.ts';
import { compareWithLastVisit, type History, historyKey, rememberHeads } from './history.ts';
import { type EvidenceLocation, openLocation } from './location.ts';
import { pins } from './pins.ts';
import { loadSite, type Site, siteLocation } from './site.ts';
import { PersistentMap } from './storage.ts';

/** A zip or folder that the reader dropped on the page. */
export interface DroppedEvidence {
  name: string;
  location: EvidenceLocation;
}

export const drops = new PersistentMap<DroppedEvidence>('drops');

/** While an index streams in, pages onMessage of it no more often than this, so that they stay free to answer input. */
const CHANGE_INTERVAL_MS = 250;
const SMALL_INDEX_RUNS = 1000;

/** The evidence at one location, as far as it has loaded. It fires `change` whenever more has loaded. */
export class EvidenceStore extends EventTarget {
  /** The runs that have been read from the index so far. The array is replaced whenever it grows. */
  runs: ListedRun[] = [];
  history: History = { kind: 'unchecked' };
  private loading: Promise<void> | undefined;

  constructor(
    readonly site: Site,
    readonly location: EvidenceLocation,
    readonly opened: Located,
    readonly index: EvidenceIndex,
    public pinned: string[],
    /** The name of the dropped file or folder. `null` for the site's own evidence. */
    readonly dropped: string | null,
  ) {
    super();
  }

  /** False where nothing is published yet, and for a bundle that was dropped on its own. */
  get hasIndex(): boolean {
    return this.index.exists || !this.index.problems.every(isFinding);
  }

  /** A small index is read along with a run. A large one is read only when the reader asks for it. */
  get isSmall(): boolean {
    return this.index.totals.runs <= SMALL_INDEX_RUNS;
  }

  /** Reads the whole index, newest first. Pages can show what has arrived while it goes on. */
  loadAll(): Promise<void> {
    this.loading ??= this.stream();
    return this.loading;
  }

  async find(id: string): Promise<ListedRun | undefined> {
    const listed = await this.index.find(id);
    this.emitChange();
    return listed;
  }

  async pin(fingerprint: string): Promise<void> {
    await pins.put(fingerprint, new Date().toISOString());
    this.pinned = await pins.keys();
    this.emitChange();
  }

  async unpin(fingerprint: string): Promise<void> {
    await pins.delete(fingerprint);
    this.pinned = await pins.keys();
    this.emitChange();
  }

  async checkHistory(): Promise<void> {
    if (this.location.kind !== 'url') return;
    this.history = await compareWithLastVisit(historyKey(this.location.url, this.site), this.opened.source, this.index);
    this.emitChange();
  }

  async acceptHistory(): Promise<void> {
    if (this.location.kind !== 'url') return;
    await rememberHeads(historyKey(this.location.url, this.site), this.index);
    this.history = { kind: 'first-visit' };
    this.emitChange();
  }

  private async stream(): Promise<void> {
    let emittedAt = Number.NEGATIVE_INFINITY;
    while (await this.index.loadNext()) {
      if (this.index.runs.size === 0 || performance.now() - emittedAt < CHANGE_INTERVAL_MS) continue;
      this.emitChange();
      // The page paints what it has before the next segment takes the thread.
      await new Promise((resolve) => setTimeout(resolve));
      emittedAt = performance.now();
    }
    this.emitChange();
  }

  private emitChange(): void {
    this.runs = [...this.index.runs.values()];
    this.dispatchEvent(new Event('change'));
  }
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
  const [site, index, pinned] = await Promise.all([loadSite(), openIndex(opened.source), pins.keys()]);
  const store = new EvidenceStore(site, location, opened, index, pinned, name);
  void store.checkHistory();
  return store;
}
