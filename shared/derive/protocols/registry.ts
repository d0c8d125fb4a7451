import { jsonIn } from '../../text.ts';
import { bodyOf } from '../response/rules-2.ts';
import { isEventStream } from '../response/stream.ts';
import { chat } from './chat.ts';
import { messages } from './messages.ts';
import type { Protocol } from './protocol.ts';
import { responses } from './responses.ts';

export const PROTOCOLS: readonly Protocol[] = [chat, responses, messages];

/** A call that names no protocol is one of chat completions. `undefined` for one that this version does not know. */
export function findProtocol(name?: string | null): Protocol | undefined {
  return PROTOCOLS.find((each) => each.name === (name ?? chat.name));
}

/** A call of an unknown protocol is shown as far as it reads like a chat completion. */
export function protocolOf(call?: { protocol?: string | null }): Protocol {
  return findProtocol(call?.protocol) ?? chat;
}

/** A response's body, streamed or not, as one chat completion. */
export function completionOf(protocol: Protocol, body: string | null): unknown {
  if (protocol === chat) return bodyOf(body);
  return protocol.toCompletion(isEventStream(body) ? protocol.join(body) : jsonIn(body));
}
