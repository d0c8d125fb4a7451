import * as z from 'zod/mini';
import type { Usage } from '../../formats/run.ts';
import { jsonIn } from '../../text.ts';
import { Content, textOf } from './parts.ts';
import type { Asked } from './types.ts';

export const SMALLEST_CONTEXT = 2048;
/** Tokenizers split text at least this finely before they merge anything: words, numbers and runs of signs. */
const PIECE = /[^\r\n\p{L}\p{N}]?\p{L}[\p{L}\p{M}']*|\p{N}+|[^\s\p{L}\p{N}]+/gu;

const Request = z.object({ messages: z.array(z.object({ content: z.catch(z.nullish(Content), null) })) });
const FromOllama = z.object({ system_fingerprint: z.literal('fp_ollama') });

/** A count that the messages of a request reach under the usual tokenizers. */
export function fewestTokens(request: string): number {
  const messages = Request.safeParse(jsonIn(request)).data?.messages ?? [];
  return messages.reduce((sum, { content }) => sum + fewestTokensOf(textOf(content)), 0);
}

export function fewestTokensOf(text: string): number {
  return text.match(PIECE)?.length ?? 0;
}

/**
 * Ollama says nothing when a prompt outgrows its context. It drops whole messages, which leaves fewer tokens than the
 * text has pieces, or it cuts the one message to the size of the context, which is a power of two.
 */
export function wasCut({ provider, request }: Asked, body: unknown, { input }: Usage): boolean {
  if (provider !== 'ollama' && !FromOllama.safeParse(body).success) return false;
  const fewest = fewestTokens(request);
  const fillsContext = [input, input + 1].some((size) => size >= SMALLEST_CONTEXT && Number.isInteger(Math.log2(size)));
  return fewest >= SMALLEST_CONTEXT / 2 && (input < fewest || fillsContext);
}
