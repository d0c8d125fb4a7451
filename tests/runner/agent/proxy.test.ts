import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { condenseReply } from '../../../shared/derive/agent/trajectory.ts';
import { chat } from '../../../shared/derive/protocols/chat.ts';
import { bodyOf } from '../../../shared/derive/response/rules-2.ts';
import { event, streamed, toolCall } from '../../support/agent.ts';
import { completion } from '../../support/model-server.ts';
import { KEY, openProxy } from '../../support/proxy.ts';

const HELLO = { model: 'any', messages: [{ role: 'user' as const, content: 'Hello' }] };

test("it lists the one model, and sets the model, the allowance and the policy's settings", async () => {
  const { client, server } = await openProxy(() => 'Hi', { temperature: 0.2, thinking: 'off' });
  expect((await client.models.list()).data.map(({ id }) => id)).toEqual(['test-model']);
  const wishes = {
    max_completion_tokens: 99_999,
    temperature: 1,
    service_tier: 'priority',
    reasoning_effort: 'high',
  } as const;
  await client.chat.completions.create({ ...HELLO, ...wishes, stop: ['x'] });
  await client.chat.completions.create({ ...HELLO, max_tokens: 10 });
  const ours = { ...HELLO, model: 'test-model', temperature: 0.2, chat_template_kwargs: { enable_thinking: false } };
  expect(server.heard.map(({ body }) => body)).toEqual([
    { ...ours, max_tokens: 1000, stop: ['x'] },
    { ...ours, max_tokens: 10 },
  ]);
});

test.each<[string, unknown, number, RegExp, string?]>([
  ['another route', HELLO, 404, /only POST \/v1\/chat\/completions.*not POST \/v1\/embeddings/, '/embeddings'],
  ['no JSON', '{', 400, /no chat request/],
  ['no messages', { messages: [] }, 400, /check its messages/],
  ['several choices', { ...HELLO, n: 5 }, 400, /More than one choice/],
  ['an image', { messages: [{ role: 'user', content: [{ type: 'image_url' }] }] }, 400, /An image/],
  ["a provider's tool", { ...HELLO, tools: [{ type: 'web_search' }] }, 400, /own tool/],
  ['a search', { ...HELLO, web_search_options: {} }, 400, /web_search_options/],
  ['deep nesting', `{"messages":[{"role":"user","x":${'['.repeat(9999)}${']'.repeat(9999)}}]}`, 400, /nests deeper/],
  ['17 MiB', ' '.repeat(17 * 2 ** 20), 413, /16 MiB/],
])('%s is refused with a message, and nothing is sent', async (_name, body, status, message, path) => {
  const { post, server, proxy } = await openProxy(() => 'Hi');
  const response = await post(body, path);
  expect([response.status, (await response.json()).error.message]).toEqual([status, expect.stringMatching(message)]);
  expect([server.lines, proxy.refused]).toMatchObject([[], [{ count: 1 }]]);
});

test('a stream of tool calls is passed on, charged by its usage, and reads the same as one event', async () => {
  const deltas = [{ content: `The key is ${KEY}` }, ...toolCall('t1', 'bash', { command: 'ls -l' })];
  const { client, server, calls } = await openProxy(() => streamed(deltas, 'tool_calls'));
  const stream = client.chat.completions.stream(HELLO).on('chunk', ({ choices }) => expect(choices).toHaveLength(1));
  const message = {
    content: 'The key is [key removed]',
    tool_calls: [{ id: 't1', function: { arguments: '{"command":"ls -l"}' } }],
  };
  expect(await stream.finalMessage()).toMatchObject(message);
  expect(server.heard[0]?.body.stream_options).toEqual({ include_usage: true });
  const [{ settled, delivery } = {}] = calls();
  expect(settled).toMatchObject({ reason: 'answered', finishReason: 'tool_calls', chargedUsd: '0.0002' });
  expect(bodyOf(delivery?.body ?? null)).toMatchObject({ choices: [{ message }] });
  expect(bodyOf(condenseReply(chat, delivery?.body ?? null))).toEqual(bodyOf(delivery?.body ?? null));
});

test.each(['destroy', 'end'] as const)(
  'a stream that the server cuts by %s stays charged, and fails at the agent',
  async (cut) => {
    let heard = () => {};
    const { client, used, calls } = await openProxy(() => (response) => {
      response
        .writeHead(200, { 'content-type': 'text/event-stream' })
        .write(event({ choices: [{ delta: { content: 'Ha' } }] }));
      heard = () => void response[cut]();
    });
    // The server waits for the agent, so this also shows that pieces are passed on as they come.
    const reading = async () => {
      for await (const _ of await client.chat.completions.create({ ...HELLO, stream: true })) heard();
    };
    await expect(reading()).rejects.toThrow();
    expect([calls()[0]?.settled?.reason, used().reserved]).toEqual(['cut-reply', 10n ** 10n]);
  },
);

test('a call that the agent gives up is still stored and settled', async () => {
  const leaving = new AbortController();
  const { client, proxy, calls } = await openProxy(() => {
    leaving.abort();
    return sleep(50, 'Hi');
  });
  await expect(client.chat.completions.create(HELLO, { signal: leaving.signal })).rejects.toThrow();
  await proxy.drain();
  expect(calls()).toMatchObject([{ settled: { reason: 'answered', chargedUsd: '0.0002' } }]);
});

test("an agent's retries are new calls, and past a limit it gets an error that it does not retry", async () => {
  const busy = { status: 429, headers: { 'retry-after': '0' }, body: { error: { message: 'Slow down' } } };
  const { client, server, proxy, calls } = await openProxy(({ index }) => (index < 2 ? busy : 'Hi'), {
    maxRunCalls: 3,
  });
  await client.chat.completions.create(HELLO);
  await expect(client.chat.completions.create(HELLO)).rejects.toMatchObject({ status: 403 });
  expect(calls().map(({ settled }) => settled?.status)).toEqual([429, 429, 200]);
  expect([server.heard.length, proxy.stop?.reason, proxy.refused]).toMatchObject([3, 'max-run-calls', [{ count: 1 }]]);
});

test.each([
  [{ maxUsd: '0.075' }, 'cap-usd'],
  [{ maxRunUsd: '0.075' }, 'max-run-usd'],
  [{ maxCalls: 7 }, 'cap-calls'],
  [{ maxRunCalls: 7 }, 'max-run-calls'],
])('200 calls at once cannot pass %j', async (limit, reason) => {
  const usage = { prompt_tokens: 10, completion_tokens: 1000 };
  const { post, server, proxy, used } = await openProxy(() => sleep(20, { body: completion('Hi', { usage }) }), limit);
  const statuses = await Promise.all(Array.from({ length: 200 }, async () => (await post(HELLO)).status));
  expect([statuses.filter((status) => status === 403).length, server.heard.length]).toEqual([193, 7]);
  expect([proxy.stop?.reason, used().counted]).toEqual([reason, 7n * 10n ** 10n]);
  expect(server.mostAtOnce).toBeLessThanOrEqual(4);
});
