import { SIGNATURE } from '../../../shared/evidence/bundle/format.ts';
import { HEADS_FOLDER } from '../../../shared/evidence/index/format.ts';
import { type Problem, toAnswers } from '../../../shared/evidence/problems.ts';
import type { EvidenceReport } from '../../../shared/evidence/reports.ts';
import { addReplays, reportOnBundle, verifyEvidence } from '../../../shared/evidence/verify.ts';
import { Replays } from '../../../shared/evidence/witness/replays.ts';
import { InputError } from '../system/errors.ts';
import { type Progress, startProgress } from '../system/events.ts';
import { loadReceipts } from './receipts.ts';
import { openTarget, verifyTargetBundle } from './target.ts';

export interface VerifyOptions {
  /** When any is given, every signer must be among them. */
  keys?: string[];
  since?: string[];
  /** Keys that must each have replayed every run that has files, and agreed. */
  witnesses?: string[];
  /** Paths or URLs of signed receipts, beside those in the index. */
  receipts?: string[];
}

/** Verifies whatever lies at a path or URL. */
export async function verifyPlace(
  place: string,
  { keys = [], since = [], witnesses, receipts: places = [] }: VerifyOptions = {},
): Promise<EvidenceReport> {
  const receipts = await loadReceipts(places);
  const target = await openTarget(place);
  if (target.kind === 'bundle') {
    if (since.length > 0) throw new InputError(`${place} is one bundle. --since needs an evidence folder or a site.`);
    const bundle = await verifyTargetBundle(target, keys);
    const report = reportOnBundle(bundle);
    // A receipt may stand anywhere after its run's entry, also in another chain.
    await addReplays(report, bundle, new Replays(await target.index?.loadAll(), receipts), { witnesses });
    return requireSigners(report, keys, SIGNATURE);
  }
  let progress: Progress | undefined;
  let shown = 0;
  const report = await verifyEvidence(target.source, {
    pinned: keys,
    since,
    receipts,
    witnesses,
    onProgress(done, total) {
      progress ??= startProgress('Verifying', total);
      progress.advance(done - shown);
      shown = done;
    },
  });
  progress?.finish();
  if (report.heads.length + report.problems.length === 0)
    throw new InputError(`${place}: nothing is published here yet.`);
  return requireSigners(report, keys, HEADS_FOLDER);
}

function requireSigners(report: EvidenceReport, keys: string[], file: string): EvidenceReport {
  const others = keys.length === 0 ? [] : report.signers.filter(({ pinned }) => !pinned);
  const problems = others.map(
    ({ fingerprint }): Problem => ({
      question: 'signed',
      code: 'other-signer',
      file,
      detail: `It is signed by ${fingerprint}, which --key does not name.`,
    }),
  );
  return { ...report, answers: toAnswers(problems, report.answers), problems: [...report.problems, ...problems] };
}
