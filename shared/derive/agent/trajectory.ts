import { MOST_MESSAGES } from '../protocols/fields.ts';
import type { Fields, Protocol } from '../protocols/protocol.ts';
import { isEventStream } from '../response/stream.ts';

export const MOST_REQUEST_BYTES = 16 * 1024 * 1024;

export function formatPlaces(places: number[]): string {
  const ranges: [number, number][] = [];
  for (const place of places) {
    const last = ranges.at(-1);
    if (last && last[1] === place - 1) last[1] = place;
    else ranges.push([place, place]);
  }
  return ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(',');
}

/** `null` for more places than a request can have. */
export function parsePlaces(text: string): number[] | null {
  const places: number[] = [];
  for (const range of text.split(',')) {
    const [first = 0, last = first] = range.split('-').map(Number);
    if (places.length + last - first > MOST_MESSAGES) return null;
    for (let place = first; place <= last; place++) places.push(place);
  }
  return places;
}

/** What a trajectory keeps of a request: the request without its conversation, and then each message. */
export function splitRequest({ conversation }: Protocol, body: Fields): unknown[] {
  return [{ ...body, [conversation]: [] }, ...(body[conversation] as unknown[])];
}

/** A request's exact body. `null` where its places do not give one. */
export function requestAt(bodies: readonly string[], places: string): string | null {
  const parts = parsePlaces(places)?.map((place) => bodies[place]);
  if (!parts?.every((part) => part !== undefined)) return null;
  if (parts.reduce((length, part) => length + part.length, 0) > 2 * MOST_REQUEST_BYTES) return null;
  const [frame = '', ...messages] = parts;
  const gap = /(?<="(?:messages|input)":\[)\]/.exec(frame)?.index;
  return gap === undefined ? null : frame.slice(0, gap) + messages.join(',') + frame.slice(gap);
}

/** A stream spends some 200 bytes on each token. Joined, it reads the same, and no secret hides across pieces. */
export function condenseReply(protocol: Protocol, body: string | null): string | null {
  if (!isEventStream(body)) return body;
  return protocol
    .condense(body)
    .map((event) => `data: ${JSON.stringify(event)}\n\n`)
    .join('');
}
