import { canonicalJson, sha256 } from '../../../../shared/digest.ts';
import { type Packed, signBundle } from '../../../../shared/evidence/bundle/pack.ts';
import { summarizeChange } from '../../../../shared/evidence/change/summary.ts';
import type { IndexContents } from '../../../../shared/evidence/index/contents.ts';
import {
  type ChangeEntry,
  type Entry,
  type RecordEntry,
  type RunEntry,
  survivorsPath,
} from '../../../../shared/evidence/index/format.ts';
import type { BundleReport } from '../../../../shared/evidence/reports.ts';
import type { Signer } from '../../../../shared/evidence/signature.ts';
import type { Plan, Run } from '../../../../shared/formats/run.ts';
import { summarizeRun } from '../../../../shared/judge/summary.ts';
import type { Outbox, StoredChange, StoredRun } from '../outbox.ts';
import { verifyFiles } from '../packed.ts';
import { isPrivateNow, maskSummary } from '../private.ts';
import type { Scanner } from '../sanitize/scanner.ts';
import type { TaskVersion } from '../sealing.ts';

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
  index: IndexContents,
  at: string,
  decide: (validation: TaskVersion & { private: boolean }, isListed: boolean) => 'show' | 'withhold' | 'skip',
): Promise<Additions> {
  const additions: Additions = { entries: [], files: new Map() };
  const stored = outbox.validations.all().sort((a, b) => a.validation.at.localeCompare(b.validation.at));
  for (const { validation, survivors: text, folder } of stored) {
    const listed = index.getValidation(validation);
    const decision = decide(
      { ...validation, private: validation.private || (!listed && isPrivateNow(outbox.workspace, folder)) },
      listed !== undefined,
    );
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
  index: IndexContents,
  hasBundle: (bundle: string) => boolean,
  at: string,
): Entry[] {
  const probes = outbox.probes.all().filter((each) => !index.has(each.probes));
  const receipts = outbox.receipts.all().filter(({ receipt }) => !index.has(receipt) && hasBundle(receipt.bundle));
  const witnesses = outbox.witnesses.all().filter(({ bundle, envelope }) => !index.has(envelope) && hasBundle(bundle));
  return [
    ...probes.map((each): Entry => ({ kind: 'probes', at, ...each })),
    ...receipts.map((each): Entry => ({ kind: 'receipt', at, ...each })),
    ...witnesses.map((each): Entry => ({ kind: 'witness', at, ...each })),
  ];
}

export interface RunContext {
  outbox: Outbox;
  scanner: Scanner;
  signer: Signer;
  at: string;
  isSealed(version: TaskVersion): boolean;
}

export type PreparedRun = { entry: RunEntry; bundle?: { id: string; files: Record<string, string>; run: Run } };
export type PreparedChange = { entry: ChangeEntry; bundle?: { id: string; files: Record<string, string> } };

/** Decides how a run is listed. Whatever keeps its files back, its outcome is listed all the same. */
export async function prepareRun(stored: StoredRun, context: RunContext): Promise<PreparedRun> {
  const { scanner, signer, at } = context;
  const { summary, heldSummary = summary } = stored;
  const withoutFiles = (kept: KeptBack, shown: RunEntry['summary']): PreparedRun => ({
    entry: { kind: 'run', at, state: kept.state, bundle: null, summary: scanner.redactAll(shown), reason: kept.reason },
  });
  if (stored.private) {
    const agent = summary.agent && context.outbox.plans.read(summary.campaign).plan.policy.agent;
    return withoutFiles({ state: 'private', reason: 'Its task is private.' }, maskSummary(summary, agent || undefined));
  }
  const cleared = await clearBundle(stored, context);
  if ('reason' in cleared) return withoutFiles(cleared, heldSummary);
  const {
    packed,
    files,
    report: { run },
  } = cleared;
  if (!run || canonicalJson(await summarizeRun(run)) !== canonicalJson(summary))
    throw context.outbox.runs.damaged(summary.id, OTHER_SUMMARY);
  const isSealed = context.isSealed(summary);
  return {
    entry: { kind: 'run', at, state: isSealed ? 'sealed' : 'published', bundle: packed.bundle, summary },
    bundle: { id: packed.bundle, files: isSealed ? signBundle(packed, signer, true) : files, run },
  };
}

/** The same for a gated change. Sealing withholds what its tests said. */
export async function prepareChange(
  stored: StoredChange,
  context: RunContext,
  isSealed: boolean,
): Promise<PreparedChange> {
  const { outbox, scanner, signer, at } = context;
  const { summary, bundle } = stored;
  const cleared = await clearBundle(stored, context);
  if ('reason' in cleared)
    return { entry: { kind: 'change', at, ...cleared, bundle: null, summary: scanner.redactAll(summary) } };
  const { change } = cleared.report;
  if (!change || canonicalJson(summarizeChange(change)) !== canonicalJson(summary))
    throw outbox.changes.damaged(summary.id, OTHER_SUMMARY);
  return {
    entry: { kind: 'change', at, state: isSealed ? 'sealed' : 'published', bundle, summary },
    bundle: { id: bundle, files: isSealed ? signBundle(cleared.packed, signer, true) : cleared.files },
  };
}

const OTHER_SUMMARY = 'Its summary is not that of its bundle.';

type KeptBack = { state: RecordEntry['state']; reason: string };
type Cleared = { packed: Packed; files: Record<string, string>; report: BundleReport };

/** Signs and verifies a stored bundle, or says why its files stay here. */
async function clearBundle(
  { summary: { id }, hold }: StoredRun | StoredChange,
  { outbox, scanner, signer }: RunContext,
): Promise<Cleared | KeptBack> {
  if (outbox.retractions.has(id)) return { state: 'retracted', reason: outbox.retractions.read(id).reason };
  if (hold) return { state: 'held-back', reason: hold };
  const packed = outbox.readBundle(id);
  const secret = findSecret(packed.files, scanner);
  if (secret) return { state: 'held-back', reason: `Publishing found ${secret}.` };
  const files = signBundle(packed, signer);
  const report = await verifyFiles(packed.bundle, files);
  const [problem] = report.problems;
  if (!problem) return { packed, files, report };
  const reason = `${problem.file}: ${problem.detail}`;
  if (problem.code === 'too-large') return { state: 'held-back', reason };
  throw outbox.shelfOf(id).damaged(id, `Its bundle does not verify. ${reason}`);
}

/** Scans once more what is about to be written, for the secrets that the environment holds now. */
export function findSecret(files: Record<string, string>, scanner: Scanner): string | null {
  for (const [name, text] of Object.entries(files)) {
    const found = scanner.findCertain(text, name);
    if (found) return found;
  }
  return null;
}
