import * as z from 'zod/mini';
import { jsonIn } from '../../text.ts';

const Text = z.catch(z.nullish(z.string()), null);
const ToolCallPiece = z.object({
  index: z.nullish(z.int()),
  id: Text,
  function: z.nullish(z.object({ name: Text, arguments: Text })),
});
const TEXT_FIELDS = ['content', 'refusal', 'reasoning', 'reasoning_content'] as const;
const Delta = z.object({
  ...{ content: Text, refusal: Text, reasoning: Text, reasoning_content: Text },
  tool_calls: z.catch(z.nullish(z.array(ToolCallPiece)), null),
});
const ChoicePiece = z.object({ delta: z.nullish(Delta), finish_reason: Text, error: z.optional(z.unknown()) });
const Chunk = z.looseObject({ choices: z.catch(z.array(ChoicePiece), []) });

interface ToolCall {
  index: number;
  id: string;
  type: 'function';
  function: { name: string; arguments: string };
}

export function isEventStream(text: string | null): text is string {
  return /^\ufeff?\s*(data|event|id|retry)?:/.test(text ?? '');
}

/** The JSON values of a stream's events. One that was cut short is left out. */
export function eventsIn(text: string): unknown[] {
  return text.split(/\r?\n/).flatMap((line) => (line.startsWith('data:') ? (jsonIn(line.slice(5)) ?? []) : []));
}

/** The completion that a server would have sent whole, from the events in which it streamed it. */
export function joinStream(text: string): { choices: { message: object }[] } {
  const chunks = eventsIn(text).flatMap((event) => Chunk.safeParse(event).data ?? []);
  const pieces = chunks.flatMap(({ choices }) => choices.slice(0, 1));
  const fields = chunks.flatMap((chunk) => Object.entries(chunk)).filter(([, value]) => value !== null);
  const texts = TEXT_FIELDS.map((field) => [field, pieces.map(({ delta }) => delta?.[field] ?? '').join('')]);
  const calls = joinToolCalls(pieces.flatMap(({ delta }) => delta?.tool_calls ?? []));
  const choice = {
    index: 0,
    message: {
      role: 'assistant',
      ...Object.fromEntries(texts.filter(([, joined]) => joined !== '')),
      ...(calls.length > 0 && { tool_calls: calls }),
    },
    finish_reason: pieces.findLast(({ finish_reason }) => finish_reason)?.finish_reason ?? null,
    error: pieces.find(({ error }) => error)?.error,
  };
  return { ...Object.fromEntries(fields), choices: pieces.length > 0 ? [choice] : [] };
}

/** A piece names its call by `index`. Gemini gives none, and starts each call with an id. */
function joinToolCalls(pieces: z.infer<typeof ToolCallPiece>[]): ToolCall[] {
  const calls = new Map<number, ToolCall>();
  for (const { index, id, function: piece } of pieces) {
    const key = index ?? (id ? calls.size : Math.max(0, calls.size - 1));
    const call = calls.get(key) ?? { index: key, id: '', type: 'function', function: { name: '', arguments: '' } };
    call.id ||= id ?? '';
    call.function.name ||= piece?.name ?? '';
    call.function.arguments += piece?.arguments ?? '';
    calls.set(key, call);
  }
  return [...calls.values()];
}
