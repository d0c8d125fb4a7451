import * as z from 'zod/mini';
import { messagesOf } from '../derive/agent/trajectory.ts';
import { Content, textOf } from '../derive/response/parts.ts';
import { bodyOf } from '../derive/response/rules-2.ts';
import type { Trajectory } from '../formats/agent.ts';
import type { Call } from '../formats/run.ts';
import { sumUsd } from '../money.ts';
import { jsonIn } from '../text.ts';

/** Something that the model asked its agent to do. */
export interface Action {
  tool: string;
  /** The shell command, or else the tool's arguments as they came. */
  input: string;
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

const Text = z.catch(z.nullish(z.string()), null);
const ToolCall = z.object({ id: Text, function: z.object({ name: z.string(), arguments: Text }) });
const Message = z.object({
  role: Text,
  content: z.catch(z.nullish(Content), null),
  ...{ reasoning: Text, reasoning_content: Text, tool_call_id: Text },
  tool_calls: z.catch(z.nullish(z.array(ToolCall)), null),
});
type Message = z.infer<typeof Message>;
const Reply = z.object({ choices: z.array(z.object({ message: Message })) });
const Command = z.object({ command: z.string() });

const SHELL_BLOCK = /^```(?:bash|sh|shell|mswea_bash_command)[ \t]*\n([\s\S]*?)\n```/gm;

/** Turns an attempt's calls and trajectory into steps. It reads each message once, however often it was sent. */
export function toSteps(calls: Call[], trajectory: Trajectory): Step[] {
  const seen = new Set<number>();
  const waiting = new Map<string, Action>();
  const steps: Step[] = [];
  for (const [place, call] of calls.entries()) {
    const { request = '', reply = null } = trajectory.calls[place] ?? {};
    const given = takeResults(newMessages(trajectory, request, seen), waiting);
    const said = Reply.safeParse(bodyOf(reply)).data?.choices[0]?.message;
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

/** A message that was sent before is new again where it follows one that is, as the same output of two commands. */
function newMessages(trajectory: Trajectory, request: string, seen: Set<number>): Message[] {
  const messages = messagesOf(trajectory, request);
  let path = 0;
  return messages.flatMap(({ place, read }) => {
    // The number stands for this message together with all before it.
    path = (Math.imul(path, 0x01000193) + place + 1) | 0;
    if (seen.has(path)) return [];
    seen.add(path);
    return Message.safeParse(read()).data ?? [];
  });
}

/** Gives each result to the action that waits for it, and returns the other messages. */
function takeResults(messages: Message[], waiting: Map<string, Action>): Step['given'] {
  return messages.flatMap(({ role, content, tool_call_id: id }, place) => {
    if (role === 'assistant') return [];
    const before = messages[place - 1];
    const key = id ?? (before?.role === 'assistant' ? textOf(before.content) : '');
    const action = waiting.get(key);
    if (!action) return { role: role ?? '', text: textOf(content) };
    action.result = textOf(content);
    waiting.delete(key);
    return [];
  });
}

/** Tool calls wait for their result by id. An agent without tools takes one shell block, and answers that reply. */
function actionsOf({ content, tool_calls: calls }: Message, waiting: Map<string, Action>): Action[] {
  const wait = (key: string | null | undefined, tool: string, input: string): Action => {
    const action = { tool, input, result: null };
    if (key) waiting.set(key, action);
    return action;
  };
  if (calls?.length) {
    return calls.map(({ id, function: { name, arguments: text } }) =>
      wait(id, name, Command.safeParse(jsonIn(text ?? null)).data?.command ?? text ?? ''),
    );
  }
  const blocks = [...textOf(content).matchAll(SHELL_BLOCK)];
  return blocks.length === 1 ? [wait(textOf(content), 'bash', blocks[0]?.[1] ?? '')] : [];
}
