import type * as z from 'zod/mini';
import { utf8 } from '../digest.ts';
import { type Format, withFormat } from '../formats/version.ts';
import { formatJson } from './json.ts';
import { randomHex } from './signature.ts';

const SMALLEST = 4096;
const LARGEST_STEP = 1024 * 1024;

/**
 * The text of a file that can be withheld while its digest and size are published. The nonce keeps its content from
 * being guessed from the digest, and the padding from the size.
 */
export function formatWithholdable(frozen: z.ZodMiniType, content: object): { format: Format; text: string } {
  const record = withFormat(frozen, { nonce: randomHex(32), ...content, padding: '' });
  const size = utf8(formatJson(record)).length;
  const padded = size > LARGEST_STEP ? Math.ceil(size / LARGEST_STEP) * LARGEST_STEP : 2 ** Math.ceil(Math.log2(size));
  const padding = ' '.repeat(Math.max(SMALLEST, padded) - size);
  return { format: record.format, text: formatJson({ ...record, padding }) };
}
