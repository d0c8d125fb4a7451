import * as z from 'zod/mini';
import english from 'zod/v4/locales/en.js';
import { utf8 } from '../digest.ts';
import { LATEST_FORMAT } from '../formats/version.ts';
import { excerpt } from '../text.ts';
import { LIMITS } from './limits.ts';
import { EvidenceError } from './problems.ts';
import { randomHex } from './signature.ts';

// zod/mini has no messages of its own. Without these, every error would read "Invalid input".
z.config(english());

const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

export function toText(bytes: Uint8Array, file: string): string {
  try {
    return decoder.decode(bytes);
  } catch {
    throw new EvidenceError('malformed', file, 'It is not UTF-8 text.');
  }
}

export function formatJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** Reads JSON that has one meaning to every parser, and that is measured before memory is spent on it. */
export function parseJson(text: string, file: string): unknown {
  const members = measure(text, file);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new EvidenceError('malformed', file, 'It is not JSON.');
  }
  if (countMembers(value) !== members) throw new EvidenceError('malformed', file, 'It gives one JSON key twice.');
  return value;
}

type Compiler = <T>(schema: z.ZodMiniType<T>) => z.ZodMiniType<T>;

let compiler: Compiler = (schema) => schema;
const compiled = new WeakMap<z.ZodMiniType, z.ZodMiniType>();

/** Lets the runner compile each schema once. The viewer's policy forbids generated code. */
export function useCompiler(replacement: Compiler): void {
  compiler = replacement;
}

export function parseAs<T>(schema: z.ZodMiniType<T>, value: unknown, file: string): T {
  if (!compiled.has(schema)) compiled.set(schema, compiler(schema));
  const parsed = (compiled.get(schema) as z.ZodMiniType<T>).safeParse(value);
  if (parsed.success) return parsed.data;
  assertKnownFormat((value as { format?: unknown } | null)?.format, file);
  const issue = parsed.error.issues[0];
  const field = issue?.path.map(String).join('.') || 'its top level';
  throw new EvidenceError('malformed', file, excerpt(`At ${field}: ${issue?.message}.`, 300));
}

export function readJson<T>(schema: z.ZodMiniType<T>, bytes: Uint8Array, file: string): T {
  return parseAs(schema, parseJson(toText(bytes, file), file), file);
}

export function assertKnownFormat(format: unknown, file: string): void {
  if (typeof format !== 'number' || !Number.isInteger(format) || format <= LATEST_FORMAT) return;
  const detail = `It has format ${format}, from a newer version of patchdesk. This version reads up to format ${LATEST_FORMAT}; update it.`;
  throw new EvidenceError('newer-format', file, detail);
}

const [QUOTE, COMMA, COLON, OPEN_ARRAY, BACKSLASH, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [...'",:[\\]{}'].map(
  (character) => character.charCodeAt(0),
);

/** Counts the members that the text writes, and refuses it when it nests too deeply or has too many parts. */
function measure(text: string, file: string): number {
  let members = 0;
  let parts = 0;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code <= 32) continue;
    if (code === QUOTE) at = endOfString(text, at);
    else if (code === COLON) members++;
    else if (code === COMMA) parts++;
    else if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) depth--;
    else if (code === OPEN_ARRAY || code === OPEN_OBJECT) {
      parts++;
      if (++depth <= LIMITS.jsonDepth) continue;
      throw new EvidenceError('too-large', file, `It nests deeper than the limit of ${LIMITS.jsonDepth} levels.`);
    }
  }
  if (parts <= LIMITS.jsonParts) return members;
  throw new EvidenceError('too-large', file, `It has more than the limit of ${LIMITS.jsonParts} JSON parts.`);
}

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let escapes = 0;
    while (text.charCodeAt(end - escapes - 1) === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return end;
  }
  return text.length;
}

/** `JSON.parse` keeps one of two equal keys, so a duplicate shows as a member fewer than the text wrote. */
function countMembers(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  let members = 0;
  if (Array.isArray(value)) for (const item of value) members += countMembers(item);
  else for (const key in value) members += 1 + countMembers((value as Record<string, unknown>)[key]);
  return members;
}

const SMALLEST = 4096;
const LARGEST_STEP = 1024 * 1024;

/**
 * The text of a file that can be withheld while its digest and size are published. The nonce keeps its content from
 * being guessed from the digest, and the padding from the size.
 */
export function formatWithholdable(content: object): string {
  const record = { format: LATEST_FORMAT, nonce: randomHex(32), ...content, padding: '' };
  const size = utf8(formatJson(record)).length;
  const padded = size > LARGEST_STEP ? Math.ceil(size / LARGEST_STEP) * LARGEST_STEP : 2 ** Math.ceil(Math.log2(size));
  const padding = ' '.repeat(Math.max(SMALLEST, padded) - size);
  return formatJson({ ...record, padding });
}
