import * as z from 'zod/mini';
import { parsePlaces } from '../derive/agent/trajectory.ts';
import { Text } from '../derive/protocols/fields.ts';
import type { ChatMessage, Protocol } from '../derive/protocols/protocol.ts';
import { completionOf, protocolOf } from '../derive/protocols/registry.ts';
import { Content, textOf } from '../derive/response/parts.ts';
import type { Trajectory } from '../formats/agent.ts';
import type { Call } from '../formats/run.ts';
import { sumUsd } from '../money.ts';
import { jsonIn } from '../text.ts';

/** Something that the model asked its agent to do. */
export interface Action {
  tool: string;
  /** The shell command, or else the tool's arguments as they came. */
  input: string;
  isCommand: boolean;
  /** The tool call as the model made it. An agent without tools has none. */
  call?: { id: string | null; arguments: string };
  /** What the agent reported back. `null` when no later request holds it, as after the last call. */
  result: string | null;
}

/** One call of an agent. All its text is the agent's or the model's, and none of it is markup. */
export interface Step {
  /** From 1. */
  number: number;
  call: Call;
  /** The messages that the model first sees in this call, but for its own replies and the results of actions. */
  given: { role: string; text: string }[];
  thinking: string;
  text: string;
  actions: Action[];
  /** Up to and including this call. `usd` is `null` where no price is known. */
  total: { tokens: number; usd: string | null };
}

const ToolCall = z.object({ id: Text, function: z.object({ name: z.string(), arguments: Text }) });
const Said = z.object({
  content: z.catch(z.nullish(Content), null),
  ...{ reasoning: Text, reasoning_content: Text },
  tool_calls: z.catch(z.nullish(z.array(ToolCall)), null),
});
const Reply = z.object({ choices: z.array(z.object({ message: Said })) });
/** Codex names it `cmd`. */
const Command = z.object({ command: Text, cmd: Text });

const SHELL_BLOCK = /^```(?:bash|sh|shell|mswea_bash_command)[ \t]*\n([\s\S]*?)\n```/gm;

/** Turns an attempt's calls and trajectory into steps. It reads each message once, however often it was sent. */
export function toSteps(calls: Call[], trajectory: Trajectory): Step[] {
  const conversations = new Conversations(trajectory.bodies);
  const waiting = new Map<string, Action>();
  const steps: Step[] = [];
  for (const [place, call] of calls.entries()) {
    const { request = '', reply = null } = trajectory.calls[place] ?? {};
    const protocol = protocolOf(call);
    const given = takeResults(conversations.newIn(protocol, request), waiting);
    const said = Reply.safeParse(completionOf(protocol, reply)).data?.choices[0]?.message;
    const before = steps.at(-1)?.total ?? { tokens: 0, usd: null };
    const tokens = before.tokens + (call.usage ? call.usage.input + call.usage.output : 0);
    steps.push({
      ...{ number: place + 1, call, given },
      thinking: said?.reasoning || said?.reasoning_content || '',
      text: textOf(said?.content),
      actions: said ? actionsOf(said, waiting) : [],
      total: { tokens, usd: sumUsd([before.usd, call.chargedUsd]) },
    });
  }
  return steps;
}

/** Tells what each request adds to the earlier ones. Messages are compared by their words, as marks for the cache move. */
class Conversations {
  readonly #read = new Map<number, { number: number; messages: ChatMessage[] }>();
  readonly #numberByWords = new Map<string, number>();
  readonly #paths = new Set<number>();
  readonly #frames = new Set<number>();
  readonly #instructions = new Set(['']);

  constructor(private readonly bodies: string[]) {}

  /** A message that was sent before is new again where it follows one that is, as the same output of two commands. */
  newIn(protocol: Protocol, request: string): ChatMessage[] {
    const [frame = 0, ...places] = parsePlaces(request) ?? [];
    let path = 0;
    const added = places.flatMap((place) => {
      const { number, messages } = this.#at(protocol, place);
      // The path stands for this message together with all before it.
      path = (Math.imul(path, 0x01000193) + number + 1) | 0;
      return isNew(this.#paths, path) ? messages : [];
    });
    const content = isNew(this.#frames, frame) ? protocol.instructionsIn(jsonIn(this.bodies[frame] ?? null)) : '';
    return isNew(this.#instructions, content) ? [{ role: 'system', content }, ...added] : added;
  }

  #at(protocol: Protocol, place: number): { number: number; messages: ChatMessage[] } {
    const known = this.#read.get(place);
    if (known) return known;
    const messages = protocol.toMessages(jsonIn(this.bodies[place] ?? null));
    const words = JSON.stringify(messages);
    const read = { number: this.#numberByWords.get(words) ?? this.#numberByWords.size, messages };
    this.#numberByWords.set(words, read.number);
    this.#read.set(place, read);
    return read;
  }
}

function isNew<T>(seen: Set<T>, value: T): boolean {
  return seen.size < seen.add(value).size;
}

/** Gives each result to the action that waits for it, and returns the other messages. */
function takeResults(messages: ChatMessage[], waiting: Map<string, Action>): Step['given'] {
  return messages.flatMap(({ role, content, tool_call_id: id }, place) => {
    if (role === 'assistant') return [];
    const before = messages[place - 1];
    const key = id ?? (before?.role === 'assistant' ? before.content : '');
    const action = waiting.get(key);
    if (!action) return { role, text: content };
    action.result = content;
    waiting.delete(key);
    return [];
  });
}

/** Tool calls wait for their result by id. An agent without tools takes one shell block, and answers that reply. */
function actionsOf({ content, tool_calls: calls }: z.infer<typeof Said>, waiting: Map<string, Action>): Action[] {
  const wait = (key: string | null | undefined, asked: Omit<Action, 'result'>): Action => {
    const action = { ...asked, result: null };
    if (key) waiting.set(key, action);
    return action;
  };
  if (calls?.length) return calls.map((call) => wait(call.id, toAction(call)));
  const [block, ...others] = textOf(content).matchAll(SHELL_BLOCK);
  if (!block || others.length > 0) return [];
  return [wait(textOf(content), { tool: 'bash', input: block[1] ?? '', isCommand: true })];
}

function toAction({ id, function: { name, arguments: text } }: z.infer<typeof ToolCall>): Omit<Action, 'result'> {
  const { command, cmd } = Command.safeParse(jsonIn(text ?? null)).data ?? {};
  const isCommand = /^(bash|shell|shell_command|exec_command)$/i.test(name) && Boolean(command ?? cmd);
  const call = { id: id ?? null, arguments: text ?? '' };
  return { tool: name, input: (isCommand && (command ?? cmd)) || call.arguments, isCommand, call };
}
