import type { ServerResponse } from 'node:http';
import type { Protocol } from '../../../shared/derive/protocols/protocol.ts';
import { eventsIn, isEventStream } from '../../../shared/derive/response/stream.ts';
import type { Sent } from './meter.ts';

const EVENT_STREAM = { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' };

/** Gives an agent the provider's response. A stream's events pass as they come, but the last waits until the call is stored. */
export class Answer {
  readonly #hidesUsage: boolean;
  #held = '';

  constructor(
    private readonly response: ServerResponse,
    private readonly protocol: Protocol,
    asked: unknown,
  ) {
    const { stream_options: options } = asked as { stream_options?: { include_usage?: unknown } };
    this.#hidesUsage = protocol.name === 'chat' && options?.include_usage !== true;
  }

  pass = (lines: string): void => {
    if (!this.response.headersSent) this.response.writeHead(200, EVENT_STREAM);
    let passed = '';
    for (const line of lines.split(/(?<=\n)/)) {
      if (this.#held || this.protocol.isLastLine(line)) this.#held += line;
      else if (!this.#hidesUsage || !isUsageAlone(line)) passed += line;
    }
    this.response.write(passed);
  };

  finish({ delivery, reading }: Sent): void {
    const { status, body, fault, retryAfter } = delivery;
    const { response } = this;
    if (response.headersSent) {
      // The agent must not take half a reply for a whole one.
      if (fault || (reading.kind === 'uncertain' && reading.reason === 'cut-reply')) response.destroy();
      else response.end(this.#held);
    } else if (fault || status === null || (status >= 300 && status < 400)) {
      answer(response, 502, toError('detail' in reading ? reading.detail : '', 'provider_failed'));
    } else {
      const headers = { ...(retryAfter && { 'retry-after': retryAfter }), ...(isEventStream(body) && EVENT_STREAM) };
      answer(response, status, body ?? '', headers);
    }
  }
}

/** The runner always asks for usage. A client that did not may fail on an event without a choice. */
function isUsageAlone(line: string): boolean {
  if (!line.includes('"usage"')) return false;
  const [event] = eventsIn(line) as { choices?: unknown[]; error?: unknown }[];
  return event !== undefined && !event.choices?.length && !event.error;
}

/** Both OpenAI's clients and Anthropic's read this shape. */
function toError(message: string, code: string): string {
  return JSON.stringify({ type: 'error', error: { message, type: 'invalid_request_error', param: null, code } });
}

export function answerRefusal(response: ServerResponse, status: number, message: string): void {
  answer(response, status, toError(message, 'refused_by_patchdesk'), { 'x-should-retry': 'false' });
}

export function answer(
  response: ServerResponse,
  status: number,
  body: string,
  headers: Record<string, string> = {},
): void {
  response.writeHead(status, {
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(body),
    ...headers,
  });
  response.end(body);
}
