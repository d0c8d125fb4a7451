import { verifyBundle } from '../../shared/evidence/bundle/verify.ts';
import { hasFiles, type ListedRun } from '../../shared/evidence/index/format.ts';
import { isFinding } from '../../shared/evidence/problems.ts';
import type { BundleReport } from '../../shared/evidence/reports.ts';
import type { DigestCache } from '../../shared/evidence/sources/source.ts';
import { Digest } from '../../shared/formats/common.ts';
import type { Run, RunSummary } from '../../shared/formats/run.ts';
import { summarizeRun } from '../../shared/judge/summary.ts';
import { holdToPins } from './pins.ts';
import { PersistentMap } from './storage.ts';
import type { EvidenceStore } from './store.ts';

export const keptFiles = new PersistentMap<Uint8Array>('files');

export interface Checked {
  report: BundleReport;
  listed: ListedRun | undefined;
}

export interface VerifiedRun extends Checked {
  run: Run;
  summary: RunSummary;
  bundle: string;
  /** The host did not deliver it, so it was read from the files that this browser kept. */
  fromCache: boolean;
}

export type OpenedRun =
  | ({ kind: 'verified' } & VerifiedRun)
  /** The record holds together, but its signature or its place in the index does not. */
  | ({ kind: 'untrusted' } & VerifiedRun)
  | ({ kind: 'refused' } & Checked)
  | { kind: 'no-files'; listed: ListedRun }
  | { kind: 'unknown' };

const keepOnly: DigestCache = {
  get: async () => undefined,
  put: async (digest, bytes) => void keptFiles.put(digest, bytes),
};
const keepAndUse: DigestCache = { ...keepOnly, get: (digest) => keptFiles.get(digest) };

async function classify(desk: EvidenceStore, { report, listed }: Checked, fromCache = false): Promise<OpenedRun> {
  const checked = { report: holdToPins(report, report.signer ? [report.signer] : [], desk.pinned), listed };
  const { run, bundle, problems } = checked.report;
  const findings = problems.filter(isFinding);
  const isDamaged = findings.some(({ question, code }) => question !== 'complete' && code !== 'other-signer');
  if (!run || !bundle || isDamaged) return { kind: 'refused', ...checked };
  const kind = findings.length > 0 ? 'untrusted' : 'verified';
  return { kind, ...checked, run, bundle, summary: await summarizeRun(run), fromCache };
}

/** The host is asked first, so that the answers are about what it serves now. Kept files stand in when it fails. */
async function verify(desk: EvidenceStore, bundle: string, listed: ListedRun | undefined): Promise<OpenedRun> {
  const { source } = desk.opened;
  const options = { listed, pinned: desk.pinned, whenSealed: () => desk.find(bundle) };
  const report = await verifyBundle(source.isRemote ? { ...source, cache: keepOnly } : source, bundle, options);
  if (report.run || !source.isRemote || report.problems.some(isFinding)) return classify(desk, { report, listed });
  const kept = await verifyBundle({ ...source, cache: keepAndUse }, bundle, options);
  return classify(desk, { report: kept.run ? kept : report, listed }, true);
}

/** Verifies one run, given its bundle's id or its own, and fetches no other run's files. */
export async function openRun(desk: EvidenceStore, id: string): Promise<OpenedRun> {
  const { opened, index } = desk;
  if (opened.kind === 'bundle') {
    const report = await verifyBundle(opened.source, opened.bundle, { folder: '', pinned: desk.pinned });
    return classify(desk, { report, listed: undefined });
  }
  const isBundleId = Digest.safeParse(id).success;
  if (desk.isSmall) await desk.loadAll();
  const known = desk.runs.find(({ bundle }) => bundle === id);
  const listed = known ?? (isBundleId ? undefined : await desk.find(id));
  if (listed) return hasFiles(listed) ? verify(desk, listed.bundle, listed) : { kind: 'no-files', listed };
  if (!isBundleId) return { kind: 'unknown' };

  const result = await verify(desk, id, undefined);
  if (result.kind !== 'refused') return result;
  // Files that are not there may have been retracted, or may never have existed. Only the index can say.
  const entry = await desk.find(id);
  if (entry) return hasFiles(entry) ? { ...result, listed: entry } : { kind: 'no-files', listed: entry };
  const isAbsent = result.report.bytes.size === 0 && result.report.problems.every(({ code }) => code === 'missing');
  return isAbsent && index.problems.length === 0 ? { kind: 'unknown' } : result;
}
