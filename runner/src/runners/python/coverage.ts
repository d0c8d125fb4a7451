import * as z from 'zod/mini';
import { jsonIn } from '../../../../shared/text.ts';
import type { Attachment, CoverageAttachment, CoverageJob, CoveredLines } from '../runner.ts';

const Line = z.union([
  z.object({ path: z.string(), lines: z.array(z.int()), id: z.nullable(z.string()) }),
  z.object({ isBlind: z.literal(true) }),
]);

/** Adds the interpreter's own line events to the reporters in `folder`. A project needs no coverage package. */
export function withCoverage(attachment: Attachment, job: CoverageJob, folder: string): CoverageAttachment {
  const sources = job.sources.filter((path) => path.endsWith('.py'));
  const out = `${job.place.scratch}/executed.jsonl`;
  const settings = JSON.stringify({ root: job.place.root, sources, out });
  return {
    ...attachment,
    files: { ...attachment.files, [`${folder}/_patchdesk_reporters/executed.json`]: settings },
    collect: [...(attachment.collect ?? []), out],
    readCoverage({ files }) {
      const text = Buffer.from(files.get(out) ?? []).toString();
      const lines = text.split('\n').flatMap((line) => Line.safeParse(jsonIn(line)).data ?? []);
      const covered = lines.flatMap((line): CoveredLines[] =>
        'path' in line ? [{ ...line, id: line.id ?? undefined }] : [],
      );
      return { measured: files.has(out) && covered.length === lines.length ? sources : [], covered };
    },
  };
}
