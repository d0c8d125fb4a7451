import type { Delivery } from '../../../shared/derive/delivery.ts';
import type { ProtocolName } from '../../../shared/derive/protocols/protocol.ts';
import { protocolOf } from '../../../shared/derive/protocols/registry.ts';
import type { Policy } from '../../../shared/formats/run.ts';
import { deliver, type Wire } from './wire.ts';

export const DEFAULT_TIMEOUT_SECONDS = 600;

/** One request, as it goes to the provider. */
export interface Sending {
  body: object;
  /** By default, chat completions. */
  protocol?: ProtocolName;
  headers?: Record<string, string>;
  /** Takes the whole lines of a stream as they come. */
  onLines?(lines: string): void;
}

export interface Model {
  /** A request's body as it is recorded. */
  toRequest(body: object): string;
  /** Sends one request, once. A failure is a `Delivery` too, so this never throws. */
  send(sending: Sending, signal: AbortSignal): Promise<Delivery>;
}

/** A provider's model. `modelId` differs from the recorded name only where it is a local path. */
export function toModel(policy: Policy, wire: Wire, modelId: string): Model {
  const seconds = policy.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  return {
    toRequest: (body) => wire.scrub(JSON.stringify(body)),
    send({ body, protocol, headers, onLines }, signal) {
      // Anthropic reads the key here. Other servers of its API read the bearer token, so both are sent.
      const key = protocol === 'messages' && wire.key !== null && { 'x-api-key': wire.key };
      return deliver({ ...wire, headers: { ...headers, ...key } }, { seconds, signal, onLines }, (client) =>
        client.post(protocolOf({ protocol }).route, { body: { ...body, model: modelId } }),
      );
    },
  };
}
