import * as z from 'zod/mini';
import { ChangeSummary } from '../../formats/change.ts';
import { Count, Digest, Id, PositiveInt, Time } from '../../formats/common.ts';
import { Envelope } from '../../formats/envelope.ts';
import { ProbeReport } from '../../formats/probes.ts';
import { Receipt } from '../../formats/receipt.ts';
import { Outcome } from '../../formats/result.ts';
import { Origin, Plan, RunSummary } from '../../formats/run.ts';
import { Validation } from '../../formats/validation.ts';
import { Format } from '../../formats/version.ts';

export const HEAD_TYPE = 'application/vnd.patchdesk.head+json';
export const HEADS_LIST = 'index/heads.txt';
export const HEADS_FOLDER = 'index/heads';
export const SEGMENTS_FOLDER = 'index/segments';
export const SURVIVORS_FOLDER = 'index/survivors';

export const headPath = (name: string): string => `${HEADS_FOLDER}/${name}.json`;
export const segmentPath = (digest: string): string => `${SEGMENTS_FOLDER}/${digest}.jsonl`;
export const survivorsPath = (digest: string): string => `${SURVIVORS_FOLDER}/${digest}.json`;

/**
 * Of several entries for one run or change, the state that is later in this list wins, so chains merge in any order.
 * `unpublished` occurs only in a preview, on the operator's own machine.
 */
export const RunState = z.enum([
  'private',
  'held-back',
  'unpublished',
  'sealed',
  'published',
  'disclosed',
  'retracted',
]);
export type RunState = z.infer<typeof RunState>;

/** Each entry says all that the index knows of its run, so the newest segment can be shown before the rest arrive. */
export const RunEntry = z.strictObject({
  kind: z.literal('run'),
  at: Time,
  state: RunState,
  /** `null` when no bundle was ever published. */
  bundle: z.nullable(Digest),
  summary: RunSummary,
  /** Why its files are not there. */
  reason: z.optional(z.string()),
  /** The run was listed before, so totals do not count it again. */
  again: z.optional(z.literal(true)),
});
export type RunEntry = z.infer<typeof RunEntry>;

/** A gated change is in no plan and no total. */
export const ChangeEntry = z.extend(z.omit(RunEntry, { again: true }), {
  kind: z.literal('change'),
  summary: ChangeSummary,
});
export type ChangeEntry = z.infer<typeof ChangeEntry>;

export type RecordEntry = RunEntry | ChangeEntry;

export const ValidationEntry = z.strictObject({
  kind: z.literal('validation'),
  at: Time,
  validation: z.omit(Validation, { survivors: true, nearMisses: true }),
  /** The file that holds the surviving mutants. */
  survivors: z.nullable(z.strictObject({ digest: Digest, withheld: z.boolean() })),
});
export type ValidationEntry = z.infer<typeof ValidationEntry>;

/** Anyone's signed receipt, as they wrote it. `bundle` repeats what it names, so that readers open only those they need. */
export const WitnessEntry = z.strictObject({
  kind: z.literal('witness'),
  at: Time,
  bundle: Digest,
  envelope: Envelope,
});
export type WitnessEntry = z.infer<typeof WitnessEntry>;

export const Entry = z.discriminatedUnion('kind', [
  RunEntry,
  ChangeEntry,
  ValidationEntry,
  z.strictObject({ kind: z.literal('plan'), at: Time, plan: Plan }),
  /** Planned runs that had not finished when their campaign was published. A run's own entry supersedes this. */
  z.strictObject({ kind: z.literal('unfinished'), at: Time, campaign: Id, runs: z.array(Id) }),
  z.strictObject({ kind: z.literal('probes'), at: Time, probes: ProbeReport }),
  z.strictObject({ kind: z.literal('receipt'), at: Time, receipt: Receipt }),
  WitnessEntry,
]);
export type Entry = z.infer<typeof Entry>;

export const Totals = z.strictObject({
  campaigns: Count,
  /** The runs that those campaigns planned. */
  planned: Count,
  runs: Count,
  attempts: Count,
  runOutcomes: z.partialRecord(Outcome, Count),
  attemptOutcomes: z.partialRecord(Outcome, Count),
  origins: z.partialRecord(Origin, Count),
});
export type Totals = z.infer<typeof Totals>;

const ChainId = z.string().check(z.regex(/^[0-9a-f]{16}$/));

/** The first line of a segment. Every other line is an entry, of the same format. */
export const SegmentHeader = z.strictObject({ format: Format, chain: ChainId, previous: z.nullable(Digest) });

export const Head = z.strictObject({
  format: Format,
  chain: ChainId,
  at: Time,
  /** Oldest first. */
  segments: z
    .array(z.strictObject({ digest: Digest, entries: PositiveInt, at: Time }))
    .check(z.minLength(1), z.maxLength(10_000)),
  totals: Totals,
  /** The chain shows unpublished runs on the operator's own machine. It is temporary, so readers must not remember it. */
  preview: z.optional(z.literal(true)),
});
export type Head = z.infer<typeof Head>;

/** A head's name says all that is needed to check that a later head extends it. */
export interface HeadName {
  chain: string;
  entries: number;
  /** The digest of the last segment. */
  tip: string;
}

export function nameOfHead({ chain, segments }: Head): string {
  return `${chain}-${segments.reduce((sum, { entries }) => sum + entries, 0)}-${segments.at(-1)?.digest}`;
}

export function parseHeadName(name: string): HeadName | null {
  const [, chain, entries, tip] = /^([0-9a-f]{16})-([1-9]\d{0,8})-([0-9a-f]{64})$/.exec(name) ?? [];
  return chain && tip ? { chain, entries: Number(entries), tip } : null;
}

/** A chain's id begins with its signer's fingerprint, so that nobody can add a head to another's chain by accident. */
export function isChainOf(signer: string, chain: string): boolean {
  return chain.startsWith(signer.slice(0, 8));
}

/** A run as the index lists it now. `signer` is the fingerprint of the key that signed the winning entry. */
export interface ListedRun extends RunEntry {
  signer: string;
}

export interface ListedChange extends ChangeEntry {
  signer: string;
}

export type Listed = ListedRun | ListedChange;

export function hasFiles<T extends Pick<RecordEntry, 'bundle' | 'state'>>(entry: T): entry is T & { bundle: string } {
  return entry.bundle !== null && entry.state !== 'retracted';
}

/** How a message that begins with a run or a change calls it. */
export function nameOf({ kind, summary }: Pick<RecordEntry, 'kind' | 'summary'>): string {
  return `${kind === 'run' ? 'Run' : 'Change'} ${summary.id}`;
}

/** The placeholder for a private task's name. It differs from task to task. */
export function maskedName(contract: string): string {
  return `private-${contract.slice(0, 8)}`;
}

/** Orders runs and changes oldest first. */
export function byFinish(a: Pick<RecordEntry, 'summary'>, b: Pick<RecordEntry, 'summary'>): number {
  return Date.parse(a.summary.finishedAt) - Date.parse(b.summary.finishedAt);
}
