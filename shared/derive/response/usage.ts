import * as z from 'zod/mini';
import type { Usage } from '../../formats/run.ts';
import { formatUsd, parseUsd } from '../../money.ts';
import { plainUsageIn, TokenCount } from './parts.ts';

const lenient = <T extends z.ZodMiniType>(schema: T) => z.catch(z.optional(schema), undefined);
const Extras = z.object({
  usage: z.object({
    total_tokens: lenient(TokenCount),
    prompt_tokens_details: lenient(z.object({ cached_tokens: TokenCount })),
    /** DeepSeek's name for cached tokens. */
    prompt_cache_hit_tokens: lenient(TokenCount),
    /** The dollars that OpenRouter charged. */
    cost: lenient(z.number().check(z.positive(), z.maximum(1e6))),
  }),
});

/** All that the provider counted. Gemini and xAI leave thinking out of `completion_tokens`, and bill it as output. */
export function usageIn(body: unknown): Usage | null {
  const plain = plainUsageIn(body);
  if (!plain) return null;
  const { total_tokens: total, cost, ...cache } = Extras.parse(body).usage;
  const thought = plain.reasoning ?? 0;
  // Thinking cannot be part of a count that is smaller than it.
  const output = Math.max(plain.output + (thought > plain.output ? thought : 0), (total ?? 0) - plain.input);
  const cached = Math.min(
    plain.input,
    cache.prompt_tokens_details?.cached_tokens ?? cache.prompt_cache_hit_tokens ?? 0,
  );
  return {
    input: plain.input,
    output,
    reasoning: plain.reasoning ?? (output > plain.output ? output - plain.output : null),
    ...(cached > 0 && { cached }),
    ...(cost !== undefined && { usd: formatUsd(parseUsd(cost.toFixed(12)) ?? 0n) }),
  };
}
