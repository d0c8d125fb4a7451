import { zipSync } from 'fflate';
import { utf8 } from '../../digest.ts';
import { LIMITS } from '../limits.ts';
import { EvidenceError } from '../problems.ts';
import type { BundleReport } from '../reports.ts';
import { DISCLOSED, DISCLOSED_TEXT, HIDDEN, SIGNATURE } from './format.ts';

/** A fixed local time, so that one bundle always makes the same zip. */
const STAMP = new Date(2000, 0, 1, 12);

export function zipFiles(files: Iterable<[string, Uint8Array]>): Uint8Array<ArrayBuffer> {
  const entries = [...files];
  if (entries.length > LIMITS.zipEntries) {
    const detail = `It would hold ${entries.length} files, and readers take ${LIMITS.zipEntries} at most. Use a folder.`;
    throw new EvidenceError('too-large', 'the zip', detail);
  }
  return zipSync(Object.fromEntries(entries), { mtime: STAMP }) as Uint8Array<ArrayBuffer>;
}

/** The verified files of a bundle, in a folder named by its id. The zip verifies on its own. */
export async function toZip({
  bundle,
  bytes,
}: Pick<BundleReport, 'bundle' | 'bytes'>): Promise<Uint8Array<ArrayBuffer>> {
  const files = new Map(bytes);
  const hasSeal = new TextDecoder().decode(files.get(SIGNATURE)).includes('"seal"');
  if (hasSeal && files.has(HIDDEN)) files.set(DISCLOSED, utf8(DISCLOSED_TEXT));
  return zipFiles([...files].map(([name, content]) => [`${bundle}/${name}`, content]));
}
