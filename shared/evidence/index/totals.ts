import type { Entry, Totals } from './format.ts';

export function noTotals(): Totals {
  return { campaigns: 0, planned: 0, runs: 0, attempts: 0, runOutcomes: {}, attemptOutcomes: {}, origins: {} };
}

export function increment<Key extends string>(counts: Partial<Record<Key, number>>, key: Key, amount = 1): void {
  counts[key] = (counts[key] ?? 0) + amount;
}

/** Counts an entry. A private, held-back or retracted run counts like any other. */
export function countEntry(totals: Totals, entry: Entry): void {
  if (entry.kind === 'plan') {
    totals.campaigns++;
    totals.planned += entry.plan.runs.length;
  }
  if (entry.kind !== 'run' || entry.again) return;
  totals.runs++;
  totals.attempts += entry.summary.attempts.length;
  increment(totals.runOutcomes, entry.summary.outcome);
  increment(totals.origins, entry.summary.origin);
  for (const { outcome } of entry.summary.attempts) increment(totals.attemptOutcomes, outcome);
}

export function sumTotals(all: Totals[]): Totals {
  const sum = noTotals();
  for (const totals of all) {
    for (const key of ['campaigns', 'planned', 'runs', 'attempts'] as const) sum[key] += totals[key];
    for (const key of ['runOutcomes', 'attemptOutcomes', 'origins'] as const) {
      for (const [name, amount] of Object.entries(totals[key])) increment<string>(sum[key], name, amount);
    }
  }
  return sum;
}
