import { type Plan, type RunSummary, SAVED_CHECKS } from '../../formats/run.ts';
import { readGateSummary } from '../change/stored-as-run.ts';
import { countEntry, noTotals, sumTotals } from './contents.ts';
import { hasFiles, type ListedChange, type ListedRun, type Totals } from './format.ts';
import type { EvidenceIndex } from './open.ts';

/** What an index shows. The gates that format 2 stored as runs stand among the changes, and nowhere else. */
export interface Listing {
  runs: ListedRun[];
  plans: Plan[];
  changes: ListedChange[];
  totals: Totals;
}

/** Format 2 listed a gate as it lists a saved check of a suite task. Only the bundle tells the two apart. */
export function mayBeGate({ suite }: RunSummary, plan: Plan | undefined): boolean {
  return suite === true && plan?.group === SAVED_CHECKS && plan.runs.length === 1;
}

/** Lists what is loaded so far. */
export async function readListing(index: EvidenceIndex): Promise<Listing> {
  const gates = new Map<ListedRun, ListedChange>();
  const candidates = [...index.runs.values()].filter(({ summary }) =>
    mayBeGate(summary, index.plans.get(summary.campaign)),
  );
  for (const run of candidates.filter(hasFiles)) {
    const { at, state, bundle, signer } = run;
    const summary = await readGateSummary(index.source, run);
    if (summary) gates.set(run, { kind: 'change', at, state, bundle, summary, signer });
  }
  const campaigns = new Set([...gates.keys()].map(({ summary }) => summary.campaign));
  return {
    runs: [...index.runs.values()].filter((run) => !gates.has(run)),
    plans: [...index.plans.values()].filter(({ id }) => !campaigns.has(id)),
    changes: [...index.changes.values(), ...gates.values()],
    totals: totalsWithout([...gates.keys()], index),
  };
}

function totalsWithout(gates: ListedRun[], { plans, totals }: EvidenceIndex): Totals {
  const theirs = noTotals();
  for (const run of gates) {
    const plan = plans.get(run.summary.campaign) as Plan;
    countEntry(theirs, { kind: 'plan', at: plan.createdAt, plan });
    countEntry(theirs, { ...run, again: undefined });
  }
  return sumTotals([totals], [theirs]);
}
