import type { IncomingHttpHeaders } from 'node:http';
import type { ProtocolName } from '../../../shared/derive/protocols/protocol.ts';

/** Tells OpenAI that tools and instructions stand among the input's items, as Codex sends them to its newer models. */
const CODEX_LAYOUT = 'x-openai-internal-codex-responses-lite';
const ANTHROPIC_VERSION = '2023-06-01';
/** It raises the price of a long prompt. Other features that cost more also need a field, which is not passed. */
const LONG_CONTEXT = /^context-1m/;

/** The agent's headers that say how its body is to be read. No other is sent on, since they name devices and sessions. */
export function passHeaders(
  protocol: ProtocolName,
  incoming: IncomingHttpHeaders,
): { headers: Record<string, string>; removed: string[] } {
  if (protocol !== 'messages')
    return { headers: incoming[CODEX_LAYOUT] ? { [CODEX_LAYOUT]: 'true' } : {}, removed: [] };
  const betas = String(incoming['anthropic-beta'] ?? '').match(/[\w.-]+/g) ?? [];
  const kept = betas.filter((beta) => !LONG_CONTEXT.test(beta));
  return {
    headers: { 'anthropic-version': ANTHROPIC_VERSION, ...(kept.length > 0 && { 'anthropic-beta': kept.join(',') }) },
    removed: kept.length < betas.length ? ['The beta context-1m'] : [],
  };
}
