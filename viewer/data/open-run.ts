import { verifyBundle } from '../../shared/evidence/bundle/verify.ts';
import { hasFiles, type ListedRun } from '../../shared/evidence/index/format.ts';
import { isFinding, toAnswers } from '../../shared/evidence/problems.ts';
import type { BundleReport } from '../../shared/evidence/reports.ts';
import type { DigestCache } from '../../shared/evidence/sources/source.ts';
import { unlistedBundle } from '../../shared/evidence/strays.ts';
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
  /** `matches` are the runs, if any, whose ids all start with the one that was asked for. */
  | { kind: 'unknown'; matches?: ListedRun[] };

const writeOnlyCache: DigestCache = {
  get: async () => undefined,
  put: async (digest, bytes) => void fileCache.put(digest, bytes),
};
const readWriteCache: DigestCache = { ...writeOnlyCache, get: (digest) => fileCache.get(digest) };

/** Adds what the index says against a run, as `verify` does for the address of one. */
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
): Promise<OpenedRun> {
  const { run, bundle } = report;
  const isDamaged = report.problems.some((problem) => isFinding(problem) && problem.code !== 'other-signer');
  if (bundle && isDamaged) store.damaged.add(bundle);
  else if (bundle && run && !fromCache) store.damaged.delete(bundle);
  const pinned = applyPins(report, report.signer ? [report.signer] : [], store.pinned);
  const checked = {
    report: store.opened.kind === 'index' ? withIndex(store, pinned, listed !== undefined) : pinned,
    listed,
  };
  if (!run || !bundle || isDamaged) return { kind: 'refused', ...checked };
  const kind = checked.report.problems.some(isFinding) ? 'untrusted' : 'verified';
  return { kind, ...checked, run, bundle, summary: await summarizeRun(run), fromCache };
}

/** The host is asked first, so that the answers are about what it serves now. Cached files are the fallback. */
async function verify(
  store: EvidenceStore,
  bundle: string,
  listed: ListedRun | undefined,
  derive: boolean,
): Promise<OpenedRun> {
  const { source } = store.opened;
  const options = { listed, index: store.index, derive, pinned: store.pinned, whenSealed: () => store.find(bundle) };
  const report = await verifyBundle(source.isRemote ? { ...source, cache: writeOnlyCache } : source, bundle, options);
  if (report.run || !source.isRemote || report.problems.some(isFinding)) return classify(store, { report, listed });
  const kept = await verifyBundle({ ...source, cache: readWriteCache }, bundle, options);
  return classify(store, { report: kept.run ? kept : report, listed }, true);
}

/** Verifies one run, given its bundle's id, its own, or the start of either, and fetches no other run's files. */
export async function openRun(store: EvidenceStore, id: string, { derive = true } = {}): Promise<OpenedRun> {
  await store.refreshed;
  const { opened, index } = store;
  if (opened.kind === 'bundle') {
    const report = await verifyBundle(opened.source, opened.bundle, { folder: '', pinned: store.pinned });
    return classify(store, { report, listed: undefined });
  }
  const result = await openFromIndex(store, id, derive);
  if (result.kind === 'verified' || result.kind === 'no-files') return result;
  // The run may have been published or retracted since the index was read.
  await store.refresh();
  return index === store.index ? result : openFromIndex(store, id, derive);
}

async function openFromIndex(store: EvidenceStore, id: string, derive: boolean): Promise<OpenedRun> {
  if (store.isSmall) await store.loadAll();
  const isBundleId = Digest.safeParse(id).success;
  const unlisted =
    isBundleId && !store.index.done && !store.index.get(id) ? await verify(store, id, undefined, derive) : undefined;
  // A large index stays unread only while its entry could change no answer but "Complete?".
  if (unlisted?.kind === 'verified' && !store.index.get(id) && store.index.signers.join() === unlisted.report.signer)
    return unlisted;
  const exact = await store.find(id);
  const matches = exact ? [exact] : startingWith(store, id);
  const listed = matches.length === 1 ? matches[0] : undefined;
  if (listed) return hasFiles(listed) ? verify(store, listed.bundle, listed, derive) : { kind: 'no-files', listed };
  if (!isBundleId) return { kind: 'unknown', matches };
  const result = await verify(store, id, undefined, derive);
  const isAbsent = result.kind === 'refused' && result.report.files[0]?.state === 'missing';
  return isAbsent ? { kind: 'unknown' } : result;
}

/** Pages and commands print only the start of an id. */
function startingWith({ runs }: EvidenceStore, start: string): ListedRun[] {
  return start ? runs.filter(({ bundle, summary }) => bundle?.startsWith(start) || summary.id.startsWith(start)) : [];
}
