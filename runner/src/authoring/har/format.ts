import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { expectedForm } from '../../../../shared/judge/multipart.ts';
import { messageOf } from '../../../../shared/text.ts';
import { InputError } from '../../system/errors.ts';
import { readText } from '../../system/text.ts';

const Pair = z.object({ name: z.string(), value: z.string().default('') });
const Pairs = z.array(Pair).default([]);
const Params = z.array(Pair.extend({ fileName: z.string().nullish() })).default([]);
export type Pairs = z.infer<typeof Pairs>;

/** The parts of a HAR 1.2 entry that make a step or may hold a credential. */
const Entry = z.object({
  _resourceType: z.string().nullish(),
  startedDateTime: z.string().nullish(),
  request: z.object({
    method: z.string(),
    url: z.string(),
    headers: Pairs,
    cookies: Pairs,
    postData: z.object({ mimeType: z.string().nullish(), text: z.string().nullish(), params: Params }).nullish(),
  }),
  response: z.object({
    status: z.int(),
    headers: Pairs,
    cookies: Pairs,
    content: z
      .object({
        size: z.number().nullish(),
        mimeType: z.string().nullish(),
        text: z.string().nullish(),
        encoding: z.string().nullish(),
      })
      .default({}),
  }),
});
export type Entry = z.infer<typeof Entry>;

const Har = z.object({ log: z.object({ entries: z.array(Entry) }) });

const WAY_OUT = 'Export the requests again as HAR, from a browser or a proxy.';

export function readEntries(file: string): Entry[] {
  const har = Har.safeParse(parseJson(file, readText(file)));
  if (har.success) return har.data.log.entries;
  const [issue] = har.error.issues;
  throw new InputError(`${file}: ${toDotPath(issue?.path ?? []) || 'log'}: ${issue?.message}. ${WAY_OUT}`);
}

function parseJson(file: string, text: string): unknown {
  if (text.trim() === '') throw new InputError(`${file}: the file is empty. ${WAY_OUT}`);
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the text around the fault, which may be a credential.
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    const line = position ? `:${text.slice(0, Number(position)).split('\n').length}` : '';
    throw new InputError(`${file}${line}: this is not JSON. ${WAY_OUT}`);
  }
}

export function headerIn(headers: Pairs, wanted: string): string | undefined {
  return headers.find(({ name }) => name.toLowerCase() === wanted)?.value;
}

/** The fields of a posted form. `isFile` marks an upload, whose content browsers do not save. */
export function fieldsOf({ request: { postData } }: Entry): { name: string; value: string; isFile: boolean }[] {
  const written = postData?.text?.startsWith('--') ? expectedForm(postData.text) : null;
  const listed = (postData?.params ?? []).map(({ name, value, fileName }) => ({
    name,
    value,
    isFile: Boolean(fileName) || value === '(binary)',
  }));
  return written?.map(({ name, value, filename }) => ({ name, value, isFile: filename !== undefined })) ?? listed;
}

export function isMultipartEntry({ request: { postData } }: Entry): boolean {
  return postData?.mimeType?.startsWith('multipart/') ?? false;
}

/** A multipart form is given as `a=1&b=2`, in which credentials are known by their names. */
export function requestBodyOf(entry: Entry): string {
  const form = new URLSearchParams(
    fieldsOf(entry).map(({ name, value }): [string, string] => [name, value]),
  ).toString();
  const text = entry.request.postData?.text ?? '';
  return isMultipartEntry(entry) ? form || text : text || form;
}

/** Returns `null` for a body that is not text. */
export function responseBodyOf({ response: { content, headers } }: Entry): string | null {
  if (content.encoding !== 'base64') return content.text ?? '';
  const charset = /charset="?([\w-]+)/i.exec(headerIn(headers, 'content-type') ?? content.mimeType ?? '')?.[1];
  try {
    return new TextDecoder(charset ?? 'utf-8', { fatal: true }).decode(Buffer.from(content.text ?? '', 'base64'));
  } catch {
    return null;
  }
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
