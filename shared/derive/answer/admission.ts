// The rules that admit a proposal. Every reader uses them, so what they give may not change.
import { utf8 } from '../../digest.ts';
import type { Files } from '../../formats/common.ts';
import type { Terms } from '../../formats/task.ts';
import { excerpt } from '../../text.ts';
import { Rejection } from '../rejection.ts';

const GROWTH_LIMIT_BYTES = 128 * 1024;

/** Drops files that are only quoted, and refuses any other that is not editable or has grown too large. */
export function admitFiles(terms: Terms, files: Files): Files {
  const admitted: Files = {};
  for (const [path, text] of Object.entries(files)) {
    const start = Object.hasOwn(terms.files, path) ? terms.files[path] : undefined;
    if (!terms.editable.includes(path)) {
      if (start?.trim() === text.trim()) continue;
      throw new Rejection(
        'not-editable',
        `${excerpt(path, 200)} is not editable. Editable: ${terms.editable.join(', ')}.`,
      );
    }
    if (utf8(text).length > utf8(start ?? '').length + GROWTH_LIMIT_BYTES) {
      throw new Rejection('too-large', `${path} grows by more than ${GROWTH_LIMIT_BYTES / 1024} KiB.`);
    }
    admitted[path] = text;
  }
  return admitted;
}
