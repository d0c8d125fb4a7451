import { utf8 } from '../digest.ts';
import { randomHex } from './signature.ts';

const SMALLEST = 4096;
const LARGEST_STEP = 1024 * 1024;

/**
 * The text of a file that can be withheld while its digest and size are published. The nonce keeps its content from
 * being guessed from the digest, and the padding from the size.
 */
export function formatWithholdable(content: object): string {
  const text = JSON.stringify({ format: 1, nonce: randomHex(32), ...content, padding: '' }, null, 2);
  const size = utf8(text).length + 1;
  const padded = size > LARGEST_STEP ? Math.ceil(size / LARGEST_STEP) * LARGEST_STEP : 2 ** Math.ceil(Math.log2(size));
  const end = text.lastIndexOf('"');
  return `${text.slice(0, end)}${' '.repeat(Math.max(SMALLEST, padded) - size)}${text.slice(end)}\n`;
}
