import * as z from 'zod/mini';
import type { Usage } from '../../formats/run.ts';
import { jsonIn } from '../../text.ts';
import { ADVICE_2, type ProviderFault, SERVED_REFUSALS } from '../advice.ts';
import type { Fields, Protocol } from '../protocols/protocol.ts';
import { completionOf, protocolOf } from '../protocols/registry.ts';
import { complaintIn, TokenCount, toFault } from './parts.ts';
import { readCompletion } from './rules-2.ts';
import type { Asked, Delivery, Meaning, ParsedReply } from './types.ts';

const Written = z.catch(TokenCount, 0);
const Writes = z.object({
  usage: z.object({ prompt_tokens_details: z.object({ cache_write_tokens: Written, cache_write_1h_tokens: Written }) }),
});

/** Both providers give these under the status of a rate limit or of a bad request, and no retry gets past them. */
const OUT_OF_MONEY: [ProviderFault, RegExp][] = [
  ['no-funds', /credit_balance_exhausted/],
  ['budget-exhausted', /_(spend|usage)_limit_(exceeded|reached)|reached your specified (workspace )?API usage limits/],
];

/** Rules 2 for every protocol, with what was written to the provider's cache. */
export function readByRules3(delivery: Delivery, asked: Asked): ParsedReply {
  const protocol = protocolOf(asked);
  const completion = completionOf(protocol, delivery.body);
  // Only Ollama's cut prompts are read from the request.
  const isReworded = protocol.name !== 'chat' && asked.provider === 'ollama';
  const request = isReworded ? toChatRequest(protocol, asked.request) : asked.request;
  const reading = readCompletion(delivery, completion, { ...asked, request });
  const spent =
    reading.kind === 'refused' && !SERVED_REFUSALS.includes(reading.reason)
      ? findOutOfMoney(delivery, completion)
      : undefined;
  return { ...reading, ...spent, usage: reading.usage && withWrites(reading.usage, completion) };
}

function findOutOfMoney({ status }: Delivery, completion: unknown): Meaning | undefined {
  const error = JSON.stringify((completion as Fields | null | undefined)?.error ?? '');
  const reason = OUT_OF_MONEY.find(([, words]) => words.test(error))?.[0];
  return reason && toFault('refused', reason, `HTTP ${status}: ${complaintIn(completion)}`, ADVICE_2[reason]);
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
