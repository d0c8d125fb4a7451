import type { Policy } from '../formats/run.ts';

/** How a provider spells a request's settings. */
interface Dialect {
  allowanceField: 'max_tokens' | 'max_completion_tokens';
  /** The fields that tell the server to think or not. */
  thinkingFields(policy: Policy): object;
}

function effortField({ reasoningEffort }: Policy): object {
  return reasoningEffort ? { reasoning_effort: reasoningEffort } : {};
}

function templateVariables({ thinking }: Policy): object {
  return thinking === null ? {} : { enable_thinking: thinking === 'on' };
}

function byTemplate(policy: Policy): object {
  return { ...(policy.thinking && { chat_template_kwargs: templateVariables(policy) }), ...effortField(policy) };
}

/** llama.cpp reads an effort only as a variable of the chat template. */
function byTemplateAlone(policy: Policy): object {
  const variables = { ...templateVariables(policy), ...effortField(policy) };
  return Object.keys(variables).length > 0 ? { chat_template_kwargs: variables } : {};
}

function byEffort(policy: Policy): object {
  const level = policy.thinking && { reasoning_effort: policy.thinking === 'on' ? 'medium' : 'none' };
  return { ...level, ...effortField(policy) };
}

function byType(policy: Policy): object {
  const type = policy.thinking && { thinking: { type: policy.thinking === 'on' ? 'enabled' : 'disabled' } };
  return { ...type, ...effortField(policy) };
}

/** Anthropic wants to know how much of the allowance thinking may take. */
function byBudget(policy: Policy): object {
  if (policy.thinking !== 'on') return byType(policy);
  return { thinking: { type: 'enabled', budget_tokens: Math.floor((policy.maxOutputTokens ?? 0) / 2) } };
}

function byReasoning({ thinking, reasoningEffort: effort, temperature }: Policy): object {
  return {
    ...(effort ? { reasoning: { effort } } : thinking && { reasoning: { enabled: thinking === 'on' } }),
    // Otherwise OpenRouter may route to a provider that drops these settings.
    ...((effort || thinking || temperature !== null) && { provider: { require_parameters: true } }),
  };
}

const ANY_SERVER: Dialect = { allowanceField: 'max_tokens', thinkingFields: byTemplate };
const OPENAI: Dialect = { allowanceField: 'max_completion_tokens', thinkingFields: byEffort };

/** Verification builds each recorded request again, so a dialect never changes what it gives for a released policy. */
const DIALECTS = {
  nebius: ANY_SERVER,
  cscs: ANY_SERVER,
  openai: OPENAI,
  azure: OPENAI,
  openrouter: { ...ANY_SERVER, thinkingFields: byReasoning },
  anthropic: { ...ANY_SERVER, thinkingFields: byBudget },
  gemini: { ...ANY_SERVER, thinkingFields: byEffort },
  deepseek: { ...ANY_SERVER, thinkingFields: byType },
  vllm: ANY_SERVER,
  'llama.cpp': { ...ANY_SERVER, thinkingFields: byTemplateAlone },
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
