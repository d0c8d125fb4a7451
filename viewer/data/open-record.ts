import { verifyBundle } from '../../shared/evidence/bundle/verify.ts';
import { hasFiles, type Listed } from '../../shared/evidence/index/format.ts';
import { isFinding, toAnswers } from '../../shared/evidence/problems.ts';
import type { BundleReport } from '../../shared/evidence/reports.ts';
import type { DigestCache } from '../../shared/evidence/sources/source.ts';
import { unlistedBundle } from '../../shared/evidence/strays.ts';
import type { Change } from '../../shared/formats/change.ts';
import { Digest } from '../../shared/formats/common.ts';
import type { Run, RunSummary } from '../../shared/formats/run.ts';
import { summarizeRun } from '../../shared/judge/summary.ts';
import { applyPins } from './pins.ts';
import { PersistentMap } from './storage.ts';
import type { EvidenceStore } from './store.ts';

export const fileCache = new PersistentMap<Uint8Array>('files');

export interface ReportAndEntry {
  report: BundleReport;
  listed: Listed | undefined;
}

interface VerifiedBundle extends ReportAndEntry {
  bundle: string;
  /** The host did not deliver it, so it was read from this browser's cache. */
  fromCache: boolean;
}

export interface VerifiedRun extends VerifiedBundle {
  kind: 'run';
  run: Run;
  summary: RunSummary;
}

export interface VerifiedChange extends VerifiedBundle {
  kind: 'change';
  change: Change;
}

export type Verified = VerifiedRun | VerifiedChange;

export type OpenedRecord =
  | Verified
  /** The record is consistent, but its signature or its index entry fails verification. */
  | ({ kind: 'untrusted'; record: Verified } & ReportAndEntry)
  | ({ kind: 'refused' } & ReportAndEntry)
  | { kind: 'no-files'; listed: Listed }
  /** `matches` are the records, if any, whose ids all start with the one that was asked for. */
  | { kind: 'unknown'; matches?: Listed[] };

export function isVerified(opened: OpenedRecord | undefined): opened is Verified {
  return opened?.kind === 'run' || opened?.kind === 'change';
}

const isRead = ({ run, change }: BundleReport): boolean => run !== null || change !== null;

const writeOnlyCache: DigestCache = {
  get: async () => undefined,
  put: async (digest, bytes) => void fileCache.put(digest, bytes),
};
const readWriteCache: DigestCache = { ...writeOnlyCache, get: (digest) => fileCache.get(digest) };

/** Adds what the index says against a record, as `verify` does for the address of one. */
function withIndex({ index, indexProblems }: EvidenceStore, report: BundleReport, isListed: boolean): BundleReport {
  const isUnlisted = !isListed && index.isWhole && indexProblems.length === 0;
  const problems = isUnlisted ? [unlistedBundle(report.bundle ?? '')] : indexProblems;
  const { complete } = toAnswers(
    problems.map((problem) => ({ ...problem, question: 'complete' })),
    report.answers,
  );
  return { ...report, answers: { ...report.answers, complete }, problems: [...report.problems, ...problems] };
}

async function classify(
  store: EvidenceStore,
  { report, listed }: ReportAndEntry,
  fromCache = false,
): Promise<OpenedRecord> {
  const { run, change, bundle } = report;
  const isDamaged = report.problems.some((problem) => isFinding(problem) && problem.code !== 'other-signer');
  if (bundle && isDamaged) store.damaged.add(bundle);
  else if (bundle && isRead(report) && !fromCache) store.damaged.delete(bundle);
  const pinned = applyPins(report, report.signer ? [report.signer] : [], store.pinned);
  const checked = {
    report: store.opened.kind === 'index' ? withIndex(store, pinned, listed !== undefined) : pinned,
    listed,
  };
  if (!isRead(report) || !bundle || isDamaged) return { kind: 'refused', ...checked };
  const found = { ...checked, bundle, fromCache };
  // A gate that format 2 stored as a run is both.
  const record: Verified = change
    ? { kind: 'change', ...found, change }
    : { kind: 'run', ...found, run: run as Run, summary: await summarizeRun(run as Run) };
  return checked.report.problems.some(isFinding) ? { kind: 'untrusted', ...checked, record } : record;
}

/** The host is asked first, so that the answers are about what it serves now. Cached files are the fallback. */
async function verify(
  store: EvidenceStore,
  bundle: string,
  listed: Listed | undefined,
  derive: boolean,
): Promise<OpenedRecord> {
  const { source } = store.opened;
  const options = { listed, index: store.index, derive, pinned: store.pinned, whenSealed: () => store.find(bundle) };
  const report = await verifyBundle(source.isRemote ? { ...source, cache: writeOnlyCache } : source, bundle, options);
  if (isRead(report) || !source.isRemote || report.problems.some(isFinding)) return classify(store, { report, listed });
  const kept = await verifyBundle({ ...source, cache: readWriteCache }, bundle, options);
  return classify(store, { report: isRead(kept) ? kept : report, listed }, true);
}

/** Verifies one run or change, given its bundle's id, its own, or the start of either. */
export async function openRecord(store: EvidenceStore, id: string, { derive = true } = {}): Promise<OpenedRecord> {
  await store.refreshed;
  const { opened, index } = store;
  if (opened.kind === 'bundle') {
    const report = await verifyBundle(opened.source, opened.bundle, { folder: '', pinned: store.pinned });
    return classify(store, { report, listed: undefined });
  }
  const result = await openFromIndex(store, id, derive);
  if (isVerified(result) || result.kind === 'no-files') return result;
  // The record may have been published or retracted since the index was read.
  await store.refresh();
  return index === store.index ? result : openFromIndex(store, id, derive);
}

async function openFromIndex(store: EvidenceStore, id: string, derive: boolean): Promise<OpenedRecord> {
  if (store.isSmall) await store.loadEntries();
  const isBundleId = Digest.safeParse(id).success;
  const unlisted =
    isBundleId && !store.index.done && !store.index.getRecord(id)
      ? await verify(store, id, undefined, derive)
      : undefined;
  // A large index stays unread only while its entry could change no answer but "Complete?".
  if (isVerified(unlisted) && !store.index.getRecord(id) && store.index.signers.join() === unlisted.report.signer)
    return unlisted;
  const exact = await store.find(id);
  const matches = exact ? [exact] : startingWith(store, id);
  const listed = matches.length === 1 ? matches[0] : undefined;
  if (listed) return hasFiles(listed) ? verify(store, listed.bundle, listed, derive) : { kind: 'no-files', listed };
  if (matches.length > 1) await store.loadAll();
  if (!isBundleId) return { kind: 'unknown', matches: matches.map((each) => store.asShown(each)) };
  const result = await verify(store, id, undefined, derive);
  const isAbsent = result.kind === 'refused' && result.report.files[0]?.state === 'missing';
  return isAbsent ? { kind: 'unknown' } : result;
}

/** Pages and commands print only the start of an id. */
function startingWith({ index }: EvidenceStore, start: string): Listed[] {
  if (start === '') return [];
  return index.records().filter(({ bundle, summary }) => bundle?.startsWith(start) || summary.id.startsWith(start));
}
