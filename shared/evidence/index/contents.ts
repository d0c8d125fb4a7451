import { canonicalJson } from '../../digest.ts';
import type { ProbeReport } from '../../formats/probes.ts';
import type { Receipt } from '../../formats/receipt.ts';
import type { Plan } from '../../formats/run.ts';
import type { Problem } from '../problems.ts';
import {
  type Entry,
  type Listed,
  type ListedChange,
  type ListedRun,
  type RecordEntry,
  RunState,
  survivorsPath,
  type Totals,
  type ValidationEntry,
  type WitnessEntry,
} from './format.ts';

export type AbsentRun = Plan['runs'][number] & { campaign: string; state: 'unfinished' | 'missing' };

/** What index entries add up to. The result is the same in whatever order they arrive. */
export class IndexContents {
  readonly runs = new Map<string, ListedRun>();
  readonly changes = new Map<string, ListedChange>();
  readonly plans = new Map<string, Plan>();
  readonly validations: ValidationEntry[] = [];
  readonly probes: ProbeReport[] = [];
  /** Each with the key whose chain lists it. */
  readonly receipts: { receipt: Receipt; signer: string }[] = [];
  readonly witnesses: WitnessEntry[] = [];
  /** Runs that an entry has called unfinished, whether or not they have finished since. */
  readonly unfinished = new Set<string>();
  readonly problems: Problem[] = [];
  private readonly idsByBundle = new Map<string, string>();
  private readonly validationPlaces = new Map<string, number>();
  private readonly seen = new Set<string>();

  add(entry: Entry, signer: string, file: string): void {
    if (entry.kind === 'run') this.addRecord(this.runs, { ...entry, signer }, file);
    else if (entry.kind === 'change') this.addRecord(this.changes, { ...entry, signer }, file);
    else if (entry.kind === 'plan') this.addPlan(entry.plan, file);
    else if (entry.kind === 'validation') this.addValidation(entry);
    else if (entry.kind === 'unfinished') for (const id of entry.runs) this.unfinished.add(id);
    else if (entry.kind === 'probes') this.addOnce(this.probes, entry.probes);
    else if (entry.kind === 'witness') this.addOnce(this.witnesses, entry, entry.envelope);
    else this.addReceipt(entry.receipt, signer);
  }

  /** Among the runs that are loaded, by the id of the run or of its bundle. */
  get(id: string): ListedRun | undefined {
    return this.runs.get(this.idsByBundle.get(id) ?? id);
  }

  /** The same among the runs and the changes. */
  getRecord(id: string): Listed | undefined {
    return this.get(id) ?? this.changes.get(this.idsByBundle.get(id) ?? id);
  }

  records(): Listed[] {
    return [...this.runs.values(), ...this.changes.values()];
  }

  /** Whether this probe report or receipt is listed. */
  has(record: ProbeReport | Receipt | WitnessEntry['envelope']): boolean {
    return this.seen.has(canonicalJson(record));
  }

  /** The current entry for this validation. */
  getValidation(validation: ValidationEntry['validation']): ValidationEntry | undefined {
    return this.validations[this.validationPlaces.get(canonicalJson(validation)) ?? -1];
  }

  /** The files of surviving mutants that are not withheld. */
  survivorPaths(): string[] {
    return this.validations.flatMap(({ survivors }) =>
      survivors?.withheld === false ? survivorsPath(survivors.digest) : [],
    );
  }

  /** Planned runs that have no entry. It means something only once every segment is loaded. */
  absentRuns(): AbsentRun[] {
    return [...this.plans.values()].flatMap((plan) =>
      plan.runs
        .filter(({ id }) => !this.runs.has(id))
        .map(
          (run): AbsentRun => ({
            ...run,
            campaign: plan.id,
            state: this.unfinished.has(run.id) ? 'unfinished' : 'missing',
          }),
        ),
    );
  }

  private addRecord<T extends Listed>(records: Map<string, T>, record: T, file: string): void {
    const { id } = record.summary;
    const known = records.get(id) ?? this.getRecord(id);
    if (known && !agree(known, record)) this.conflict(file, `${record.kind} ${id}`);
    if (record.bundle) this.idsByBundle.set(record.bundle, id);
    const rank = ({ state }: RecordEntry): number => RunState.options.indexOf(state);
    if (known?.kind !== record.kind || rank(record) > rank(known)) records.set(id, record);
  }

  private addPlan(plan: Plan, file: string): void {
    const known = this.plans.get(plan.id);
    if (!known) this.plans.set(plan.id, plan);
    else if (canonicalJson(known) !== canonicalJson(plan)) this.conflict(file, `the plan of campaign ${plan.id}`);
  }

  private addValidation(entry: ValidationEntry): void {
    const key = canonicalJson(entry.validation);
    const place = this.validationPlaces.get(key) ?? this.validations.length;
    this.validationPlaces.set(key, place);
    if (this.validations[place]?.survivors?.withheld !== false) this.validations[place] = entry;
  }

  private addReceipt(receipt: Receipt, signer: string): void {
    this.addOnce(this.receipts, { receipt, signer });
    this.seen.add(canonicalJson(receipt));
  }

  private addOnce<T>(records: T[], record: T, identity: unknown = record): void {
    const key = canonicalJson(identity);
    if (!this.seen.has(key)) records.push(record);
    this.seen.add(key);
  }

  private conflict(file: string, subject: string): void {
    this.problems.push({ question: 'complete', code: 'conflict', file, detail: `Two entries disagree on ${subject}.` });
  }
}

/** A later entry may change where a record's files are, and never its outcome. */
function agree(a: RecordEntry, b: RecordEntry): boolean {
  const outcomeFields = (entry: RecordEntry): unknown => {
    if (a.bundle && b.bundle) return [entry.bundle, entry.summary];
    if (entry.kind === 'run') return [entry.summary.contract, entry.summary.outcome, entry.summary.attempts];
    // Without a bundle, its words may be redacted.
    const { repository: _repository, title: _title, author: _author, ...facts } = entry.summary;
    return facts;
  };
  return canonicalJson(outcomeFields(a)) === canonicalJson(outcomeFields(b));
}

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

/** Names whose count comes to zero are left out. */
export function sumTotals(added: Totals[], subtracted: Totals[] = []): Totals {
  const sum = noTotals();
  const add = (totals: Totals, sign: number): void => {
    for (const key of ['campaigns', 'planned', 'runs', 'attempts'] as const) sum[key] += sign * totals[key];
    for (const key of ['runOutcomes', 'attemptOutcomes', 'origins'] as const) {
      const counts: Partial<Record<string, number>> = sum[key];
      for (const [name, amount] of Object.entries(totals[key])) {
        increment(counts, name, sign * amount);
        if (counts[name] === 0) delete counts[name];
      }
    }
  };
  for (const totals of added) add(totals, 1);
  for (const totals of subtracted) add(totals, -1);
  return sum;
}
