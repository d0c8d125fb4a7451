import { utf8 } from '../../digest.ts';
import type { Files } from '../../formats/common.ts';
import type { Terms } from '../../formats/task.ts';
import { excerpt } from '../../text.ts';
import { Rejection } from '../rejection.ts';
import { definitionOf, type Outline } from './outline.ts';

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

export function assertSyntax(path: string, { error }: Outline): void {
  if (error) throw new Rejection('bad-syntax', `${path}${error.line ? `, line ${error.line}` : ''}: ${error.message}`);
}

export function assertSignature(name: string, start: Outline, changed: Outline): void {
  const [before, after] = [start, changed].map((outline) => definitionOf(outline, name));
  if (!after) throw new Rejection('signature-changed', `The function ${name} is no longer defined.`);
  if (before?.signature && before.signature !== after.signature) {
    throw new Rejection(
      'signature-changed',
      `The signature ${before.signature} must stay, but it is ${after.signature ?? 'no longer a def'}.`,
    );
  }
}
