import { describe, expect, test, vi } from 'vitest';
import type { AskFlags } from '../../../runner/src/cli/ask-model.ts';
import { providerLabel, toEndpoint } from '../../../runner/src/metering/endpoint.ts';
import { profileOf } from '../../../runner/src/metering/profiles.ts';
import { readDelivery } from '../../../shared/derive/delivery.ts';
import { isDecided } from '../../../shared/judge/outcome.ts';
import { PAID, RIGHT, useCampaigns, WRONG } from '../../support/campaign.ts';
import { completion, type Response } from '../../support/model-server.ts';
import { sumTasks } from '../../support/sum-tasks.ts';

const setUp = useCampaigns();
const KEY = 'pd-test/0123456789abcdef';
const choice = (fields: object) => ({ body: completion(null, { choices: [{ index: 0, ...fields }] }) });
const failing = (status: number, error: object): Response => ({ status, body: { error } });

describe('the worth of the calls served stays under the cap', () => {
  const counts = { prompt_tokens: 100, completion_tokens: 10 };
  const thought = { completion_tokens_details: { reasoning_tokens: 990 } };
  // At $10 for a million output tokens and free input, each of these calls is worth one cent.
  test.each([
    ['OpenAI', { prompt_tokens: 100, completion_tokens: 1000, total_tokens: 1100, ...thought }],
    ['Gemini', { ...counts, total_tokens: 1100 }],
    ['xAI', { ...counts, total_tokens: 1100, ...thought }],
    ['thinking apart, and no total', { ...counts, ...thought }],
    ['OpenRouter, routed to a dearer provider', { ...counts, total_tokens: 110, cost: 0.01 }],
    ['DeepSeek', { prompt_tokens: 100, completion_tokens: 1000, prompt_cache_hit_tokens: 64 }],
    ['vLLM', { prompt_tokens: 100, completion_tokens: 1000, total_tokens: null, prompt_tokens_details: null }],
    ['zeros', { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 }],
  ])('%s', async (_name, usage) => {
    const { ask, server, budget } = await setUp(() => ({ body: completion('CLARIFY: Which?', { usage }) }));
    const price = { input: '0', output: '10', readAt: null };
    const { stopped } = await ask({ price, allowPaid: true, maxOutputTokens: 1000, maxUsd: '0.035', samples: 9 });
    expect([stopped?.reason, server.heard.length, (await budget()).countedUsd]).toEqual(['cap-usd', 3, '0.03']);
  });

  test('thinking beyond the allowance is charged, and stops the campaign after its first call', async () => {
    const usage = { ...counts, total_tokens: 9100 };
    const { ask, server, budget } = await setUp(() => ({ body: completion(RIGHT, { usage }) }), 3);
    const { stopped } = await ask({ ...PAID, maxOutputTokens: 1000, maxUsd: '0.1', parallel: 3 });
    expect([stopped?.reason, server.heard.length, (await budget()).countedUsd]).toEqual(['overrun', 1, '0.0181']);
  });

  test('cached input has its own price', async () => {
    const usage = { ...counts, prompt_tokens_details: { cached_tokens: 80 } };
    const { ask, recorded, publishAndVerify } = await setUp(() => ({ body: completion(RIGHT, { usage }) }));
    await ask({ allowPaid: true, maxUsd: '1', price: { ...PAID.price, cached: '0.1' } });
    expect((await recorded()).attempts[0]?.calls).toMatchObject([{ usage: { cached: 80 }, chargedUsd: '0.000048' }]);
    expect((await publishAndVerify()).problems).toEqual([]);
  });
});

describe("a provider's fault is not scored", () => {
  const partial = { role: 'assistant', content: WRONG };
  const gemini = (error: object): Response => ({ status: 400, body: [{ error: { code: 400, ...error } }] });
  // `free` costs nothing, `usage` is charged by its usage, and `held` keeps its reservation.
  test.each<[string, Response, string, 'free' | 'usage' | 'held', RegExp]>([
    ["Gemini's bad key", gemini({ message: 'API key not valid.' }), 'bad-key', 'free', /not valid.*Correct the key/],
    ["Gemini's unknown field", gemini({ message: 'Unknown name "x"' }), 'bad-request', 'free', /Unknown name "x"/],
    ['a 429 inside 200', failing(200, { code: 429, message: 'Slow' }), 'rate-limited', 'free', /--retry-refused/],
    ['a 502 inside 200', failing(200, { code: 502, message: 'Gone' }), 'provider-error', 'held', /Gone/],
    [
      'an error in the choice',
      choice({ message: partial, finish_reason: 'error', error: { code: 429, message: 'Gone' } }),
      ...(['provider-error', 'held', /Gone/] as const),
    ],
    ["vLLM's abort", choice({ message: partial, finish_reason: 'abort' }), 'aborted', 'held', /anew/],
    [
      "DeepSeek's abort",
      choice({ message: partial, finish_reason: 'insufficient_system_resource' }),
      ...(['aborted', 'held', /less busy/] as const),
    ],
    ['a refusal', choice({ message: { content: null, refusal: 'I cannot.' } }), 'model-refused', 'usage', /I cannot/],
    ['moderation', failing(403, { metadata: { flagged_input: 'x' } }), 'moderated', 'free', /Reword/],
    ['overflow', failing(400, { message: 'prompt is too long: 9 > 8' }), 'too-long', 'free', /larger context/],
    ['a budget, as 422', failing(422, { type: 'budget_exceeded' }), 'budget-exhausted', 'free', /Raise it/],
    ['a budget, as 429', failing(429, { type: 'budget_exceeded' }), 'budget-exhausted', 'free', /Raise it/],
    ['loading', failing(503, { message: 'Loading model' }), 'model-loading', 'free', /when it is ready/],
  ])('%s', async (_name, response, reason, charge, wayOut) => {
    const { ask, resume, budget, server, recorded, publishAndVerify } = await setUp(() => response);
    const { runs, stopped } = await ask({ ...PAID, maxUsd: '1' });
    expect(runs).toMatchObject([{ reason, detail: expect.stringMatching(wayOut) }]);
    expect(isDecided(runs[0]?.outcome ?? 'failed')).toBe(false);
    expect(stopped !== null).toBe(['bad-key', 'budget-exhausted', 'model-loading'].includes(reason));
    const { reservedUsd, estimatedUsd } = await budget();
    expect([reservedUsd !== '0', estimatedUsd !== '0']).toEqual([charge === 'held', charge === 'usage']);
    await resume();
    expect(server.heard).toHaveLength(charge === 'free' && !['moderated', 'too-long'].includes(reason) ? 2 : 1);
    await resume({ close: true });
    expect((await recorded()).attempts[0]?.calls[0]).toMatchObject({ reason, rules: 3 });
    expect((await publishAndVerify()).problems).toEqual([]);
  });

  test('--retry-refused waits for a model that loads', async () => {
    const loading = { status: 503, headers: { 'retry-after': '0' }, body: { error: { message: 'Loading model' } } };
    const { ask } = await setUp(({ index }) => (index < 2 ? loading : RIGHT));
    expect(await ask({ retryRefused: 2 })).toMatchObject({ stopped: null, runs: [{ outcome: 'passed' }] });
  });

  test("a hang that the campaign's clock ends is a time-out", async () => {
    const { ask } = await setUp(() => () => {});
    const { runs } = await ask({ maxSeconds: 1 });
    expect(runs).toMatchObject([{ reason: 'timeout', detail: expect.stringContaining('The provider gave no') }]);
  });

  test.each([
    ['its first messages dropped', 900, 'prompt-cut'],
    ['cut to the context', 4096, 'prompt-cut'],
    ['read whole', 4400, 'wrong-value'],
  ])('a long prompt to Ollama, %s', async (_name, prompt_tokens, reason) => {
    const tasks = sumTasks(1);
    tasks['tasks/sum-0/start/sums.py'] += '# A note on the sum of two numbers.\n'.repeat(300);
    const fields = { system_fingerprint: 'fp_ollama', usage: { prompt_tokens, completion_tokens: 20 } };
    const { ask } = await setUp(() => ({ body: completion(WRONG, fields) }), tasks);
    expect((await ask({ approach: 'single' })).runs).toMatchObject([{ reason }]);
  });

  test('a stored call keeps the meaning that its own rules gave it', () => {
    const usage = { prompt_tokens: 9, completion_tokens: 1, total_tokens: 103 };
    const body = JSON.stringify(completion('words', { usage, finish: 'abort' }));
    const delivery = { status: 200, body, requestId: null, retryAfter: null, fault: null, ms: 1 };
    const asked = { request: '{}', provider: null, policy: { thinking: null } };
    expect(readDelivery(delivery, undefined, asked)).toMatchObject({ kind: 'text', usage: { output: 1 } });
    expect(readDelivery(delivery, 2, asked)).toMatchObject({ kind: 'uncertain', usage: { output: 94, reasoning: 93 } });
  });
});

describe('each provider is asked in its own dialect', () => {
  const routed = { provider: { require_parameters: true } };
  test.each<[AskFlags['provider'], Partial<AskFlags>, object]>([
    ['openrouter', { thinking: 'off' }, { max_tokens: 4096, reasoning: { enabled: false }, ...routed }],
    ['openrouter', { reasoningEffort: 'low' }, { max_tokens: 4096, reasoning: { effort: 'low' }, ...routed }],
    ['anthropic', { thinking: 'on' }, { max_tokens: 4096, thinking: { type: 'enabled', budget_tokens: 2048 } }],
    ['deepseek', { thinking: 'off' }, { max_tokens: 4096, thinking: { type: 'disabled' } }],
    ['gemini', { thinking: 'off' }, { max_tokens: 4096, reasoning_effort: 'none' }],
    ['azure', { reasoningEffort: 'high' }, { max_completion_tokens: 4096, reasoning_effort: 'high' }],
    ['llama.cpp', { reasoningEffort: 'low' }, { max_tokens: 4096, chat_template_kwargs: { reasoning_effort: 'low' } }],
  ])('%s with %j', async (provider, flags, fields) => {
    vi.stubEnv(profileOf(provider ?? null).keyEnv ?? 'UNUSED', KEY);
    const { ask, server, publishAndVerify } = await setUp(() => 'CLARIFY: Which?');
    await ask({ provider, allowPaid: true, maxCalls: 1, ...flags });
    expect(server.heard[0]?.body).toEqual({ model: 'test-model', messages: expect.any(Array), ...fields });
    expect((await publishAndVerify()).problems).toEqual([]);
  });

  test("Azure's address keeps its api-version, and its key has a header of its own", async () => {
    vi.stubEnv('AZURE_OPENAI_API_KEY', KEY);
    const { ask, server } = await setUp(() => RIGHT);
    const baseUrl = `${server.url}/chat/completions?api-version=2024-10-21`;
    await ask({ provider: 'azure', baseUrl, allowPaid: true, maxCalls: 1 });
    expect(server.lines).toEqual(['POST /v1/chat/completions?api-version=2024-10-21']);
    expect([server.heard[0]?.headers['api-key'], server.heard[0]?.headers.authorization]).toEqual([KEY, undefined]);
  });

  test("a known service is recognised by its address, and only Azure's hosts get Azure's key", () => {
    const at = (baseUrl: string, provider?: 'azure') => toEndpoint({ model: 'm', baseUrl, provider });
    expect(at('https://openrouter.ai/api/v1')).toMatchObject({ provider: 'openrouter', keyEnv: null });
    expect(providerLabel(at('https://acme.openai.azure.com/openai/v1', 'azure'))).toBe('azure');
    expect(() => at('https://openai.azure.com.example/v1', 'azure')).toThrow(/is the key for azure/);
    expect(() => toEndpoint({ model: 'm', provider: 'azure' })).toThrow(/needs --base-url/);
  });

  test.each<[Partial<AskFlags>, RegExp]>([
    [{ provider: 'anthropic', reasoningEffort: 'high' }, /ignores --reasoning-effort/],
    [{ provider: 'anthropic', temperature: 1.5 }, /1 or less/],
    [{ provider: 'anthropic', thinking: 'on', maxOutputTokens: 1000 }, /2048 or more/],
    [{ provider: 'deepseek', temperature: 0 }, /ignores --temperature/],
    [{ provider: 'deepseek', reasoningEffort: 'low' }, /high and max/],
    [{ thinking: 'off', reasoningEffort: 'low' }, /Give one of them/],
  ])('%j would not hold, and is refused', async (flags, message) => {
    const { ask, server } = await setUp(() => RIGHT);
    await expect(ask({ ...flags, allowPaid: true, maxCalls: 1 })).rejects.toThrow(message);
    expect(server.lines).toEqual([]);
  });

  test('a server that thinks although it was told not to is recorded so', async () => {
    const thinks = choice({ message: { content: RIGHT, reasoning_content: 'Hm.' }, finish_reason: 'stop' });
    const { ask, recorded } = await setUp(({ index }) => (index === 0 ? thinks : RIGHT));
    await ask({ thinking: 'off', samples: 2 });
    expect((await recorded()).attempts.map(({ calls }) => calls[0]?.ignored)).toEqual(['thinking', undefined]);
  });
});
