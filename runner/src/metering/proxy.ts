import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { toAgentBody, worstOfRequest } from '../../../shared/derive/agent/body.ts';
import { MOST_REQUEST_BYTES } from '../../../shared/derive/agent/trajectory.ts';
import { eventsIn, isEventStream } from '../../../shared/derive/response/stream.ts';
import type { Trajectory } from '../../../shared/formats/agent.ts';
import type { Policy } from '../../../shared/formats/run.ts';
import { excerpt, jsonIn } from '../../../shared/text.ts';
import type { Journal } from '../journal/journal.ts';
import type { Endpoint, Stop } from '../journal/records.ts';
import type { Scrub } from '../system/secrets.ts';
import type { Meter, Sent } from './meter.ts';
import type { RunAccount } from './run-account.ts';

export interface ProxyContext {
  run: string;
  attempt: number;
  endpoint: Endpoint;
  policy: Policy;
  journal: Journal;
  meter: Meter;
  account: RunAccount;
  scrub: Scrub;
}

/** Of all the requests that are being read or are waiting their turn. */
const MOST_HELD_BYTES = 256 * 1024 * 1024;
const MOST_LEVELS = 64;
const MOST_KINDS_OF_REFUSAL = 20;
const ROUTES = 'POST /v1/chat/completions and GET /v1/models';
const EVENT_STREAM = { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' };

/** OpenAI's chat API for one attempt of an agent. Every call goes through the campaign's meter. */
export class AgentProxy {
  readonly #server = createServer({ requestTimeout: 0 }, (request, response) => this.#track(request, response));
  readonly #handling = new Set<Promise<void>>();
  readonly #refused = new Map<string, number>();
  readonly #storeBody: ReturnType<Journal['agents']['openBodies']>;
  readonly #stopping = new AbortController();
  #heldBytes = 0;
  #failure: unknown;
  /** The first limit or stop that turned a call away. No call is sent after it. */
  stop: Stop | null = null;

  constructor(private readonly context: ProxyContext) {
    this.#storeBody = context.journal.agents.openBodies(context.run, context.attempt);
  }

  /** Aborts once no further call will be sent. */
  get stopped(): AbortSignal {
    return this.#stopping.signal;
  }

  get refused(): Trajectory['refused'] {
    return [...this.#refused].map(([message, count]) => ({ message, count }));
  }

  accept = (connection: Duplex): void => void this.#server.emit('connection', connection);

  /** Waits for the requests that are being served. A journal that could not be written is thrown here. */
  async drain(): Promise<void> {
    await Promise.all(this.#handling);
    if (this.#failure) throw this.#failure;
  }

  #track(request: IncomingMessage, response: ServerResponse): void {
    const handling = this.#handle(request, response)
      .catch((error) => {
        this.#failure ??= error;
        this.#stopping.abort();
        response.destroy();
      })
      .finally(() => this.#handling.delete(handling));
    this.#handling.add(handling);
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const route = `${request.method} ${request.url?.replace(/\/?(\?.*)?$/s, '')}`;
    const model = { id: this.context.endpoint.model, object: 'model', created: 0, owned_by: 'patchdesk' };
    if (route === 'GET /v1/models') return answer(response, 200, JSON.stringify({ object: 'list', data: [model] }));
    if (route !== 'POST /v1/chat/completions') {
      return this.#refuse(response, 404, `patchdesk serves only ${ROUTES}, and not ${excerpt(route, 80)}.`);
    }
    const chunks: Buffer[] = [];
    let size = 0;
    try {
      const isWhole = await readInto(request, (chunk) => {
        [size, this.#heldBytes] = [size + chunk.length, this.#heldBytes + chunk.length];
        if (size <= MOST_REQUEST_BYTES && this.#heldBytes <= MOST_HELD_BYTES) chunks.push(chunk);
      });
      const bytes = Buffer.concat(chunks.splice(0));
      if (bytes.length < size) this.#refuse(response, 413, 'A request may have 16 MiB, and those that wait 256 MiB.');
      else if (isWhole) await this.#chat(jsonIn(this.context.scrub(bytes.toString())), response);
    } finally {
      this.#heldBytes -= size;
    }
  }

  async #chat(given: unknown, response: ServerResponse): Promise<void> {
    const { run, attempt, endpoint, policy, meter, account } = this.context;
    const bounded = toAgentBody(endpoint, policy, given);
    if ('refusal' in bounded) return this.#refuse(response, 400, bounded.refusal);
    const { body, allowance } = bounded;
    if (isTooDeep(body)) return this.#refuse(response, 400, `The request nests deeper than ${MOST_LEVELS} levels.`);
    const request = JSON.stringify(body);
    const wantsUsage = (given as { stream_options?: { include_usage?: unknown } }).stream_options?.include_usage;
    const stream = new StreamRelay(response, wantsUsage === true);
    const result = await meter.call({
      ...{ run, attempt, body, request, account },
      worst: worstOfRequest(request, allowance, policy),
      isWanted: () => !this.stopped.aborted && response.socket?.destroyed === false,
      store: () => {
        const { places, added } = this.#storeBody(body);
        account.addBytes(added);
        return places;
      },
      onLines: stream.pass,
    });
    if (result && 'reading' in result) {
      this.#stopIfCut(result);
      return stream.finish(result);
    }
    this.stop ??= result ?? meter.stop;
    if (!this.stop) return void response.destroy();
    this.#stopping.abort();
    // Clients retry 408, 409, 429 and 5xx, and some any message with such a number in it.
    this.#refuse(response, 402, `patchdesk allows this run no further call (${this.stop.reason}). Stop now.`);
  }

  /** A conversation only grows, so the server would cut every later prompt too. */
  #stopIfCut({ reading }: Sent): void {
    if (reading.kind !== 'refused' || reading.reason !== 'prompt-cut') return;
    this.stop ??= { reason: reading.reason, message: reading.detail };
    this.#stopping.abort();
  }

  #refuse(response: ServerResponse, status: number, message: string): void {
    if (this.#refused.has(message) || this.#refused.size < MOST_KINDS_OF_REFUSAL || status === 402) {
      this.#refused.set(message, (this.#refused.get(message) ?? 0) + 1);
    }
    answer(response, status, toError(message, 'refused_by_patchdesk'), { 'x-should-retry': 'false' });
  }
}

/** Passes a provider's events on as they come, and holds the last one back until the call is stored. */
class StreamRelay {
  #held = '';

  constructor(
    private readonly response: ServerResponse,
    private readonly wantsUsage: boolean,
  ) {}

  pass = (lines: string): void => {
    if (!this.response.headersSent) this.response.writeHead(200, EVENT_STREAM);
    let passed = '';
    for (const line of lines.split(/(?<=\n)/)) {
      if (this.#held || /^data: ?\[DONE\]/.test(line)) this.#held += line;
      else if (this.wantsUsage || !isUsageAlone(line)) passed += line;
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

function readInto(request: IncomingMessage, onChunk: (chunk: Buffer) => void): Promise<boolean> {
  return new Promise((resolve) => {
    const giveUp = (): void => resolve(false);
    request.on('data', onChunk).on('error', giveUp).on('close', giveUp);
    request.on('end', () => resolve(true));
  });
}

/** `JSON.parse` reads any depth, and `JSON.stringify` runs out of stack, so the depth is bounded first. */
function isTooDeep(value: unknown, levels = MOST_LEVELS): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((member) => isTooDeep(member, levels - 1));
}

function toError(message: string, code: string): string {
  return JSON.stringify({ error: { message, type: 'invalid_request_error', param: null, code } });
}

function answer(response: ServerResponse, status: number, body: string, headers: Record<string, string> = {}): void {
  response.writeHead(status, {
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(body),
    ...headers,
  });
  response.end(body);
}
