import { fromBase64 } from '@exodus/bytes/base64.js';
import { EvidenceError } from '../problems.ts';

/** The end of a tag, and a zip's first bytes in base64. */
const ZIP_START = '>UEsDB';

/** The zip that a single-file site carries. Any other file is returned as it is. */
export function unwrapSingleFile(bytes: Uint8Array, name: string): Uint8Array {
  if (!/\.html?$/i.test(name)) return bytes;
  const page = new TextDecoder().decode(bytes);
  const start = page.indexOf(ZIP_START) + 1;
  if (start === 0)
    throw new EvidenceError('malformed', name, 'This page holds no evidence. For a site, give its whole folder.');
  try {
    return fromBase64(page.slice(start, page.indexOf('<', start)));
  } catch {
    throw new EvidenceError('malformed', name, 'The evidence in this page is cut short or damaged.');
  }
}
