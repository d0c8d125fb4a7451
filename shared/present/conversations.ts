import { parsePlaces } from '../derive/agent/trajectory.ts';
import type { ChatMessage, Protocol } from '../derive/protocols/protocol.ts';
import { jsonIn } from '../text.ts';

/** A message together with all before it. */
interface Branch {
  id: number;
  next: Map<number, Branch>;
}

/** What a part of a request says, and a number that is the same for the same words. */
interface Words {
  number: number;
  messages: ChatMessage[];
}

/**
 * Tells what each request of a trajectory adds to the earlier ones. Requests are compared by their words, since marks
 * for the cache move, and a retry may ask for no stream.
 */
export class Conversations {
  readonly #wordsByPlace = new Map<number, Words>();
  readonly #numberByWords = new Map<string, number>();
  readonly #seenInstructions = new Set<number>();
  readonly #root: Branch = { id: 0, next: new Map() };
  #branches = 1;

  constructor(private readonly bodies: string[]) {}

  /** Two requests have the same `id` if they say the same. A known message is new again after one that is new. */
  read(protocol: Protocol, request: string): { id: string; added: ChatMessage[] } {
    const [frame = 0, ...places] = parsePlaces(request) ?? [];
    const instructions = this.#wordsAt(frame, (part) => toSystemMessages(protocol.instructionsIn(part)));
    const added = this.#seenInstructions.has(instructions.number) ? [] : [instructions.messages];
    this.#seenInstructions.add(instructions.number);
    let branch = this.#root;
    for (const place of places) {
      const { number, messages } = this.#wordsAt(place, protocol.toMessages);
      if (!branch.next.has(number)) {
        branch.next.set(number, { id: this.#branches++, next: new Map() });
        added.push(messages);
      }
      branch = branch.next.get(number) as Branch;
    }
    return { id: `${instructions.number} ${branch.id}`, added: added.flat() };
  }

  #wordsAt(place: number, toMessages: (part: unknown) => ChatMessage[]): Words {
    const known = this.#wordsByPlace.get(place);
    if (known) return known;
    const messages = toMessages(jsonIn(this.bodies[place] ?? null));
    const text = JSON.stringify(messages);
    const words = { number: this.#numberByWords.get(text) ?? this.#numberByWords.size, messages };
    this.#numberByWords.set(text, words.number);
    this.#wordsByPlace.set(place, words);
    return words;
  }
}

function toSystemMessages(content: string): ChatMessage[] {
  return content ? [{ role: 'system', content }] : [];
}
