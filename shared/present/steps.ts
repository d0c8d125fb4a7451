import * as z from 'zod/mini';
import { Text } from '../derive/protocols/fields.ts';
import type { ChatMessage } from '../derive/protocols/protocol.ts';
import { completionOf, protocolOf } from '../derive/protocols/registry.ts';
import { Content, textOf } from '../derive/response/parts.ts';
import type { Trajectory } from '../formats/agent.ts';
import type { Call } from '../formats/run.ts';
import { sumUsd } from '../money.ts';
import { jsonIn } from '../text.ts';
import { Conversations } from './conversations.ts';

/** Something that the model asked its agent to do. */
export interface Action {
  tool: string;
  /** The shell command, or else the tool's arguments as they came. */
  input: string;
  isCommand: boolean;
  /** The tool call as the model made it. An agent without tools has none. */
  call?: { id: string | null; arguments: string };
  /** What the agent reported back. `null` when no later request holds it, so that nothing shows that it was done. */
  result: string | null;
}

/** What one call brought. All its text is the agent's or the model's, and none of it is markup. */
export interface Reply {
  call: Call;
  thinking: string;
  text: string;
  /** The end of `text` that follows a command in it. It was written before the command could run. */
  afterCommand: string;
  actions: Action[];
}

/** One request of an agent, with the reply that it went on from, or else the last that came. */
export interface Step extends Reply {
  /** From 1. */
  number: number;
  /** The messages that the model first sees in this request, but for its own replies and the results of actions. */
  given: { role: string; text: string }[];
  /** The other calls with the same request, as an agent makes after a failure or when it has waited too long. */
  others: Reply[];
  /** Of all calls up to and including this step's. `usd` is `null` where no price is known. */
  total: { tokens: number; usd: string | null };
}

const ToolCall = z.object({
  id: Text,
  /** LiteLLM answers by this where a server only numbers its calls. */
  item_id: Text,
  function: z.optional(z.object({ name: z.string(), arguments: Text })),
  custom: z.optional(z.object({ name: z.string(), input: Text })),
});
const Said = z.object({
  content: z.catch(z.nullish(Content), null),
  ...{ reasoning: Text, reasoning_content: Text },
  tool_calls: z.catch(z.nullish(z.array(ToolCall)), null),
});
const Completion = z.object({ choices: z.array(z.object({ message: Said })) });
/** Codex names it `cmd`. */
const Command = z.object({ command: Text, cmd: Text });

const SHELL_BLOCK = /^```(?:bash|sh|shell|mswea_bash_command)[ \t]*\n([\s\S]*?)\n```/gm;

/** Turns an attempt's calls and trajectory into steps. It reads each message once, however often it was sent. */
export function toSteps(calls: Call[], trajectory: Trajectory): Step[] {
  const conversations = new Conversations(trajectory.bodies);
  const waiting = new Map<string, Action>();
  const requests = new Map<string, { given: Step['given']; replies: Reply[] }>();
  for (const [place, call] of calls.entries()) {
    const { request = '', reply = null } = trajectory.calls[place] ?? {};
    const { id, added } = conversations.read(protocolOf(call), request);
    const asked = requests.get(id) ?? { given: takeResults(added, waiting), replies: [] };
    asked.replies.push(toReply(call, reply, waiting));
    requests.set(id, asked);
  }
  let total: Step['total'] = { tokens: 0, usd: null };
  return [...requests.values()].map(({ given, replies }, place) => {
    total = replies.reduce((before, { call }) => addCall(before, call), total);
    const taken = replies.find(wasActedOn) ?? (replies.at(-1) as Reply);
    return { number: place + 1, given, ...taken, others: replies.filter((reply) => reply !== taken), total };
  });
}

function addCall({ tokens, usd }: Step['total'], { usage, chargedUsd }: Call): Step['total'] {
  return { tokens: tokens + (usage ? usage.input + usage.output : 0), usd: sumUsd([usd, chargedUsd]) };
}

export function wasActedOn({ actions }: Reply): boolean {
  return actions.some(({ result }) => result !== null);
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
function toReply(call: Call, body: string | null, waiting: Map<string, Action>): Reply {
  const said = Completion.safeParse(completionOf(protocolOf(call), body)).data?.choices[0]?.message;
  const text = textOf(said?.content);
  const words = { call, text, thinking: said?.reasoning || said?.reasoning_content || '' };
  const wait = (keys: (string | null | undefined)[], asked: Omit<Action, 'result'>): Action => {
    const action = { ...asked, result: null };
    for (const key of keys) if (key) waiting.set(key, action);
    return action;
  };
  if (said?.tool_calls?.length)
    return {
      ...words,
      afterCommand: '',
      actions: said.tool_calls.map((each) => wait([each.id, each.item_id], toAction(each))),
    };
  const [block, ...more] = text.matchAll(SHELL_BLOCK);
  const afterCommand = block ? text.slice(block.index + block[0].length) : '';
  const isOne = block && more.length === 0;
  const actions = isOne ? [wait([text], { tool: 'bash', input: block[1] ?? '', isCommand: true })] : [];
  return { ...words, afterCommand, actions };
}

function toAction({ id, function: typed, custom }: z.infer<typeof ToolCall>): Omit<Action, 'result'> {
  const [tool, text] = typed ? [typed.name, typed.arguments] : [custom?.name ?? '', custom?.input];
  const { command, cmd } = Command.safeParse(jsonIn(text ?? null)).data ?? {};
  const isCommand = /^(bash|shell|shell_command|exec_command)$/i.test(tool) && Boolean(command ?? cmd);
  const call = { id: id ?? null, arguments: text ?? '' };
  return { tool, input: (isCommand && (command ?? cmd)) || call.arguments, isCommand, call };
}
