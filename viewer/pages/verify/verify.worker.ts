import { verifyBundle } from '../../../shared/evidence/bundle/verify.ts';
import type { EvidenceReport, FileReport } from '../../../shared/evidence/reports.ts';
import type { Source } from '../../../shared/evidence/sources/source.ts';
import { reportOnBundle, verifyEvidence } from '../../../shared/evidence/verify.ts';
import { type EvidenceLocation, openLocation } from '../../data/location.ts';

export interface Result {
  report: EvidenceReport;
  /** Each file of a bundle that was verified on its own. */
  files: FileReport[];
}

export type Message =
  | { kind: 'progress'; done: number; total: number }
  | { kind: 'done'; result: Result }
  | { kind: 'failed'; message: string };

const send = (message: Message): void => postMessage(message);

/** The answers are about what the host serves now, so no cache may stand in for it. */
function uncached(source: Source): Source {
  return { ...source, read: (path, options) => source.read(path, { ...options, fresh: true }) };
}

async function verify(location: EvidenceLocation): Promise<Result> {
  const opened = await openLocation(location);
  if (opened.kind === 'bundle') {
    const bundle = await verifyBundle(opened.source, opened.bundle, { folder: '' });
    return { report: reportOnBundle(bundle), files: bundle.files };
  }
  const onProgress = (done: number, total: number): void => send({ kind: 'progress', done, total });
  return { report: await verifyEvidence(uncached(opened.source), { onProgress }), files: [] };
}

addEventListener('message', ({ data }: MessageEvent<EvidenceLocation>) => {
  verify(data).then(
    (result) => send({ kind: 'done', result }),
    (error: Error) => send({ kind: 'failed', message: error.message }),
  );
});
