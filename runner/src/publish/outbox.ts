import '../system/native-hash.ts';
import { dirname, join, relative, resolve } from 'node:path';
import * as z from 'zod';
import { digestOf } from '../../../shared/digest.ts';
import { type Packed, packRun } from '../../../shared/evidence/bundle/pack.ts';
import { packChange } from '../../../shared/evidence/change/pack.ts';
import { summarizeChange } from '../../../shared/evidence/change/summary.ts';
import { ValidationEntry } from '../../../shared/evidence/index/format.ts';
import { formatWrongCode } from '../../../shared/evidence/index/survivors.ts';
import type { SignedReceipt } from '../../../shared/evidence/witness/receipt.ts';
import { Change, ChangeSummary } from '../../../shared/formats/change.ts';
import { Digest } from '../../../shared/formats/common.ts';
import { Envelope } from '../../../shared/formats/envelope.ts';
import { ProbeReport } from '../../../shared/formats/probes.ts';
import { Receipt } from '../../../shared/formats/receipt.ts';
import { Plan, Run, RunSummary } from '../../../shared/formats/run.ts';
import { Validation } from '../../../shared/formats/validation.ts';
import { summarizeRun } from '../../../shared/judge/summary.ts';
import { createState, type Workspace } from '../system/workspace.ts';
import { RecordStore } from './record-store.ts';
import { sanitizeChange } from './sanitize/change.ts';
import { redactAgent, sanitizeRun } from './sanitize/run.ts';
import { Scanner } from './sanitize/scanner.ts';
import { settingsOf } from './sanitize/settings.ts';

const StoredRun = z.object({
  bundle: Digest,
  summary: RunSummary,
  private: z.boolean(),
  hold: z.string().nullable(),
  /** What the index may say of a held-back run. The secret can be in its task's name or title. */
  heldSummary: z.optional(RunSummary),
  /** Present on a check of uncommitted work: the files in it that no commit holds. */
  untracked: z.optional(z.array(z.string())),
});
export type StoredRun = z.infer<typeof StoredRun>;

const StoredChange = StoredRun.pick({ bundle: true, hold: true, untracked: true }).extend({ summary: ChangeSummary });
export type StoredChange = z.infer<typeof StoredChange>;

const StoredPlan = z.object({
  plan: Plan,
  privateContracts: z.array(Digest),
  /** Where its tasks are, so that one which is marked private later is not published. */
  folders: z.optional(z.array(z.object({ contract: Digest, folder: z.string() }))),
});
const StoredValidation = z.object({
  validation: ValidationEntry.shape.validation,
  /** The text of the file of surviving mutants and near misses. It is made once, so that its digest never changes. */
  survivors: z.string().nullable(),
  folder: z.optional(z.string()),
});
const BundleFiles = z.record(z.string(), z.string());

export interface Secrets {
  /** Values that must not be published, beyond those that the environment shows. */
  secrets?: readonly string[];
}

type PlannedTask = { contract: string; folder: string; private: boolean | 0 | 1 };

export function openOutbox(workspace: Workspace): Outbox {
  return new Outbox(workspace);
}

/**
 * Everything that this workspace has recorded, sanitized and ready to publish. Records stay after they are published:
 * the hidden half of a sealed run exists nowhere else.
 */
export class Outbox {
  readonly runs: RecordStore<StoredRun>;
  readonly changes: RecordStore<StoredChange>;
  readonly plans: RecordStore<z.infer<typeof StoredPlan>>;
  readonly validations: RecordStore<z.infer<typeof StoredValidation>>;
  readonly probes: RecordStore<{ probes: ProbeReport }>;
  readonly receipts: RecordStore<{ receipt: Receipt }>;
  /** Signed receipts that others have handed in. */
  readonly witnesses: RecordStore<{ bundle: string; envelope: Envelope }>;
  /** Kept here too, so that publishing to another folder does not bring a retracted run back. */
  readonly retractions: RecordStore<{ reason: string }>;
  private readonly scanners = new Map<string, Scanner>();

  constructor(readonly workspace: Workspace) {
    const shelf = <T>(name: string, schema: z.ZodType<T>): RecordStore<T> =>
      new RecordStore(join(workspace.state, 'outbox', name), schema, () => createState(workspace));
    this.runs = shelf('runs', StoredRun);
    this.changes = shelf('changes', StoredChange);
    this.plans = shelf('plans', StoredPlan);
    this.validations = shelf('validations', StoredValidation);
    this.probes = shelf('probes', z.object({ probes: ProbeReport }));
    this.receipts = shelf('receipts', z.object({ receipt: Receipt }));
    this.witnesses = shelf('witnesses', z.object({ bundle: Digest, envelope: Envelope }));
    this.retractions = shelf('retractions', z.object({ reason: z.string() }));
  }

  /** The names of those of its `tasks` that are private are masked when the plan is published. */
  async addPlan(
    plan: Plan,
    { tasks = [], ...options }: Secrets & { tasks?: readonly PlannedTask[] } = {},
  ): Promise<void> {
    if (this.plans.has(plan.id)) return;
    const scanner = this.scanner(options);
    const redacted = scanner.redactAll(Plan.parse(plan));
    // A task's name must agree with its bundle's, so only a secret that holds the bundle back is taken out of it.
    const runs = redacted.runs.map((run, place) => ({
      ...run,
      task: scanner.redactCertain(plan.runs[place]?.task ?? run.task),
    }));
    const { agent } = plan.policy;
    const policy = { ...redacted.policy, ...(agent && { agent: redactAgent(agent, scanner) }) };
    this.plans.add(plan.id, {
      plan: { ...redacted, policy, runs },
      privateContracts: tasks.flatMap((task) => (task.private ? task.contract : [])),
      folders: tasks.map(({ contract, folder }) => ({ contract, folder: this.toKept(folder) })),
    });
  }

  hasRun(id: string): boolean {
    return this.runs.has(id);
  }

  /** Makes the run's one bundle. Adding a run's id again changes nothing, and returns the first result. */
  async addRun(finished: Run, options: Secrets & Pick<StoredRun, 'untracked'> = {}): Promise<StoredRun> {
    if (this.runs.has(finished.id)) return this.runs.read(finished.id);
    const scanner = this.scanner(options);
    const { run, hold } = sanitizeRun(Run.parse(finished), scanner);
    const { bundle, files } = await packRun(run);
    const summary = await summarizeRun(run);
    const heldSummary = hold ? scanner.knowing(settingsOf(run.task.terms)).redactAll(summary) : undefined;
    const { untracked } = options;
    return this.runs.add(run.id, { bundle, summary, private: run.task.private, hold, heldSummary, untracked }, files);
  }

  async addChange(gated: Change, options: Secrets = {}): Promise<StoredChange> {
    const { change, hold } = sanitizeChange(Change.parse(gated), this.scanner(options));
    const { bundle, files } = await packChange(change);
    const untracked = change.head === null ? (change.untracked ?? []) : undefined;
    return this.changes.add(change.id, { bundle, summary: summarizeChange(change), hold, untracked }, files);
  }

  /** Whether it holds a run or a change of this id. */
  has(id: string): boolean {
    return this.runs.has(id) || this.changes.has(id);
  }

  shelfOf(id: string): RecordStore<StoredRun> | RecordStore<StoredChange> {
    return this.changes.has(id) ? this.changes : this.runs;
  }

  readBundle(id: string): Packed {
    const shelf = this.shelfOf(id);
    return { bundle: shelf.read(id).bundle, files: shelf.readBulk(id, BundleFiles) };
  }

  async addValidation(record: Validation, folder?: string): Promise<void> {
    const { survivors = [], nearMisses = [], ...rest } = Validation.parse(record);
    const scanner = this.scanner();
    const validation = scanner.redactAll(rest);
    const text =
      survivors.length + nearMisses.length > 0
        ? formatWrongCode(scanner.redactCertain({ survivors, nearMisses }))
        : null;
    this.validations.add(await digestOf(validation), {
      validation,
      survivors: text,
      folder: folder && this.toKept(folder),
    });
  }

  async addProbes(report: ProbeReport): Promise<void> {
    const probes = this.scanner().redactAll(ProbeReport.parse(report));
    this.probes.add(await digestOf(probes), { probes });
  }

  async addReceipt(record: Receipt): Promise<void> {
    const receipt = this.scanner().redactAll(Receipt.parse(record));
    this.receipts.add(await digestOf(receipt), { receipt });
  }

  async addWitness({ receipt, envelope }: SignedReceipt): Promise<void> {
    this.witnesses.add(await digestOf(envelope), { bundle: receipt.bundle, envelope });
  }

  /** A task within the workspace's folder moves with it. */
  private toKept(folder: string): string {
    const near = relative(dirname(this.workspace.state), folder) || '.';
    return near.startsWith('..') ? resolve(folder) : near;
  }

  private scanner({ secrets = [] }: Secrets = {}): Scanner {
    const key = JSON.stringify(secrets);
    const scanner = this.scanners.get(key) ?? new Scanner(secrets);
    this.scanners.set(key, scanner);
    return scanner;
  }
}
