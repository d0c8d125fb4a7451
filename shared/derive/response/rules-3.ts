import * as z from 'zod/mini';
import type { Usage } from '../../formats/run.ts';
import { jsonIn } from '../../text.ts';
import type { Fields, Protocol } from '../protocols/protocol.ts';
import { completionOf, protocolOf } from '../protocols/registry.ts';
import { TokenCount } from './parts.ts';
import { readCompletion } from './rules-2.ts';
import type { Asked, Delivery, ParsedReply } from './types.ts';

const Written = z.catch(TokenCount, 0);
const Writes = z.object({
  usage: z.object({ prompt_tokens_details: z.object({ cache_write_tokens: Written, cache_write_1h_tokens: Written }) }),
});

/** Rules 2 for every protocol, with what was written to the provider's cache. */
export function readByRules3(delivery: Delivery, asked: Asked): ParsedReply {
  const protocol = protocolOf(asked);
  const completion = completionOf(protocol, delivery.body);
  // Only Ollama's cut prompts are read from the request.
  const isReworded = protocol.name !== 'chat' && asked.provider === 'ollama';
  const request = isReworded ? toChatRequest(protocol, asked.request) : asked.request;
  const reading = readCompletion(delivery, completion, { ...asked, request });
  return { ...reading, usage: reading.usage && withWrites(reading.usage, completion) };
}

function toChatRequest(protocol: Protocol, text: string): string {
  const request = jsonIn(text) as Fields | undefined;
  const messages = [request?.[protocol.conversation]].flat().flatMap(protocol.toMessages);
  return JSON.stringify({ messages: [{ content: protocol.instructionsIn(request) }, ...messages] });
}

function withWrites(usage: Usage, completion: unknown): Usage {
  const details = Writes.safeParse(completion).data?.usage.prompt_tokens_details;
  const written = Math.min(details?.cache_write_tokens ?? 0, usage.input - (usage.cached ?? 0));
  const writtenLong = Math.min(details?.cache_write_1h_tokens ?? 0, written);
  return { ...usage, ...(written > 0 && { written }), ...(writtenLong > 0 && { writtenLong }) };
}
