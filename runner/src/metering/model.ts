import type { Delivery } from '../../../shared/derive/delivery.ts';
import type { Message } from '../../../shared/derive/prompt-1/prompt.ts';

export interface Model {
  /** The request body for a conversation, as it is recorded. */
  toRequest(messages: Message[]): string;
  /** Sends one request, once. A failure is a `Delivery` too, so this never throws. */
  send(messages: Message[], signal: AbortSignal): Promise<Delivery>;
}
