import type { HttpStep } from '../../../../shared/formats/task.ts';
import { parseRequestLine } from '../../../../shared/judge/http.ts';
import { InputError } from '../../system/errors.ts';
import { assetKindOf } from './assets.ts';
import { Credentials, isSecretName } from './credentials.ts';
import {
  type Entry,
  fieldsOf,
  isJson,
  isMultipartEntry,
  readEntries,
  requestBodyOf,
  responseBodyOf,
} from './format.ts';

/** Response headers that a client acts on. Any other may identify a person or a session. */
const KEPT_HEADER = new RegExp(
  '^(content-(type|range|disposition)|link|location|etag|last-modified|retry-after|cache-control|allow)$|' +
    '(^|-)(rate-?limit|total|count|pages?|pagination|next|cursor|offset)(-|$)',
  'i',
);
const NOTES_IN_ERROR = 5;

export interface HarImport {
  steps: HttpStep[];
  /** How many different values were replaced by placeholders. Request headers and cookies are dropped whole. */
  redacted: number;
  /** What was left out, by the entry's place in the file. */
  notes: string[];
}

/** Turns a HAR file into the `http` steps of a check, without its credentials. `only` is text that a URL must hold. */
export function readHar(file: string, only = ''): HarImport {
  const entries = readEntries(file);
  const credentials = new Credentials(entries);
  const notes: string[] = [];
  const steps = inOrderOfTime(entries).flatMap(([index, entry]) => {
    if (!entry.request.url.includes(only)) return [];
    const remark = (text: string): void => void notes.push(`${file}: entry ${index + 1}: ${text}`);
    const reason = whyNoStep(entry);
    if (reason) remark(`left out, as ${reason}`);
    return reason ? [] : { ...toRequest(entry, credentials, remark), ...toResponse(entry, credentials, remark) };
  });
  if (steps.length === 0) {
    const problem = `${file}: it holds no API request${only && ` whose URL contains ${only}`}. Record one first.`;
    throw new InputError([...notes.slice(0, NOTES_IN_ERROR), problem].join('\n'));
  }
  return { steps, redacted: credentials.count, notes };
}

/** The entries with their places in the file, which need not be the order in which they were sent. */
function inOrderOfTime(entries: Entry[]): [number, Entry][] {
  const times = entries.map(({ startedDateTime }) => Date.parse(startedDateTime ?? ''));
  const placed = [...entries.entries()];
  return times.some(Number.isNaN) ? placed : placed.sort(([a], [b]) => (times[a] ?? 0) - (times[b] ?? 0));
}

type Remark = (text: string) => void;

function requestLineOf({ request }: Entry): string {
  return `${request.method.toUpperCase()} ${request.url.replace(/#.*/, '').replaceAll(' ', '%20')}`;
}

function whyNoStep(entry: Entry): string | null {
  if (!parseRequestLine(requestLineOf(entry))) return 'it is not an HTTP request';
  const kind = assetKindOf(entry);
  return kind ? `it is a page's ${kind}` : null;
}

function toRequest(entry: Entry, credentials: Credentials, remark: Remark): HttpStep {
  const request = credentials.remove(requestLineOf(entry));
  const fields = fieldsOf(entry);
  if (isMultipartEntry(entry) && (fields.length === 0 || fields.some(({ isFile }) => isFile))) {
    remark('its multipart body is not compared, as a HAR file does not keep an upload whole');
    return { request };
  }
  const body = credentials.remove(requestBodyOf(entry));
  if (body === '') return { request };
  return isJson(body) ? { request, request_json: body } : { request, request_body: body };
}

function toResponse(entry: Entry, credentials: Credentials, remark: Remark): Omit<HttpStep, 'request'> {
  const { status, content } = entry.response;
  // Browsers give a request that got no answer the status 0.
  if (status < 100) return { raises: 'ConnectionResetError()' };
  const recorded = responseBodyOf(entry);
  if (recorded === null) remark('its response body is left out, as it is not text');
  if (recorded === '' && (content.size ?? 0) > 0) remark('its response body was not saved in the file');
  const body = credentials.remove(recorded ?? '');
  const headers = headersOf(entry, credentials);
  const type = headers['content-type'] ?? content.mimeType ?? '';
  const field = type.includes('json') && isJson(body) ? 'json' : 'body';
  if (field === 'json' && type === 'application/json') delete headers['content-type'];
  return { status, ...(Object.keys(headers).length > 0 && { headers }), ...(body !== '' && { [field]: body }) };
}

function headersOf({ response }: Entry, credentials: Credentials): Record<string, string> {
  const headers = new Map<string, string>();
  for (const { name, value } of response.headers) {
    if (!KEPT_HEADER.test(name) || isSecretName(name)) continue;
    const earlier = headers.get(name.toLowerCase());
    const text = credentials.remove(value).replace(/\s*[\r\n]+\s*/g, ', ');
    headers.set(name.toLowerCase(), earlier === undefined ? text : `${earlier}, ${text}`);
  }
  return Object.fromEntries(headers);
}
