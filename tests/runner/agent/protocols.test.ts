import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { condenseReply } from '../../../shared/derive/agent/trajectory.ts';
import { withCacheWrites } from '../../../shared/derive/price.ts';
import { completionOf, PROTOCOLS } from '../../../shared/derive/protocols/registry.ts';
import { KEY, openProxy } from '../../support/proxy.ts';
import { play, REPLIES } from '../../support/stand-in-model.ts';

const MESSAGES = [{ role: 'user', content: 'Hello' }];
const PRICE = withCacheWrites({ input: '4', output: '20', cached: '0.4', readAt: null });
const STREAM = { 'content-type': 'text/event-stream' };

describe.each(PROTOCOLS)('on $name', (protocol) => {
  const { name, route, conversation } = protocol;
  const hello = (fields = {}) => ({ model: 'any', [conversation]: MESSAGES, ...fields });

  test.each([true, false])(
    'a reply passes unchanged, and each kind of token has its price (stream: %s)',
    async (stream) => {
      const { post, server, calls, meter } = await openProxy((heard) => play(heard, { run: 'ls' }), { price: PRICE });
      const text = await (await post(hello({ stream }), route)).text();
      const { whole, events } = REPLIES[name]({ run: 'ls' });
      expect([text, server.lines]).toEqual([stream ? events.join('') : JSON.stringify(whole), [`POST /v1${route}`]]);
      const [call] = calls();
      expect(call?.settled).toMatchObject({
        ...{ reason: 'answered', finishReason: 'tool_calls', chargedUsd: '0.00254' },
        usage: { input: 1000, cached: 600, written: 300, output: 20 },
      });
      expect(call?.settled?.protocol).toBe(name === 'chat' ? undefined : name);
      // All of its input is reserved at the price of a write.
      expect(call?.usd).toBe((BigInt((call?.tokens ?? 0) - 1000) * 5n + 20_000n) * 10n ** 6n);
      expect(completionOf(protocol, condenseReply(protocol, text))).toEqual(completionOf(protocol, text));
      // A runner that died before it settled reads the stored reply in the same way.
      expect(meter.read(call && { ...call, settled: null })?.usage).toEqual(call?.settled?.usage);
    },
  );

  test('200 calls at once cannot pass the cap', async () => {
    const usage = { prompt_tokens: 10, completion_tokens: 1000, input_tokens: 10, output_tokens: 1000 };
    const { post, server, used } = await openProxy((heard) => sleep(20, play(heard, { say: 'Hi' }, { usage })), {
      maxUsd: '0.075',
      parallel: 200,
    });
    const statuses = await Promise.all(
      Array.from({ length: 200 }, async (_, place) => (await post(hello({ stream: place % 2 === 0 }), route)).status),
    );
    expect([statuses.filter((status) => status === 403).length, server.heard.length]).toEqual([193, 7]);
    expect(used().counted).toBe(7n * 10n ** 10n);
  });

  test.each(['destroy', 'end'] as const)(
    'a stream that is cut by %s stays charged, and fails at the agent',
    async (cut) => {
      let heard = () => {};
      const { events } = REPLIES[name]({ say: 'Half of it' });
      const { post, used, calls } = await openProxy(() => (response) => {
        response.writeHead(200, STREAM).write(events.slice(0, name === 'chat' ? 1 : -1).join(''));
        heard = () => void response[cut]();
      });
      const response = await post(hello({ stream: true }), route);
      heard();
      await expect(response.text()).rejects.toThrow();
      expect([calls()[0]?.settled, used().reserved]).toMatchObject([{ reason: 'cut-reply', usage: null }, 10n ** 10n]);
    },
  );

  test("no id of the agent's is sent or stored, and the record says what was taken out", async () => {
    const { post, server, proxy, calls } = await openProxy((heard) => play(heard, { say: 'Hi' }));
    const ids = { metadata: { user_id: 'device-1' }, user: 'device-1', client_metadata: { id: 'device-1' } };
    await post(hello(ids), route, {
      'session-id': 'device-1',
      authorization: 'Bearer device-1',
      'x-api-key': 'device-1',
    });
    expect(JSON.stringify([server.heard, calls()[0]?.delivery])).not.toContain('device-1');
    expect(proxy.removed).toEqual(Object.keys(ids).map((field) => ({ message: `The field ${field}`, count: 1 })));
  });
});

test("Anthropic's headers reach it, but for the beta that raises the price", async () => {
  const { post, server, proxy } = await openProxy((heard) => play(heard, { say: 'Hi' }));
  await post({ messages: MESSAGES }, '/messages?beta=true', {
    'anthropic-beta': 'effort-1, context-1m-2025-08-07,other-2',
  });
  expect([server.heard[0]?.headers, proxy.removed]).toMatchObject([
    { 'x-api-key': KEY, 'anthropic-version': '2023-06-01', 'anthropic-beta': 'effort-1,other-2' },
    [{ message: 'The beta context-1m' }],
  ]);
});

test("OpenAI's own client reads a stream of the Responses API", async () => {
  const { client } = await openProxy((heard) => play(heard, { say: 'Hi' }));
  const { output } = await client.responses.stream({ model: 'any', input: 'Hello' }).finalResponse();
  expect(output[1]).toMatchObject({ content: [{ text: 'Hi' }] });
});

test('a cache that lasts an hour is reserved and charged at twice the price of input', async () => {
  const usage = {
    ...{ input_tokens: 0, output_tokens: 10, cache_creation_input_tokens: 1000 },
    cache_creation: { ephemeral_1h_input_tokens: 400, ephemeral_5m_input_tokens: 600 },
  };
  const { post, calls } = await openProxy((heard) => play(heard, { say: 'Hi' }, { usage }), { price: PRICE });
  await (
    await post({ messages: MESSAGES, stream: true, cache_control: { type: 'ephemeral', ttl: '1h' } }, '/messages')
  ).text();
  const [call] = calls();
  expect([call?.settled?.chargedUsd, call?.usd]).toEqual([
    '0.0064',
    (BigInt((call?.tokens ?? 0) - 1000) * 8n + 20_000n) * 10n ** 6n,
  ]);
});
