import { verifyBundle } from '../../shared/evidence/bundle/verify.ts';
import { hasFiles, type ListedRun } from '../../shared/evidence/index/format.ts';
import { isFinding } from '../../shared/evidence/problems.ts';
import type { BundleReport } from '../../shared/evidence/reports.ts';
import type { DigestCache } from '../../shared/evidence/sources/source.ts';
import { Digest } from '../../shared/formats/common.ts';
import type { Run, RunSummary } from '../../shared/formats/run.ts';
import { summarizeRun } from '../../shared/judge/summary.ts';
import { applyPins } from './pins.ts';
import { PersistentMap } from './storage.ts';
import type { EvidenceStore } from './store.ts';

export const fileCache = new PersistentMap<Uint8Array>('files');

export interface ReportAndEntry {
  report: BundleReport;
  listed: ListedRun | undefined;
}

export interface VerifiedRun extends ReportAndEntry {
  run: Run;
  summary: RunSummary;
  bundle: string;
  /** The host did not deliver it, so it was read from this browser's cache. */
  fromCache: boolean;
}

export type OpenedRun =
  | ({ kind: 'verified' } & VerifiedRun)
  /** The record is consistent, but its signature or its index entry fails verification. */
  | ({ kind: 'untrusted' } & VerifiedRun)
  | ({ kind: 'refused' } & ReportAndEntry)
  | { kind: 'no-files'; listed: ListedRun }
  | { kind: 'unknown' };

const writeOnlyCache: DigestCache = {
  get: async () => undefined,
  put: async (digest, bytes) => void fileCache.put(digest, bytes),
};
const readWriteCache: DigestCache = { ...writeOnlyCache, get: (digest) => fileCache.get(digest) };

async function classify(
  store: EvidenceStore,
  { report, listed }: ReportAndEntry,
  fromCache = false,
): Promise<OpenedRun> {
  const checked = { report: applyPins(report, report.signer ? [report.signer] : [], store.pinned), listed };
  const { run, bundle, problems } = checked.report;
  const findings = problems.filter(isFinding);
  const isDamaged = findings.some(({ question, code }) => question !== 'complete' && code !== 'other-signer');
  if (!run || !bundle || isDamaged) return { kind: 'refused', ...checked };
  const kind = findings.length > 0 ? 'untrusted' : 'verified';
  return { kind, ...checked, run, bundle, summary: await summarizeRun(run), fromCache };
}

/** The host is asked first, so that the answers are about what it serves now. Cached files are the fallback. */
async function verify(store: EvidenceStore, bundle: string, listed: ListedRun | undefined): Promise<OpenedRun> {
  const { source } = store.opened;
  const options = { listed, pinned: store.pinned, whenSealed: () => store.find(bundle) };
  const report = await verifyBundle(source.isRemote ? { ...source, cache: writeOnlyCache } : source, bundle, options);
  if (report.run || !source.isRemote || report.problems.some(isFinding)) return classify(store, { report, listed });
  const kept = await verifyBundle({ ...source, cache: readWriteCache }, bundle, options);
  return classify(store, { report: kept.run ? kept : report, listed }, true);
}

/** Verifies one run, given its bundle's id or its own, and fetches no other run's files. */
export async function openRun(store: EvidenceStore, id: string): Promise<OpenedRun> {
  const { opened, index } = store;
  if (opened.kind === 'bundle') {
    const report = await verifyBundle(opened.source, opened.bundle, { folder: '', pinned: store.pinned });
    return classify(store, { report, listed: undefined });
  }
  const isBundleId = Digest.safeParse(id).success;
  if (store.isSmall) await store.loadAll();
  const known = store.runs.find(({ bundle }) => bundle === id);
  const listed = known ?? (isBundleId ? undefined : await store.find(id));
  if (listed) return hasFiles(listed) ? verify(store, listed.bundle, listed) : { kind: 'no-files', listed };
  if (!isBundleId) return { kind: 'unknown' };

  const result = await verify(store, id, undefined);
  if (result.kind !== 'refused') return result;
  // Files that are not there may have been retracted, or may never have existed. Only the index can say.
  const entry = await store.find(id);
  if (entry) return hasFiles(entry) ? { ...result, listed: entry } : { kind: 'no-files', listed: entry };
  const isAbsent = result.report.bytes.size === 0 && result.report.problems.every(({ code }) => code === 'missing');
  return isAbsent && index.problems.length === 0 ? { kind: 'unknown' } : result;
}
