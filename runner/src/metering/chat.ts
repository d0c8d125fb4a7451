import type { Delivery } from '../../../shared/derive/delivery.ts';
import type { Message } from '../../../shared/derive/prompt-1/prompt.ts';
import { toChatBody } from '../../../shared/derive/request.ts';
import type { Policy } from '../../../shared/formats/run.ts';
import type { Endpoint } from '../journal/records.ts';
import { deliver, type Wire } from './wire.ts';

export const DEFAULT_TIMEOUT_SECONDS = 600;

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
