import * as z from 'zod/mini';
import { Count, Digest, Id, PositiveInt, Time } from './common.ts';
import { ProbeReport, Receipt, Survivor, Validation } from './reports.ts';
import { Outcome } from './result.ts';
import { Origin, Plan, RunSummary } from './run.ts';

/**
 * Of several entries for one run, the state that is later in this list wins, so chains merge in any order.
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

export const ValidationEntry = z.strictObject({
  kind: z.literal('validation'),
  at: Time,
  validation: z.omit(Validation, { survivors: true }),
  /** The file that holds the surviving mutants. */
  survivors: z.nullable(z.strictObject({ digest: Digest, withheld: z.boolean() })),
});

export const Entry = z.discriminatedUnion('kind', [
  RunEntry,
  ValidationEntry,
  z.strictObject({ kind: z.literal('plan'), at: Time, plan: Plan }),
  /** Planned runs that had not finished when their campaign was published. A run's own entry supersedes this. */
  z.strictObject({ kind: z.literal('unfinished'), at: Time, campaign: Id, runs: z.array(Id) }),
  z.strictObject({ kind: z.literal('probes'), at: Time, probes: ProbeReport }),
  z.strictObject({ kind: z.literal('receipt'), at: Time, receipt: Receipt }),
]);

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

const ChainId = z.string().check(z.regex(/^[0-9a-f]{16}$/));

/** The first line of a segment. Every other line is an entry. */
export const SegmentHeader = z.strictObject({ format: z.literal(1), chain: ChainId, previous: z.nullable(Digest) });

export const Head = z.strictObject({
  format: z.literal(1),
  chain: ChainId,
  at: Time,
  /** Oldest first. */
  segments: z
    .array(z.strictObject({ digest: Digest, entries: PositiveInt, at: Time }))
    .check(z.minLength(1))
    .check(z.maxLength(10_000)),
  totals: Totals,
  /** The chain shows unpublished runs on the operator's own machine. It is temporary, so readers must not remember it. */
  preview: z.optional(z.literal(true)),
});

export const SurvivorsFile = z.strictObject({
  format: z.literal(1),
  nonce: Digest,
  survivors: z.array(Survivor),
  padding: z.string(),
});
