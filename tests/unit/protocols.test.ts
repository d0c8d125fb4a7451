import { describe, expect, test } from 'vitest';
import { toPolicy } from '../../runner/src/metering/settings.ts';
import { condenseReply } from '../../shared/derive/agent/trajectory.ts';
import { readDelivery } from '../../shared/derive/delivery.ts';
import { chat } from '../../shared/derive/protocols/chat.ts';
import { messages } from '../../shared/derive/protocols/messages.ts';
import type { Bounded, Protocol } from '../../shared/derive/protocols/protocol.ts';
import { responses } from '../../shared/derive/protocols/responses.ts';
import { chatReply, messagesReply, responsesReply, toEvent } from '../support/stand-in-model.ts';

type Flags = Parameters<typeof toPolicy>[0];
const HELLO = { role: 'user', content: 'Hello' };
const HI = { say: 'Hi' };

function bound(protocol: Protocol, fields: object, flags: Flags = {}, provider: string | null = null) {
  const once = (given: unknown) => protocol.bound({ provider, model: 'm' }, toPolicy(flags), given);
  const bounded = once({ [protocol.conversation]: [HELLO], ...fields });
  if ('refusal' in bounded) return bounded;
  // A verifier knows a recorded request by this.
  const sent = JSON.stringify(bounded.body);
  const again = once(JSON.parse(sent)) as Bounded;
  expect([JSON.stringify(again.body), again.overhead, again.removed]).toEqual([sent, bounded.overhead, []]);
  return { ...bounded, body: JSON.parse(sent) };
}

describe('a request', () => {
  const user = (block: object) => [{ role: 'user', content: [block] }];
  const hosted = { type: 'code_interpreter' };

  test.each<[Protocol, object, string]>([
    [responses, { previous_response_id: 'resp_1' }, 'previous_response_id'],
    [responses, { conversation: 'conv_1' }, 'conversation'],
    [responses, { prompt: { id: 'pmpt_1' } }, 'prompt'],
    [responses, { background: true }, 'background'],
    [responses, { input: [{ id: 'msg_1' }] }, 'item_reference'],
    [responses, { input: [{ type: 'item_reference', id: 'msg_1' }] }, 'item_reference'],
    [responses, { input: user({ type: 'input_file', file_id: 'f' }) }, 'a file'],
    [responses, { tools: [hosted] }, 'code_interpreter'],
    [responses, { tools: [{ type: 'namespace', tools: [hosted] }] }, 'code_interpreter'],
    [responses, { input: [{ type: 'additional_tools', tools: [hosted] }] }, 'code_interpreter'],
    [responses, { tools: [{ type: 'tool_search' }] }, 'tool_search'],
    [responses, { tools: [{ type: 'shell', environment: { type: 'container_auto' } }] }, 'shell'],
    [responses, { input: [{ type: 'configuration_update', tools: { add: [hosted] } }] }, 'check its input'],
    [messages, { tools: [{ type: 'computer_20251124' }] }, 'computer_'],
    [responses, { max_output_tokens: -1 }, 'check its max_output_tokens'],
    [messages, { container: 'c' }, 'container'],
    [messages, { mcp_servers: [{ url: 'u' }] }, 'mcp_servers'],
    [messages, { context_management: { edits: [{ type: 'compact_20260112' }] } }, 'compact_'],
    [messages, { messages: user({ type: 'document', source: { type: 'url' } }) }, 'document'],
    [messages, { tools: [{ type: 'code_execution_20250825' }] }, 'code_execution'],
    [
      messages,
      { messages: user({ type: 'tool_addition', tool: { type: 'tool_definition', definition: hosted } }) },
      'own tool',
    ],
    [messages, { messages: [] }, 'check its messages'],
    [chat, { messages: [{ ...HELLO, images: ['AAAA'] }] }, 'An image'],
  ])('is refused: %#', (protocol, fields, words) => {
    expect(bound(protocol, fields)).toEqual({ refusal: expect.stringContaining(words) });
  });

  test('of chat keeps its key to the cache where that is known, and an empty list is no image', () => {
    const fields = { messages: [{ ...HELLO, images: [] }], prompt_cache_key: 'k' };
    expect(bound(chat, fields)).toMatchObject({ body: fields, removed: [] });
    expect(bound(chat, fields, {}, 'gemini')).toMatchObject({ removed: ['The field prompt_cache_key'] });
  });

  test('of chat keeps a tool that takes free text, and the mode of its cache at the default price', () => {
    const kept = { tools: [{ type: 'custom', custom: { name: 'edit' } }], verbosity: 'low' };
    const { body } = bound(chat, { ...kept, prompt_cache_options: { mode: 'explicit', ttl: '12h' } }) as Bounded;
    expect([body, body.prompt_cache_options]).toEqual([expect.objectContaining(kept), { mode: 'explicit' }]);
  });

  test('of Responses may use a shell that the agent runs, and shows what that printed', () => {
    const printed = { type: 'shell_call_output', call_id: 'c', output: [{ stdout: 'a\n', stderr: 'b\n' }] };
    const asked = {
      input: [{ type: 'shell_call', call_id: 'c', action: { commands: ['ls'] } }, printed],
      tools: [{ type: 'shell', environment: { type: 'local' } }],
    };
    expect(bound(responses, asked)).toMatchObject({ body: asked, removed: [] });
    expect(responses.toMessages(printed)).toEqual([{ role: 'tool', content: 'a\nb\n', tool_call_id: 'c' }]);
  });

  test("of Responses cannot leave the policy's effort in the middle of a conversation", () => {
    const update = (reasoning: object) => [{ type: 'configuration_update', reasoning }];
    const input = update({ effort: 'max', experimental: { persistent: { deadline: '24h' } } });
    const sent = (flags: Flags) => (bound(responses, { input }, flags) as Bounded).body.input;
    expect([sent({}), sent({ reasoningEffort: 'low' })]).toEqual([
      update({ effort: 'max' }),
      update({ effort: 'low' }),
    ]);
  });

  test('of Messages may use a tool that the provider defines and the agent runs, and reserves its definition', () => {
    const tools = [{ type: 'text_editor_20250728', name: 'str_replace_based_edit_tool' }];
    const [plain, defined] = [{}, { tools }].map((fields) => bound(messages, fields) as Bounded);
    expect([defined?.body.tools, defined?.overhead]).toEqual([tools, (plain?.overhead ?? 0) + 4096]);
  });

  test('of Messages may fill the cache and ask for no reply', () => {
    const asked = { max_tokens: 0, thinking: { type: 'adaptive' } };
    expect(bound(messages, asked)).toMatchObject({ body: asked, allowance: 0 });
  });

  test("of Responses gets the runner's settings, and loses what costs more", () => {
    const tool = { type: 'function', name: 'f' };
    const asked = {
      ...{ input: 'Hello', store: true, service_tier: 'priority', max_output_tokens: 99_999, temperature: 1 },
      ...{ tools: [tool, { type: 'web_search' }], reasoning: { effort: 'max', mode: 'pro', summary: 'auto' } },
      ...{ prompt_cache_key: 'k', prompt_cache_options: { mode: 'explicit', ttl: '12h' } },
    };
    const { body, removed } = bound(responses, asked, { reasoningEffort: 'low', temperature: 0 }) as Bounded;
    expect(body).toEqual({
      ...{ model: 'm', input: [HELLO], store: false, max_output_tokens: 4096, temperature: 0, tools: [tool] },
      ...{
        reasoning: { effort: 'low', summary: 'auto' },
        prompt_cache_key: 'k',
        prompt_cache_options: { mode: 'explicit' },
      },
    });
    expect(removed).toEqual(["The provider's own tool web_search", 'The field service_tier']);
  });

  test('of Responses names no reasoning that the provider would look up', () => {
    const [bare, whole] = [
      { type: 'reasoning', summary: [] },
      { type: 'reasoning', id: 'rs_2', encrypted_content: 'e' },
    ];
    expect((bound(responses, { input: [{ ...bare, id: 'rs_1' }, whole] }) as Bounded).body.input).toEqual([
      bare,
      whole,
    ]);
  });

  test.each<[Protocol, object]>([
    [
      responses,
      {
        input: [{ type: 'function_call_output', call_id: 'c', output: [{ type: 'input_image', image_url: 'PIXELS' }] }],
      },
    ],
    [
      messages,
      { messages: user({ type: 'tool_result', tool_use_id: 'c', content: [{ type: 'image', source: 'PIXELS' }] }) },
    ],
  ])("has words in place of a picture in a tool's result: %#", (protocol, fields) => {
    const { body, removed } = bound(protocol, fields) as Bounded;
    expect([JSON.stringify(body), removed]).toEqual([
      expect.stringContaining('was left out'),
      [expect.stringContaining('picture')],
    ]);
    expect(JSON.stringify(body)).not.toContain('PIXELS');
  });

  test.each<[object | undefined, Flags, object | undefined]>([
    [{ type: 'adaptive' }, {}, { type: 'adaptive' }],
    [{ type: 'adaptive' }, { thinking: 'on' }, { type: 'adaptive' }],
    [{ type: 'adaptive' }, { thinking: 'off' }, { type: 'disabled' }],
    [undefined, { thinking: 'on' }, { type: 'enabled', budget_tokens: 2048 }],
    [{ type: 'enabled', budget_tokens: 31_999 }, {}, { type: 'enabled', budget_tokens: 2048 }],
    [{ type: 'enabled', budget_tokens: 31_999 }, { maxOutputTokens: 1000 }, undefined],
  ])('of Messages that thinks by %j under %j thinks by %j', (thinking, flags, expected) => {
    const clearing = { edits: [{ type: 'clear_thinking_20251015' }] };
    const { body } = bound(messages, { max_tokens: 32_000, thinking, context_management: clearing }, flags) as Bounded;
    const thinks = expected !== undefined && flags.thinking !== 'off';
    expect([body.thinking, body.context_management]).toEqual([expected, thinks ? clearing : undefined]);
  });

  test('of Messages reserves a tool again for each reference to it', () => {
    const tools = [{ name: 'big', description: 'x'.repeat(5000) }];
    const content = Array(3).fill({ type: 'tool_reference', tool_name: 'big' });
    const { overhead } = bound(messages, { tools, messages: user({ type: 'tool_result', content }) }) as Bounded;
    expect(overhead).toBeGreaterThan(15_000);
  });
});

describe('a response', () => {
  const delivered = (body: string | null, status = 200) => ({
    status,
    body,
    requestId: null,
    retryAfter: null,
    fault: null,
    ms: 0,
  });
  const asked = { request: '', provider: null, policy: { thinking: null } };
  const failed = (code: string, fields = {}) =>
    responsesReply(HI, 1, { status: 'failed', error: { code, message: 'No.' }, usage: null, ...fields }).events;
  const incomplete = (reason: string) =>
    responsesReply(HI, 1, { status: 'incomplete', incomplete_details: { reason } }).events;
  const error = (fields: object) => toEvent({ type: 'error', ...fields });
  const overloaded = { error: { type: 'overloaded_error', message: 'Overloaded' } };
  const firstAndLast = (events: string[]) => [events[0] ?? '', events.at(-1) ?? ''];

  test.each<[Protocol, string[], string, string | undefined]>([
    [responses, responsesReply(HI, 1, {}).events, 'text', undefined],
    [responses, incomplete('max_output_tokens'), 'truncated', 'allowance-used'],
    [responses, incomplete('content_filter'), 'refused', 'filtered'],
    [responses, failed('server_error'), 'uncertain', 'provider-error'],
    [responses, firstAndLast(failed('rate_limit_exceeded', { output: [] })), 'refused', 'rate-limited'],
    [responses, firstAndLast(failed('context_length_exceeded', { output: [] })), 'refused', 'too-long'],
    [responses, firstAndLast(failed('insufficient_quota', { output: [] })), 'refused', 'no-funds'],
    [responses, firstAndLast(failed('credit_balance_exhausted', { output: [] })), 'refused', 'no-funds'],
    [responses, firstAndLast(failed('project_spend_limit_exceeded', { output: [] })), 'refused', 'budget-exhausted'],
    [responses, failed('bio_policy'), 'refused', 'filtered'],
    [messages, messagesReply(HI, 1, { stop_reason: 'schema_enforcement_failed' }).events, 'uncertain', 'aborted'],
    // The model had begun, so it is not free.
    [responses, failed('rate_limit_exceeded', { output: [] }), 'uncertain', 'provider-error'],
    [responses, [error({ code: 'server_error', message: 'No.' })], 'uncertain', 'provider-error'],
    [responses, responsesReply(HI).events.slice(0, -1), 'uncertain', 'cut-reply'],
    [messages, messagesReply(HI, 1, { stop_reason: 'max_tokens' }).events, 'truncated', 'allowance-used'],
    [messages, messagesReply(HI, 1, { stop_reason: 'refusal' }).events, 'refused', 'model-refused'],
    [messages, [...messagesReply(HI).events.slice(0, 3), error(overloaded)], 'uncertain', 'provider-error'],
    [messages, messagesReply(HI).events.slice(0, 1), 'uncertain', 'cut-reply'],
  ])('that is streamed reads the same once condensed: %#', (protocol, events, kind, reason) => {
    const read = (body: string | null) => readDelivery(delivered(body), 3, { ...asked, protocol: protocol.name });
    const reading = read(events.join(''));
    expect([reading.kind, 'reason' in reading ? reading.reason : undefined]).toEqual([kind, reason]);
    expect(read(condenseReply(protocol, events.join('')))).toEqual(reading);
  });

  test.each([
    [400, 'prompt is too long: 250000 tokens > 200000 maximum', 'too-long'],
    [400, 'Your credit balance is too low', 'no-funds'],
    [400, 'You have reached your specified workspace API usage limits.', 'budget-exhausted'],
    [529, 'Overloaded', 'server-error'],
  ])("with Anthropic's error %i, %s, is %s", (status, message, reason) => {
    const body = JSON.stringify({ type: 'error', error: { type: 'some_error', message } });
    expect(readDelivery(delivered(body, status), 3, { ...asked, protocol: 'messages' })).toMatchObject({ reason });
  });

  test.each([
    [{ type: 'rate_limit_error', details: { error_code: 'enforced_spend_limit_reached' } }, 'budget-exhausted'],
    [{ code: 'organization_usage_limit_exceeded' }, 'budget-exhausted'],
    [{ type: 'insufficient_quota', code: 'api_key_spend_limit_exceeded' }, 'budget-exhausted'],
    [{ code: 'credit_balance_exhausted' }, 'no-funds'],
    [{ code: 'rate_limit_exceeded' }, 'rate-limited'],
  ])('of HTTP 429 with %j is %s', (fields, reason) => {
    const delivery = delivered(JSON.stringify({ error: { message: 'No.', ...fields } }), 429);
    expect(readDelivery(delivery, 3, asked)).toMatchObject({ reason, detail: expect.stringContaining('429: No.') });
  });

  test("that Anthropic's model refused gives its explanation", () => {
    const fields = { stop_reason: 'refusal', stop_details: { type: 'refusal', explanation: 'Out of bounds.' } };
    const delivery = delivered(JSON.stringify(messagesReply(HI, 1, fields).whole));
    expect(readDelivery(delivery, 3, { ...asked, protocol: 'messages' })).toMatchObject({
      detail: expect.stringContaining('Out of bounds.'),
    });
  });

  test.each([
    [messages, messagesReply],
    [responses, responsesReply],
  ])('to a prompt that Ollama cut is not scored: %#', ({ name, conversation }, reply) => {
    const request = JSON.stringify({ [conversation]: [{ role: 'user', content: 'word '.repeat(6000) }] });
    const reading = readDelivery(delivered(reply(HI).events.join('')), 3, {
      ...asked,
      request,
      provider: 'ollama',
      protocol: name,
    });
    expect(reading).toMatchObject({ reason: 'prompt-cut' });
  });

  test('that was stored under rules 2 still counts no write to the cache', () => {
    const read = (rules: 2 | 3) =>
      readDelivery(delivered(JSON.stringify(chatReply(HI).whole)), rules, asked).usage?.written;
    expect([read(2), read(3)]).toEqual([undefined, 300]);
  });
});
