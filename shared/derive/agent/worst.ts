import { utf8 } from '../../digest.ts';
import type { Tokens } from '../price.ts';
import type { Bounded } from '../protocols/protocol.ts';

/** Tools and formats reach the model as text too, so every byte of the request counts as a token. */
export function worstOfRequest(request: string, { allowance, overhead }: Bounded): Tokens {
  const input = utf8(request).length + overhead;
  return { input, output: allowance, ...(request.includes('"ttl":"1h"') && { writtenLong: input }) };
}
