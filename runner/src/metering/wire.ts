import type { APIPromise, ClientOptions, OpenAI } from 'openai';
import type { Delivery } from '../../../shared/derive/delivery.ts';
import { withTimeLimit } from '../system/concurrency.ts';
import { VERSION } from '../system/installation.ts';
import { causeOf, openDispatcher } from '../system/network.ts';
import type { Scrub } from '../system/secrets.ts';
import { scrubModelField } from './endpoint.ts';

const BODY_LIMIT_BYTES = 16 * 1024 * 1024;
/** A stream spends some 200 bytes on each token. */
const STREAM_LIMIT_BYTES = 4 * BODY_LIMIT_BYTES;

/** A server, and the one key that it may be sent. */
export interface Wire {
  baseUrl: string;
  key: string | null;
  /** The header that carries the key, where it is no bearer token. */
  keyHeader?: string;
  /** What a protocol adds to a request's headers. */
  headers?: Record<string, string>;
  scrub: Scrub;
}

/** How far one request got. */
interface Trace {
  connected: boolean;
  response?: Response;
  chunks: Uint8Array[];
  isWhole: boolean;
  isOversized: boolean;
  error?: unknown;
}

/** Makes one request with the `openai` package, without retries or redirects, and returns the raw response. */
export async function deliver(
  wire: Wire,
  limits: { seconds: number; signal?: AbortSignal; onLines?(lines: string): void },
  request: (client: OpenAI) => APIPromise<unknown>,
): Promise<Delivery> {
  const [{ default: Client }, { fetch }] = await Promise.all([import('openai'), import('undici')]);
  const startedAt = performance.now();
  const trace: Trace = { connected: false, chunks: [], isWhole: false, isOversized: false };
  const signal = withTimeLimit(limits.seconds * 1000, limits.signal);
  // A connection for this request alone shows whether it was never sent, or may have been served.
  const dispatcher = await openDispatcher(wire.baseUrl, () => {
    trace.connected = true;
  });
  const { origin, pathname, searchParams } = new URL(wire.baseUrl);
  const clean = (text: string): string => scrubModelField(wire.scrub(text));
  const settings: ClientOptions = {
    baseURL: origin + pathname,
    defaultQuery: Object.fromEntries(searchParams),
    apiKey: 'set-in-headersFor',
    maxRetries: 0,
    logLevel: 'off',
    // The package adds headers from the environment, stops its timeout at the headers, and drops error bodies.
    async fetch(url, init) {
      const options = { ...init, headers: headersFor(wire), redirect: 'manual', signal, dispatcher };
      const response = (await fetch(String(url), options as Parameters<typeof fetch>[1])) as unknown as Response;
      if (!response.ok) await readResponse(response, trace);
      return response;
    },
  };
  try {
    const response = await request(new Client(settings)).asResponse();
    await readResponse(response, trace, limits.onLines && ((lines) => limits.onLines?.(clean(lines))));
  } catch (error) {
    trace.error = error;
  } finally {
    await dispatcher.destroy();
  }
  const header = (name: string): string | null => {
    const value = trace.response?.headers.get(name);
    return value ? wire.scrub(value).slice(0, 200) : null;
  };
  const fault = faultOf(trace, abortOf(signal));
  return {
    status: trace.response?.status ?? null,
    requestId: header('x-request-id') ?? header('request-id'),
    retryAfter: header('retry-after'),
    body: trace.response ? clean(Buffer.concat(trace.chunks).toString('utf8')) : null,
    fault: fault && { kind: fault, detail: trace.isOversized ? '' : wire.scrub(causeOf(trace.error)) },
    ms: Math.round(performance.now() - startedAt),
  };
}

function headersFor({ key, keyHeader, headers }: Wire): Record<string, string> {
  return {
    ...headers,
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
    'user-agent': `patchdesk/${VERSION}`,
    ...(key === null ? {} : keyHeader ? { [keyHeader]: key } : { authorization: `Bearer ${key}` }),
  };
}

/** A stream is passed on in whole lines, so that a key in it can be found and taken out. */
async function readResponse(response: Response, trace: Trace, onLines?: (lines: string) => void): Promise<void> {
  trace.response = response;
  const passOn = response.headers.get('content-type')?.includes('text/event-stream') ? onLines : undefined;
  const line: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    trace.isOversized = size > (passOn ? STREAM_LIMIT_BYTES : BODY_LIMIT_BYTES);
    if (trace.isOversized) {
      trace.chunks = [];
      return;
    }
    trace.chunks.push(chunk);
    if (!passOn) continue;
    const end = chunk.lastIndexOf(0x0a) + 1;
    if (end > 0) passOn(Buffer.concat([...line.splice(0), chunk.subarray(0, end)]).toString());
    line.push(chunk.subarray(end));
  }
  passOn?.(Buffer.concat(line).toString());
  trace.isWhole = true;
}

type FaultKind = NonNullable<Delivery['fault']>['kind'];

/** Any deadline that ends the wait is a time-out, be it the call's own or its campaign's. */
function abortOf({ aborted, reason }: AbortSignal): 'timeout' | 'interrupted' | null {
  if (!aborted) return null;
  return reason instanceof DOMException && reason.name === 'TimeoutError' ? 'timeout' : 'interrupted';
}

function faultOf(trace: Trace, abort: 'timeout' | 'interrupted' | null): FaultKind | null {
  if (trace.isWhole) return null;
  if (trace.isOversized) return 'oversized-reply';
  if (!trace.connected) return 'unreachable';
  return abort ?? (trace.response ? 'cut-reply' : 'connection-lost');
}
