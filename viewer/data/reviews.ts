import { PersistentMap } from './storage.ts';

export const DECISIONS = { accept: 'Accept', reject: 'Reject', unsure: 'Needs a closer look' } as const;

/** A reader's own judgement. It names the bundle by digest, so it cannot be carried over to another record. */
export interface Review {
  format: 1;
  bundle: string;
  run: string;
  attempt: number;
  decision: keyof typeof DECISIONS | null;
  note: string;
  at: string;
}

export const reviews = new PersistentMap<Review>('reviews');

export function reviewKey(bundle: string, attempt: number): string {
  return `${bundle} ${attempt}`;
}
