import type { Policy } from '../formats/run.ts';

/** How a provider spells a request's settings. */
interface Dialect {
  allowanceField: 'max_tokens' | 'max_completion_tokens';
  /** The fields that tell the server to think or not. */
  thinkingFields(policy: Policy): object;
}

function byTemplate({ thinking }: Policy): object {
  return thinking === null ? {} : { chat_template_kwargs: { enable_thinking: thinking === 'on' } };
}

function byEffort({ thinking }: Policy): object {
  return thinking === null ? {} : { reasoning_effort: thinking === 'on' ? 'medium' : 'none' };
}

const ANY_SERVER: Dialect = { allowanceField: 'max_tokens', thinkingFields: byTemplate };

/** Verification builds each recorded request again, so a dialect never changes what it gives for a released policy. */
const DIALECTS = {
  nebius: ANY_SERVER,
  cscs: ANY_SERVER,
  openai: { allowanceField: 'max_completion_tokens', thinkingFields: byEffort },
  vllm: ANY_SERVER,
  'llama.cpp': ANY_SERVER,
  ollama: { ...ANY_SERVER, thinkingFields: byEffort },
} satisfies Record<string, Dialect>;

export type ProviderName = keyof typeof DIALECTS;

/** What a run records as its provider when it named none. */
export const ANY_PROVIDER = 'openai-compatible';
/** Follows a provider's name in a run that called another host than that provider's own. */
export const ELSEWHERE = ' (at another address)';

/** Takes a provider's name, or the label that a run records. `undefined` for one that this version does not know. */
export function dialectOf(provider: string | null): Dialect | undefined {
  if (provider === null || provider === ANY_PROVIDER) return ANY_SERVER;
  const name = provider.replace(ELSEWHERE, '');
  return Object.hasOwn(DIALECTS, name) ? DIALECTS[name as ProviderName] : undefined;
}
