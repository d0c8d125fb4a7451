import { sha256 } from '../../../../shared/digest.ts';
import { type Entry, maskedName, survivorsPath } from '../../../../shared/evidence/index/format.ts';
import type { Ledger } from '../../../../shared/evidence/index/ledger.ts';
import type { Plan } from '../../../../shared/formats/run.ts';
import type { Outbox } from '../outbox.ts';

export function maskPlan(plan: Plan, privateContracts: ReadonlySet<string>): Plan {
  const runs = plan.runs.map((run) =>
    privateContracts.has(run.contract) ? { ...run, task: maskedName(run.contract) } : run,
  );
  return { ...plan, runs };
}

/** A plan's entry, then one for those of its runs that will not be listed with it. */
export function planEntries(plan: Plan, isFinished: (id: string) => boolean, at: string): Entry[] {
  const runs = plan.runs.map(({ id }) => id).filter((id) => !isFinished(id));
  const unfinished: Entry[] = runs.length > 0 ? [{ kind: 'unfinished', at, campaign: plan.id, runs }] : [];
  return [{ kind: 'plan', at, plan }, ...unfinished];
}

export interface Additions {
  entries: Entry[];
  /** Files beside the bundles, by path. */
  files: Map<string, string>;
}

/** Validations that the index lacks, or lists as withheld though `decide` now shows them. */
export async function validationEntries(
  outbox: Outbox,
  index: Ledger,
  at: string,
  decide: (validation: { contract: string; private: boolean }, isListed: boolean) => 'show' | 'withhold' | 'skip',
): Promise<Additions> {
  const additions: Additions = { entries: [], files: new Map() };
  const stored = outbox.validations.all().sort((a, b) => a.validation.at.localeCompare(b.validation.at));
  for (const { validation, survivors: text } of stored) {
    const listed = index.getValidation(validation);
    const decision = decide(validation, listed !== undefined);
    if (decision === 'skip' || (listed && !(listed.survivors?.withheld && decision === 'show'))) continue;
    const survivors = text === null ? null : { digest: await sha256(text), withheld: decision === 'withhold' };
    if (text && survivors && !survivors.withheld) additions.files.set(survivorsPath(survivors.digest), text);
    additions.entries.push({ kind: 'validation', at, validation, survivors });
  }
  return additions;
}

/** Probe reports and receipts that the index lacks. A receipt waits until its bundle is listed. */
export function reportEntries(
  outbox: Outbox,
  index: Ledger,
  hasBundle: (bundle: string) => boolean,
  at: string,
): Entry[] {
  const probes = outbox.probes.all().filter((each) => !index.has(each.probes));
  const receipts = outbox.receipts.all().filter(({ receipt }) => !index.has(receipt) && hasBundle(receipt.bundle));
  return [
    ...probes.map((each): Entry => ({ kind: 'probes', at, ...each })),
    ...receipts.map((each): Entry => ({ kind: 'receipt', at, ...each })),
  ];
}

/** The contracts whose hidden checks the index withholds, and those that it has shown. */
export function sealingOf(index: Ledger): { sealed: Set<string>; open: Set<string> } {
  const contractsOf = (...states: string[]): string[] =>
    [...index.runs.values()].filter(({ state }) => states.includes(state)).map(({ summary }) => summary.contract);
  const open = new Set(contractsOf('published', 'disclosed'));
  const withheld = index.validations.filter(({ survivors }) => survivors?.withheld);
  const sealed = [...contractsOf('sealed'), ...withheld.map(({ validation }) => validation.contract)];
  return { sealed: new Set(sealed.filter((contract) => !open.has(contract))), open };
}
