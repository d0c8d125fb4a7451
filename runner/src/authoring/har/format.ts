import * as z from 'zod';
import { messageOf } from '../../../../shared/text.ts';
import { InputError } from '../../system/errors.ts';
import { readText } from '../../system/text.ts';

const Pairs = z.array(z.object({ name: z.string(), value: z.string().default('') })).default([]);
export type Pairs = z.infer<typeof Pairs>;

/** The parts of a HAR 1.2 entry that make a step or may hold a credential. */
const Entry = z.object({
  _resourceType: z.string().nullish(),
  request: z.object({
    method: z.string(),
    url: z.string(),
    headers: Pairs,
    cookies: Pairs,
    postData: z.object({ mimeType: z.string().nullish(), text: z.string().nullish(), params: Pairs }).nullish(),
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
  throw new InputError(`${file}: ${z.core.toDotPath(issue?.path ?? []) || 'log'}: ${issue?.message}. ${WAY_OUT}`);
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

export function requestBodyOf({ request: { postData } }: Entry): string {
  const fields = (postData?.params ?? []).map(({ name, value }): [string, string] => [name, value]);
  return postData?.text || new URLSearchParams(fields).toString();
}

/** Returns `null` for a body that is not text. */
export function responseBodyOf({ response: { content } }: Entry): string | null {
  if (content.encoding !== 'base64') return content.text ?? '';
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.from(content.text ?? '', 'base64'));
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
