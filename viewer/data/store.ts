import type { ListedRun } from '../../shared/evidence/index/format.ts';
import { type EvidenceIndex, openIndex } from '../../shared/evidence/index/open.ts';
import { isFinding } from '../../shared/evidence/problems.ts';
import { compareWithMemory, type History, memoryKey, rememberHeads } from './history.ts';
import { pins } from './pins.ts';
import { type Opened, openPlace, type Place } from './place.ts';
import { loadSite, type Site, sitePlace } from './site.ts';
import { PersistentMap } from './storage.ts';

/** A zip or folder that the reader dropped on the page. */
export interface Drop {
  name: string;
  place: Place;
}

export const drops = new PersistentMap<Drop>('drops');

/** While an index streams in, pages hear of it no more often than this, so that they stay free to answer input. */
const ANNOUNCE_EVERY_MS = 250;
const SMALL_INDEX_RUNS = 1000;

/** One body of evidence, and all that is known of it so far. It fires `change` when it learns more. */
export class EvidenceStore extends EventTarget {
  /** The runs that have been read from the index so far. The array is replaced whenever it grows. */
  runs: ListedRun[] = [];
  history: History = { kind: 'unchecked' };
  private loading: Promise<void> | undefined;

  constructor(
    readonly site: Site,
    readonly place: Place,
    readonly opened: Opened,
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
    this.announce();
    return listed;
  }

  async pin(fingerprint: string): Promise<void> {
    await pins.put(fingerprint, new Date().toISOString());
    this.pinned = await pins.keys();
    this.announce();
  }

  async unpin(fingerprint: string): Promise<void> {
    await pins.delete(fingerprint);
    this.pinned = await pins.keys();
    this.announce();
  }

  async checkHistory(): Promise<void> {
    if (this.place.kind !== 'url') return;
    this.history = await compareWithMemory(memoryKey(this.place.url, this.site), this.opened.source, this.index);
    this.announce();
  }

  async acceptHistory(): Promise<void> {
    if (this.place.kind !== 'url') return;
    await rememberHeads(memoryKey(this.place.url, this.site), this.index);
    this.history = { kind: 'first-visit' };
    this.announce();
  }

  private async stream(): Promise<void> {
    let announced = Number.NEGATIVE_INFINITY;
    while (await this.index.loadNext()) {
      if (this.index.runs.size === 0 || performance.now() - announced < ANNOUNCE_EVERY_MS) continue;
      this.announce();
      // The page paints what it has before the next segment takes the thread.
      await new Promise((resolve) => setTimeout(resolve));
      announced = performance.now();
    }
    this.announce();
  }

  private announce(): void {
    this.runs = [...this.index.runs.values()];
    this.dispatchEvent(new Event('change'));
  }
}

async function findPlace(dropId: string | null): Promise<{ name: string | null; place: Place }> {
  if (dropId === null) return { name: null, place: sitePlace() };
  const drop = await drops.get(dropId);
  if (drop) return drop;
  throw new Error('This link is to a file that was dropped on the Verify page, and this browser no longer has it.');
}

/** Opens the site's own evidence, or a drop by its id. */
export async function openDesk(dropId: string | null): Promise<EvidenceStore> {
  const { name, place } = await findPlace(dropId);
  const opened = await openPlace(place);
  const [site, index, pinned] = await Promise.all([loadSite(), openIndex(opened.source), pins.keys()]);
  const desk = new EvidenceStore(site, place, opened, index, pinned, name);
  void desk.checkHistory();
  return desk;
}
