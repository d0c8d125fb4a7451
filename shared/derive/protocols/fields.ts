// What the protocols share in taking a request or a response apart.
import * as z from 'zod/mini';
import { excerpt } from '../../text.ts';
import { eventsIn } from '../response/stream.ts';
import type { Fields } from './protocol.ts';

/** No request has more messages. It also bounds what a forged record can expand to. */
export const MOST_MESSAGES = 10_000;
/** Stands in a tool's result for a picture or a file, whose tokens its bytes do not bound. */
export const LEFT_OUT = '[Only text reaches the model here, so this picture or file was left out.]';
export const REMOVED_MEDIA = "A picture or a file in a tool's result";

export const Text = z.catch(z.nullish(z.string()), null);
export const Allowance = z.nullish(z.int().check(z.positive()));
export const Typed = z.looseObject({ type: z.string() });
export type Typed = z.infer<typeof Typed>;
export const Parts = z.union([z.string(), z.array(Typed)]);
export type Parts = z.infer<typeof Parts>;

export function conversationOf<T extends z.ZodMiniType>(member: T): z.ZodMiniArray<T> {
  return z.array(member).check(z.minLength(1), z.maxLength(MOST_MESSAGES));
}

/** Says where a body departs from its schema, if it does. Callers go on with the body itself, as parsing reorders it. */
export function findMalformed(schema: z.ZodMiniType, given: unknown, kind: string): { refusal: string } | undefined {
  const { error } = schema.safeParse(given);
  const field = error?.issues[0]?.path.join('.');
  return (
    error && { refusal: `The body is no ${kind} request in JSON${field ? `: check its ${field.slice(0, 60)}` : ''}.` }
  );
}

export function refuseUnbounded(what: string): { refusal: string } {
  return { refusal: `${what} could cost more than is reserved for a call. Send text and functions only.` };
}

/** A name that an agent chose, fit for a message. */
export function named(kind: string, name: unknown): string {
  return `The ${kind} ${excerpt(String(name), 60)}`;
}

/** Those of these fields that are set, in this order. */
export function pick(fields: Fields | null | undefined, names: string[]): Fields {
  return Object.fromEntries(
    names.flatMap((name) => ((fields?.[name] ?? null) === null ? [] : [[name, fields?.[name]]])),
  );
}

/** The field, unless its value has no members. */
export function unlessEmpty(name: string, value: object): Fields {
  return Object.keys(value).length > 0 ? { [name]: value } : {};
}

/** OpenAI's cache has a price of its own for a longer life than the default, so only its mode is kept. */
export function cacheOptionsOf(asked: { prompt_cache_options?: Fields | null }): Fields {
  return unlessEmpty('prompt_cache_options', pick(asked.prompt_cache_options, ['mode']));
}

/** Names the fields that an agent set and that are not sent. It never repeats a value, which may be an account's id. */
export function fieldsLeftOut(asked: Fields, body: Fields): string[] {
  return Object.keys(pick(asked, Object.keys(asked)))
    .filter((name) => !Object.hasOwn(body, name))
    .map((name) => named('field', name));
}

export function partsOf(content: Parts | null | undefined): Typed[] {
  return Array.isArray(content) ? content : [];
}

export function wordsIn(content: unknown, field = 'text'): string {
  if (typeof content === 'string') return content;
  const texts = (Array.isArray(content) ? content : []).map((part) => part?.[field]);
  return texts.filter((text) => typeof text === 'string').join('\n\n');
}

export function typedEventsIn(stream: string): Typed[] {
  return eventsIn(stream).flatMap((event) => Typed.safeParse(event).data ?? []);
}
