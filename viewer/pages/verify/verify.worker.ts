import { utf8 } from '../../../shared/digest.ts';
import { verifyBundle } from '../../../shared/evidence/bundle/verify.ts';
import { HEADS_LIST } from '../../../shared/evidence/index/format.ts';
import { formatHeadsList, type HeadNames } from '../../../shared/evidence/index/heads.ts';
import { isFinding } from '../../../shared/evidence/problems.ts';
import type { EvidenceReport, FileReport } from '../../../shared/evidence/reports.ts';
import type { Source } from '../../../shared/evidence/sources/source.ts';
import { addReplays, reportOnBundle, verifyEvidence } from '../../../shared/evidence/verify.ts';
import type { SignedReceipt } from '../../../shared/evidence/witness/receipt.ts';
import { Replays } from '../../../shared/evidence/witness/replays.ts';
import { type EvidenceLocation, openLocation } from '../../data/location.ts';

export interface Job {
  location: EvidenceLocation;
  /** The heads to verify, in place of those that the host lists by then. */
  heads?: HeadNames;
  receipts: SignedReceipt[];
}

export interface Result {
  report: EvidenceReport;
  /** Each file of a bundle that was verified on its own. */
  files: FileReport[];
  /** What such a bundle holds, if it could be read. */
  kind?: 'run' | 'change';
  /** The bundles that failed verification. */
  damaged: string[];
}

export type Message =
  | { kind: 'progress'; done: number; total: number }
  | { kind: 'done'; result: Result }
  | { kind: 'failed'; message: string };

const send = (message: Message): void => postMessage(message);

function withHeads(source: Source, { newest, older }: HeadNames): Source {
  const bytes = utf8(formatHeadsList([...newest, ...older]));
  return {
    ...source,
    read: async (path, options) => (path === HEADS_LIST ? { kind: 'found', bytes } : source.read(path, options)),
  };
}

async function verify({ location, heads, receipts }: Job): Promise<Result> {
  const opened = await openLocation(location);
  if (opened.kind === 'bundle') {
    const bundle = await verifyBundle(opened.source, opened.bundle, { folder: '' });
    const kind = bundle.change ? 'change' : bundle.run ? 'run' : undefined;
    const report = reportOnBundle(bundle);
    await addReplays(report, bundle, new Replays(undefined, receipts), {});
    return { report, files: bundle.files, kind, damaged: [] };
  }
  const damaged: string[] = [];
  const report = await verifyEvidence(heads ? withHeads(opened.source, heads) : opened.source, {
    receipts,
    onProgress: (done, total) => send({ kind: 'progress', done, total }),
    onBundle({ bundle, problems }) {
      if (bundle && problems.some(isFinding)) damaged.push(bundle);
    },
  });
  return { report, files: [], damaged };
}

addEventListener('message', ({ data }: MessageEvent<Job>) => {
  verify(data).then(
    (result) => send({ kind: 'done', result }),
    (error: Error) => send({ kind: 'failed', message: error.message }),
  );
});
