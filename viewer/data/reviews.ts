import { prefer } from './preferences.ts';
import { PersistentMap } from './storage.ts';

export const DECISIONS = { accept: 'Accept', reject: 'Reject', unsure: 'Needs a closer look' } as const;
export type Decided = keyof typeof DECISIONS;

/** A reader's own judgement. It names the bundle by digest, so it cannot be carried over to another record. */
export interface Review {
  format: 1;
  bundle: string;
  run: string;
  attempt: number;
  decision: Decided | null;
  note: string;
  at: string;
}

const reviews = new PersistentMap<Review>('reviews');

/** Fires `change` when this tab or another has saved a review. */
export const reviewChanges = new EventTarget();
const announce = (): boolean => reviewChanges.dispatchEvent(new Event('change'));

// Only a `storage` event reaches the other tabs. IndexedDB has none.
addEventListener('storage', announce);

export function reviewOf(bundle: string, attempt: number): Promise<Review | undefined> {
  return reviews.get(`${bundle} ${attempt}`);
}

export async function reviewsOf(bundle: string): Promise<Review[]> {
  const keys = (await reviews.keys()).filter((key) => key.startsWith(`${bundle} `));
  const found = await Promise.all(keys.map((key) => reviews.get(key)));
  return found.flatMap((review) => review ?? []).sort((a, b) => a.attempt - b.attempt);
}

/** Changes only the given fields of the saved review, or of `blank`. Returns `false` when it will be lost with the page. */
export async function changeReview(blank: Review, change: Partial<Review>): Promise<boolean> {
  const isKept = await reviews.update(`${blank.bundle} ${blank.attempt}`, (saved) => ({
    ...blank,
    ...saved,
    ...change,
  }));
  prefer('reviews-changed', String(Math.random()));
  announce();
  return isKept;
}
