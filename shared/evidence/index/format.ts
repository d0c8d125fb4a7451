import * as z from 'zod/mini';
import { Count, Digest, Time } from '../../formats/common.ts';
import { Envelope } from '../../formats/envelope.ts';
import { ProbeReport } from '../../formats/probes.ts';
import { Receipt } from '../../formats/receipt.ts';
import { Outcome } from '../../formats/result.ts';
import { Origin, Plan, RunSummary } from '../../formats/run.ts';
import * as v1 from '../../formats/v1/index.ts';
import { Validation } from '../../formats/validation.ts';
import { versioned } from '../../formats/version.ts';

export const HEAD_TYPE = 'application/vnd.patchdesk.head+json';
export const HEADS_LIST = 'index/heads.txt';
export const HEADS_FOLDER = 'index/heads';
export const SEGMENTS_FOLDER = 'index/segments';
export const SURVIVORS_FOLDER = 'index/survivors';

export const headPath = (name: string): string => `${HEADS_FOLDER}/${name}.json`;
export const segmentPath = (digest: string): string => `${SEGMENTS_FOLDER}/${digest}.jsonl`;
export const survivorsPath = (digest: string): string => `${SURVIVORS_FOLDER}/${digest}.json`;

export const RunState = z.enum([...v1.RunState.options]);
export type RunState = z.infer<typeof RunState>;
export const RunEntry = z.extend(v1.RunEntry, { state: RunState, summary: RunSummary });
export type RunEntry = z.infer<typeof RunEntry>;
export const ValidationEntry = z.extend(v1.ValidationEntry, {
  validation: z.omit(Validation, { survivors: true, nearMisses: true }),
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

const [, , plan, unfinished, probes, receipt] = v1.Entry.def.options;
export const Entry = z.discriminatedUnion('kind', [
  RunEntry,
  ValidationEntry,
  z.extend(plan, { plan: Plan }),
  unfinished,
  z.extend(probes, { probes: ProbeReport }),
  z.extend(receipt, { receipt: Receipt }),
  WitnessEntry,
]);
export type Entry = z.infer<typeof Entry>;

export const Totals = z.extend(v1.Totals, {
  runOutcomes: z.partialRecord(Outcome, Count),
  attemptOutcomes: z.partialRecord(Outcome, Count),
  origins: z.partialRecord(Origin, Count),
});
export type Totals = z.infer<typeof Totals>;

/** Its `format` is that of the segment's entries too. */
export const SegmentHeader = versioned(v1.SegmentHeader, {});
export const Head = versioned(v1.Head, { totals: Totals });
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

export function hasFiles(run: RunEntry): run is RunEntry & { bundle: string } {
  return run.bundle !== null && run.state !== 'retracted';
}

/** The placeholder for a private task's name. It differs from task to task. */
export function maskedName(contract: string): string {
  return `private-${contract.slice(0, 8)}`;
}

/** Orders runs oldest first. */
export function byFinish(a: { summary: RunSummary }, b: { summary: RunSummary }): number {
  return Date.parse(a.summary.finishedAt) - Date.parse(b.summary.finishedAt);
}
