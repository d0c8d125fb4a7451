import type { ChatCompletionCreateParamsNonStreaming } from 'openai/resources/chat/completions';
import type { Delivery } from '../../../shared/derive/delivery.ts';
import type { Message } from '../../../shared/derive/prompt-1/prompt.ts';
import type { Policy } from '../../../shared/formats/run.ts';
import type { Endpoint } from '../journal/records.ts';
import { profileOf } from './profiles.ts';
import { deliver, type Wire } from './wire.ts';

export const DEFAULT_OUTPUT_TOKENS = 4096;
export const DEFAULT_TIMEOUT_SECONDS = 600;

export function allowanceOf(policy: Policy): number {
  return policy.maxOutputTokens ?? DEFAULT_OUTPUT_TOKENS;
}

function toChatBody(endpoint: Endpoint, policy: Policy, messages: Message[]): ChatCompletionCreateParamsNonStreaming {
  return {
    model: endpoint.model,
    messages,
    [profileOf(endpoint.provider).allowanceField]: allowanceOf(policy),
    ...(policy.temperature === null ? {} : { temperature: policy.temperature }),
    ...thinkingFields(endpoint, policy),
  };
}

function thinkingFields(endpoint: Endpoint, { thinking }: Policy): object {
  if (thinking === null) return {};
  return profileOf(endpoint.provider).thinking === 'effort'
    ? { reasoning_effort: thinking === 'on' ? 'medium' : 'none' }
    : { chat_template_kwargs: { enable_thinking: thinking === 'on' } };
}

/** A model behind OpenAI's chat API. `modelId` differs from the recorded name only where it is a local path. */
export function toChatModel(endpoint: Endpoint, policy: Policy, wire: Wire, modelId: string): Model {
  const seconds = policy.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  return {
    toRequest: (messages) => wire.scrub(JSON.stringify(toChatBody(endpoint, policy, messages))),
    send: (messages, signal) =>
      deliver(wire, { seconds, signal }, (client) =>
        client.chat.completions.create({ ...toChatBody(endpoint, policy, messages), model: modelId }),
      ),
  };
}

export interface Model {
  /** The request body for a conversation, as it is recorded. */
  toRequest(messages: Message[]): string;
  /** Sends one request, once. A failure is a `Delivery` too, so this never throws. */
  send(messages: Message[], signal: AbortSignal): Promise<Delivery>;
}
