import { describe, expect, test, vi } from 'vitest';
import { exitStatusOf } from '../../../runner/src/campaign/result.ts';
import { PAID, RIGHT, useCampaigns, WRONG } from '../../support/campaign.ts';
import { completion, type Response, startModelServer } from '../../support/model-server.ts';
import { sumSource } from '../../support/sum-tasks.ts';

const setUp = useCampaigns();
const KEY = 'pd-test/0123456789abcdef';

const cut: Response = (response) => {
  response.writeHead(200, { 'content-length': 5000 }).write('{"choices": [', () => response.destroy());
};
const thinks = (reasoning: string, content: unknown): Response => {
  const message = { role: 'assistant', content, reasoning, reasoning_content: reasoning };
  return { body: completion(null, { choices: [{ index: 0, message, finish_reason: 'stop' }] }) };
};
const stalls: Response = (response) => response.writeHead(200).write('{"choices": [');

describe('a call that gives no answer', () => {
  test.each<[string, Response, string, string, RegExp]>([
    ['429', { status: 429, body: { detail: 'Slow down' } }, 'refused', 'rate-limited', /Slow down.*--retry-refused/],
    ['400', { status: 400, body: { error: { message: 'No such field' } } }, 'refused', 'bad-request', /No such field/],
    ['overflow', { status: 400, body: { error: 'exceeds the context size' } }, 'refused', 'too-long', /larger context/],
    ['500', { status: 500, body: 'Oops' }, 'uncertain', 'server-error', /HTTP 500.*not sent again/],
    ['408', { status: 408, body: '' }, 'uncertain', 'server-error', /HTTP 408/],
    ['529', { status: 529, body: { detail: 'Overloaded' } }, 'uncertain', 'server-error', /Overloaded/],
    ['HTML', { body: '<html>Sign in</html>' }, 'uncertain', 'not-json', /--base-url/],
    ['cut body', cut, 'uncertain', 'cut-reply', /middle of the reply/],
    ['reset', (response) => response.destroy(), 'uncertain', 'connection-lost', /before a reply/],
    ['hang', () => {}, 'uncertain', 'timeout', /--timeout/],
    ['hang after the headers', stalls, 'uncertain', 'timeout', /--timeout/],
    ['empty choices', { body: completion('', { choices: [] }) }, 'uncertain', 'no-choices', /no message/],
    ['17 MiB', { body: ' '.repeat(17 * 2 ** 20) }, 'uncertain', 'oversized-reply', /--base-url/],
    ['filtered', { body: completion(RIGHT, { finish: 'content_filter' }) }, 'refused', 'filtered', /Reword/],
    ['code only in reasoning', thinks(RIGHT, null), 'rejected', 'empty-reply', /--thinking off/],
    ['null content', { body: completion(null) }, 'rejected', 'empty-reply', /--thinking off/],
    ['only reasoning', { body: completion(null, { finish: 'length' }) }, 'truncated', 'allowance-used', /--max-output/],
    ['whole code, cut off', { body: completion(RIGHT, { finish: 'length' }) }, 'truncated', 'allowance-used', /Raise/],
  ])('%s', async (_name, response, outcome, reason, wayOut) => {
    const { ask, server, budget } = await setUp(() => response);
    const { runs } = await ask({ ...PAID, maxUsd: '1', timeout: reason === 'timeout' ? 2 : 100 });
    expect(runs).toMatchObject([{ outcome, reason, detail: expect.stringMatching(wayOut), attempts: [{ outcome }] }]);
    expect(server.heard).toHaveLength(1);
    const { reservedUsd, estimatedUsd } = await budget();
    expect(reservedUsd !== '0').toBe(outcome === 'uncertain');
    expect(estimatedUsd).toBe(['truncated', 'rejected'].includes(outcome) || reason === 'filtered' ? '0.00014' : '0');
  });

  test.each([
    [401, 'bad-key', /Correct the key/],
    [402, 'no-funds', /Add some/],
    [403, 'forbidden', /permissions/],
    [404, 'unknown-model', /Check --model/],
  ])('%i stops the campaign at its first call, and resume sends it again', async (status, reason, wayOut) => {
    const { ask, resume, server, recorded } = await setUp(() => ({ status, body: { detail: 'No' } }), 3);
    const stopped = await ask({ parallel: 3 });
    expect(stopped.runs.map(({ outcome }) => outcome)).toEqual(['refused', 'not-run', 'not-run']);
    expect([stopped.stopped?.reason, exitStatusOf(stopped), server.heard.length]).toEqual([reason, 3, 1]);
    expect(stopped.stopped?.message).toMatch(wayOut);
    server.respond = () => RIGHT;
    const resumed = await resume();
    expect([exitStatusOf(resumed), server.heard.length]).toEqual([0, 4]);
    const { attempts } = await recorded(resumed.runs[0]?.id);
    expect(attempts[0]?.calls.map((call) => call.reason)).toEqual([reason, 'answered']);
  });

  test('a server that is down was never sent anything, and resume finds it on its new port', async () => {
    const { ask, resume, server, budget } = await setUp(() => RIGHT);
    const gone = await startModelServer(() => RIGHT);
    await gone.close();
    expect((await ask({ baseUrl: gone.url })).runs).toMatchObject([{ outcome: 'refused', reason: 'unreachable' }]);
    expect(await budget()).toMatchObject({ calls: 0, tokens: 0 });
    expect((await resume({ baseUrl: server.url })).runs).toMatchObject([{ outcome: 'passed' }]);
  });

  test('a redirect is not followed', async () => {
    const other = await setUp(() => RIGHT);
    const location = `${other.server.url}/chat/completions`;
    const { ask } = await setUp(() => ({ status: 307, headers: { location }, body: '' }));
    expect((await ask()).runs).toMatchObject([{ outcome: 'refused', reason: 'redirect' }]);
    expect(other.server.lines).toEqual([]);
  });

  test('ten failures in a row stop the campaign before they use up its budget', async () => {
    const { ask, server } = await setUp(() => ({ status: 503, body: '' }));
    expect((await ask({ samples: 12 })).stopped?.reason).toBe('provider-failing');
    expect(server.heard).toHaveLength(10);
  });

  test('--retry-refused waits out a 429 so many times, and records each try', async () => {
    const busy = { status: 429, headers: { 'retry-after': '0' }, body: '' };
    const { ask, resume, server, recorded } = await setUp(({ index }) => (index < 4 ? busy : RIGHT));
    expect((await ask({ retryRefused: 2 })).runs).toMatchObject([{ outcome: 'refused' }]);
    expect(server.heard).toHaveLength(3);
    await resume();
    expect((await recorded()).attempts[0]?.calls.map(({ status }) => status)).toEqual([429, 429, 429, 429, 200]);
  });
});

test.each([
  ['text', RIGHT],
  ['parts', [{ type: 'text', text: RIGHT }]],
])('an answer in %s is taken exactly, without the draft in its reasoning', async (_name, content) => {
  const { ask, recorded } = await setUp(() => thinks(WRONG, content));
  await ask();
  expect((await recorded()).attempts).toMatchObject([
    { proposal: { files: { 'sums.py': sumSource('return a + b') } } },
  ]);
});

describe('the request', () => {
  test('is recorded as it was sent, with its settings, and the reply as it came', async () => {
    const body = JSON.stringify(completion(RIGHT), null, 1);
    const { ask, server, recorded } = await setUp(() => ({ headers: { 'x-request-id': 'req-7' }, body }));
    await ask({ temperature: 0, thinking: 'off', maxOutputTokens: 300 });
    expect(server.heard[0]?.body).toMatchObject({
      ...{ model: 'test-model', max_tokens: 300, temperature: 0 },
      chat_template_kwargs: { enable_thinking: false },
    });
    expect(await recorded()).toMatchObject({
      origin: 'live',
      policy: { maxOutputTokens: 300, temperature: 0, thinking: 'off' },
      attempts: [{ exchange: { request: server.heard[0]?.text, reply: body }, calls: [{ requestId: 'req-7' }] }],
    });
  });

  test("carries nothing of OpenAI's variables to another host", async () => {
    for (const name of ['API_KEY', 'ORG_ID', 'PROJECT_ID', 'ADMIN_KEY'])
      vi.stubEnv(`OPENAI_${name}`, `planted-${name}`);
    vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'Authorization: Bearer planted-header');
    vi.stubEnv('MY_KEY', KEY);
    const { ask, server } = await setUp(() => RIGHT);
    await ask();
    await ask({ apiKeyEnv: 'MY_KEY' });
    expect(server.heard.map(({ headers }) => headers.authorization)).toEqual([undefined, `Bearer ${KEY}`]);
    expect(JSON.stringify(server.heard)).not.toContain('planted');
  });

  test("names its allowance as OpenAI's models want it", async () => {
    vi.stubEnv('OPENAI_API_KEY', KEY);
    const { ask, server } = await setUp(() => RIGHT);
    await ask({ provider: 'openai', allowPaid: true, maxCalls: 1 });
    expect(server.heard[0]?.body).toHaveProperty('max_completion_tokens', 4096);
    expect(server.heard[0]?.body).not.toHaveProperty('max_tokens');
  });
});
