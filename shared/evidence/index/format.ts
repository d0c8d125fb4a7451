import * as z from 'zod/mini';
import { Count, Digest, Id, Time } from '../../formats/common.ts';
import { ProbeReport } from '../../formats/probes.ts';
import { Receipt } from '../../formats/receipt.ts';
import { Outcome } from '../../formats/result.ts';
import { Origin, Plan, RunSummary } from '../../formats/run.ts';
import { Validation } from '../../formats/validation.ts';
import { LIMITS } from '../limits.ts';

export const HEAD_TYPE = 'application/vnd.patchdesk.head+json';
export const HEADS_LIST = 'index/heads.txt';
export const HEADS_FOLDER = 'index/heads';
export const SEGMENTS_FOLDER = 'index/segments';
export const SURVIVORS_FOLDER = 'index/survivors';

export const headPath = (name: string): string => `${HEADS_FOLDER}/${name}.json`;
export const segmentPath = (digest: string): string => `${SEGMENTS_FOLDER}/${digest}.jsonl`;
export const survivorsPath = (digest: string): string => `${SURVIVORS_FOLDER}/${digest}.json`;

/**
 * Of several entries for one run, the state that stands later in this list holds, so chains merge in any order.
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

export const ValidationEntry = z.strictObject({
  kind: z.literal('validation'),
  at: Time,
  validation: z.omit(Validation, { survivors: true }),
  /** The file that holds the surviving mutants. */
  survivors: z.nullable(z.strictObject({ digest: Digest, withheld: z.boolean() })),
});
export type ValidationEntry = z.infer<typeof ValidationEntry>;

export const Entry = z.discriminatedUnion('kind', [
  RunEntry,
  ValidationEntry,
  z.strictObject({ kind: z.literal('plan'), at: Time, plan: Plan }),
  /** Planned runs that had not finished when their campaign was published. A run's own entry supersedes this. */
  z.strictObject({ kind: z.literal('unfinished'), at: Time, campaign: Id, runs: z.array(Id) }),
  z.strictObject({ kind: z.literal('probes'), at: Time, probes: ProbeReport }),
  z.strictObject({ kind: z.literal('receipt'), at: Time, receipt: Receipt }),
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

/** The first line of a segment. Every other line is an entry. */
export const SegmentHeader = z.strictObject({ format: z.literal(1), chain: ChainId, previous: z.nullable(Digest) });

export const Head = z.strictObject({
  format: z.literal(1),
  chain: ChainId,
  at: Time,
  /** Oldest first. */
  segments: z
    .array(z.strictObject({ digest: Digest, entries: z.int().check(z.positive()), at: Time }))
    .check(z.minLength(1))
    .check(z.maxLength(LIMITS.segments)),
  totals: Totals,
  /** The chain shows unpublished runs on the operator's own machine. It is no history, so nobody should remember it. */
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

/** A run as the index lists it now. `signer` is the fingerprint behind the entry that holds. */
export interface ListedRun extends RunEntry {
  signer: string;
}

export function hasFiles(run: RunEntry): run is RunEntry & { bundle: string } {
  return run.bundle !== null && run.state !== 'retracted';
}

/** What stands for a private task's name. It still tells one task from another. */
export function maskedName(contract: string): string {
  return `private-${contract.slice(0, 8)}`;
}

/** Orders runs oldest first. */
export function byFinish(a: { summary: RunSummary }, b: { summary: RunSummary }): number {
  return Date.parse(a.summary.finishedAt) - Date.parse(b.summary.finishedAt);
}
