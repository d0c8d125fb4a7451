import type { HttpRequest } from '../formats/observation.ts';
import type { HttpStep } from '../formats/task.ts';
import { isMultipart, isSameForm } from './multipart.ts';
import { firstDifference } from './values/compare.ts';
import { formatText } from './values/format.ts';
import { parseJsonValue } from './values/json.ts';
import { orNull } from './values/value.ts';

/** Reads `GET https://host/path`. Returns `null` for anything else. */
export function parseRequestLine(line: string): { method: string; url: URL } | null {
  const [, method, address] = /^([A-Za-z]+) +(https?:\/\/\S+)$/i.exec(line.trim()) ?? [];
  return method && address && URL.canParse(address) ? { method: method.toUpperCase(), url: new URL(address) } : null;
}

export function toRequestLine(request: HttpRequest): string {
  return `${request.method} ${request.url}`;
}

/** Each way in which a request is not the step's, the most important first. */
export function requestMismatches(step: HttpStep, request: HttpRequest): string[] {
  const expected = parseRequestLine(step.request);
  const made = parseRequestLine(toRequestLine(request));
  if (!expected || !made) return ['the address cannot be read'];
  const lineMismatches = [
    expected.url.origin !== made.url.origin && 'the host differs',
    toPlainPath(expected.url) !== toPlainPath(made.url) && 'the path differs',
    expected.method !== made.method && 'the method differs',
    toSortedQuery(expected.url.search) !== toSortedQuery(made.url.search) && 'the query differs',
  ];
  return [...lineMismatches, ...headerMismatches(step, request), bodyMismatch(step, request)].filter(
    (mismatch) => mismatch !== false,
  );
}

/** Why a request is not the step's, or `null` when it is. */
export function requestMismatch(step: HttpStep, request: HttpRequest): string | null {
  return requestMismatches(step, request)[0] ?? null;
}

/** Escapes that mean nothing are undone (RFC 3986, 6.2.2). An escaped slash stays apart from a real one. */
function toPlainPath(url: URL): string {
  return url.pathname.replace(/%[0-9a-f]{2}/gi, (sequence) => {
    const character = String.fromCharCode(Number.parseInt(sequence.slice(1), 16));
    return /[\w.~-]/.test(character) ? character : sequence.toUpperCase();
  });
}

function toSortedQuery(query: string): string {
  return [...new URLSearchParams(query)]
    .map((pair) => JSON.stringify(pair))
    .sort()
    .join();
}

function headerMismatches(step: HttpStep, request: HttpRequest): string[] {
  const { headers } = request;
  return Object.entries(step.request_headers ?? {}).flatMap(([name, value]) => {
    const sent = Object.hasOwn(headers, name) ? headers[name] : undefined;
    const isForm = name === 'content-type' && isMultipart(request) && /^multipart\/form-data/i.test(value);
    if (sent === value || isForm) return [];
    return `header ${name} is ${sent === undefined ? 'missing' : formatText(sent)}, expected ${formatText(value)}`;
  });
}

function bodyMismatch({ request_json: json, request_body: body }: HttpStep, request: HttpRequest): string | false {
  if (json !== undefined) {
    const isSame = orNull(() => firstDifference(parseJsonValue(json), parseJsonValue(request.body)) === null);
    return !isSame && (isSame === null ? 'the body is not JSON' : 'the JSON body differs');
  }
  if (body === undefined || body === request.body) return false;
  if (isMultipart(request)) return !isSameForm(body, request.body) && 'the body differs';
  const isForm = request.headers['content-type']?.startsWith('application/x-www-form-urlencoded') ?? false;
  return !(isForm && toSortedQuery(body) === toSortedQuery(request.body)) && 'the body differs';
}
