import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { MOST_REQUEST_BYTES, splitRequest } from '../../../shared/derive/agent/trajectory.ts';
import { worstOfRequest } from '../../../shared/derive/agent/worst.ts';
import type { Protocol } from '../../../shared/derive/protocols/protocol.ts';
import { PROTOCOLS } from '../../../shared/derive/protocols/registry.ts';
import type { Trajectory } from '../../../shared/formats/agent.ts';
import type { Policy } from '../../../shared/formats/run.ts';
import { excerpt, jsonIn } from '../../../shared/text.ts';
import type { Journal } from '../journal/journal.ts';
import type { Endpoint, Stop } from '../journal/records.ts';
import type { Scrub } from '../system/secrets.ts';
import { Answer, answer, answerRefusal } from './answer.ts';
import { passHeaders } from './headers.ts';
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
const MOST_KINDS = 20;
const ROUTES = `POST ${PROTOCOLS.map(({ route }) => `/v1${route}`).join(', ')} and GET /v1/models`;

/** The providers' APIs for one attempt of an agent. Every call goes through the campaign's meter. */
export class AgentProxy {
  readonly #server = createServer({ requestTimeout: 0 }, (request, response) => this.#track(request, response));
  readonly #handling = new Set<Promise<void>>();
  readonly #refused = new Map<string, number>();
  readonly #removed = new Map<string, number>();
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
    return listed(this.#refused);
  }

  get removed(): Trajectory['removed'] {
    return this.#removed.size > 0 ? listed(this.#removed) : undefined;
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
    const protocol = PROTOCOLS.find((each) => route === `POST /v1${each.route}`);
    if (!protocol) {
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
      else if (isWhole)
        await this.#call(protocol, jsonIn(this.context.scrub(bytes.toString())), request.headers, response);
    } finally {
      this.#heldBytes -= size;
    }
  }

  async #call(
    protocol: Protocol,
    given: unknown,
    incoming: IncomingHttpHeaders,
    response: ServerResponse,
  ): Promise<void> {
    const { run, attempt, endpoint, policy, meter, account } = this.context;
    if (isTooDeep(given)) return this.#refuse(response, 400, `The request nests deeper than ${MOST_LEVELS} levels.`);
    const bounded = protocol.bound(endpoint, policy, given);
    if ('refusal' in bounded) return this.#refuse(response, 400, bounded.refusal);
    const { body } = bounded;
    const { headers, removed } = passHeaders(protocol.name, incoming);
    const request = JSON.stringify(body);
    const stream = new Answer(response, protocol, given);
    const result = await meter.call({
      ...{ run, attempt, protocol: protocol.name, body, headers, request, account },
      worst: worstOfRequest(request, bounded),
      isWanted: () => !this.stopped.aborted && response.socket?.destroyed === false,
      store: () => {
        const { places, added } = this.#storeBody(splitRequest(protocol, body));
        account.addBytes(added);
        for (const message of new Set([...bounded.removed, ...removed])) tally(this.#removed, message);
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
    // Some clients retry any message with a number like a status in it.
    const message = `patchdesk allows this run no further call (${this.stop.reason}). Stop now.`;
    tally(this.#refused, message, Number.POSITIVE_INFINITY);
    answerRefusal(response, finalStatusFor(incoming), message);
  }

  /** A conversation only grows, so the server would cut every later prompt too. */
  #stopIfCut({ reading }: Sent): void {
    if (reading.kind !== 'refused' || reading.reason !== 'prompt-cut') return;
    this.stop ??= { reason: reading.reason, message: reading.detail };
    this.#stopping.abort();
  }

  #refuse(response: ServerResponse, status: number, message: string): void {
    tally(this.#refused, message);
    answerRefusal(response, status, message);
  }
}

/** No status ends every agent: Codex retries all but 400, and Claude Code and mini-swe-agent retry 400. */
function finalStatusFor(headers: IncomingHttpHeaders): number {
  return headers['user-agent']?.startsWith('codex') ? 400 : 403;
}

function tally(counts: Map<string, number>, message: string, mostKinds = MOST_KINDS): void {
  if (counts.has(message) || counts.size < mostKinds) counts.set(message, (counts.get(message) ?? 0) + 1);
}

function listed(counts: Map<string, number>): Trajectory['refused'] {
  return [...counts].map(([message, count]) => ({ message, count }));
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
