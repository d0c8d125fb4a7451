import type { Trajectory } from '../../formats/agent.ts';
import { jsonIn } from '../../text.ts';
import { isEventStream, joinStream } from '../response/stream.ts';

/** No request has more messages. It also bounds what a forged record can expand to. */
export const MOST_MESSAGES = 10_000;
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

/** A request's exact body. `null` where its places do not give one. */
export function requestAt(bodies: readonly string[], places: string): string | null {
  const parts = parsePlaces(places)?.map((place) => bodies[place]);
  if (!parts?.every((part) => part !== undefined)) return null;
  if (parts.reduce((length, part) => length + part.length, 0) > 2 * MOST_REQUEST_BYTES) return null;
  const [frame = '', ...messages] = parts;
  const [before, ...after] = frame.split('"messages":[]');
  return after.length === 0 ? null : `${before}"messages":[${messages.join(',')}]${after.join('"messages":[]')}`;
}

/** The messages of a recorded call, with their places. One that redaction has damaged is `undefined`. */
export function messagesOf({ bodies }: Trajectory, places: string): { place: number; read(): unknown }[] {
  return (parsePlaces(places) ?? []).slice(1).map((place) => ({ place, read: () => jsonIn(bodies[place] ?? null) }));
}

/** A stream spends some 200 bytes on each token. As one event it reads the same, and no secret hides across pieces. */
export function condenseReply(body: string | null): string | null {
  if (!isEventStream(body)) return body;
  const { choices, ...fields } = joinStream(body);
  const pieces = choices.map(({ message, ...choice }) => ({ ...choice, delta: message }));
  return `data: ${JSON.stringify({ ...fields, choices: pieces })}\n\n`;
}
