import type { Delivery } from '../../../shared/derive/delivery.ts';
import type { Policy } from '../../../shared/formats/run.ts';
import { deliver, type Wire } from './wire.ts';

export const DEFAULT_TIMEOUT_SECONDS = 600;

/** A model behind OpenAI's chat API. `modelId` differs from the recorded name only where it is a local path. */
export function toChatModel(policy: Policy, wire: Wire, modelId: string): Model {
  const seconds = policy.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  return {
    toRequest: (body) => wire.scrub(JSON.stringify(body)),
    send: (body, signal, onLines) =>
      deliver(wire, { seconds, signal, onLines }, (client) =>
        client.post('/chat/completions', { body: { ...body, model: modelId } }),
      ),
  };
}

export interface Model {
  /** A request's body as it is recorded. */
  toRequest(body: object): string;
  /** Sends one request, once. A failure is a `Delivery` too, so this never throws. */
  send(body: object, signal: AbortSignal, onLines?: (lines: string) => void): Promise<Delivery>;
}
