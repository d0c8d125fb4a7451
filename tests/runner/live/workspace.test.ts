import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { withoutResume } from '../../../runner/src/server/live/privacy.ts';
import { ADVICE_2 } from '../../../shared/derive/advice.ts';
import { HEADS_LIST } from '../../../shared/evidence/index/format.ts';
import { verifyEvidence } from '../../../shared/evidence/verify.ts';
import { LiveTask } from '../../../shared/live.ts';
import { RIGHT, WRONG } from '../../support/campaign.ts';
import { held, PATIENCE, setUpLive, tally } from '../../support/live.ts';
import { completion } from '../../support/model-server.ts';

const LIVE = ['--live', '--sandbox', 'wasm'];
/** Input is free and a call may put out 1,000 tokens, so a run's two calls can cost two cents. */
const PAID = ['--price', '0,10', '--max-output-tokens', '1000', '--allow-paid'];

test('a repair goes from its task to a bundle that verifies, and the key reaches only the model', async () => {
  const key = 'pd-live-0123456789abcdef';
  const { model, serve } = await setUpLive(({ isCorrection }) => ({
    headers: { 'x-request-id': key },
    body: completion(`Your key is ${key}\n${isCorrection ? RIGHT : WRONG}`),
  }));
  const live = await serve([...LIVE, ...PAID, '--max-usd', '1', '--api-key-env', 'MY_KEY'], { MY_KEY: key });
  expect([live.url.hostname, live.token?.length]).toEqual(['127.0.0.1', 48]);
  expect(await live.state()).toMatchObject({ public: false, paid: true, refusal: null, runs: [] });
  expect((await live.send('site.json')).json).toMatchObject({ live: true });

  const shown = await live.send('api/live/tasks/sum-1');
  expect(LiveTask.parse(shown.json).worstCase).toMatchObject({ calls: 2, usd: '0.02' });
  expect(shown.text).toContain('add(2, 2)');
  expect(shown.text).not.toContain('add(11, 3)');

  const run = await live.finished((await live.start('sum-1')).json.id);
  const attempt = ['requested', 'replied', 'checking'];
  expect(run.events.map(({ type }) => type)).toEqual(['started', ...attempt, 'failed', ...attempt, 'passed']);
  expect((await live.state()).runs).toEqual([{ ...run, key: expect.any(String) }]);
  expect(await verifyEvidence(live.source)).toMatchObject({ problems: [], runs: { unpublished: 1 } });

  await live.send(`evidence/${HEADS_LIST}`);
  const { subject } = JSON.parse((await live.send(`evidence/${run.bundle}/manifest.json`)).text);
  expect(subject).toContainEqual(expect.objectContaining({ name: 'run.json' }));
  for (const { name } of subject) expect((await live.send(`evidence/${run.bundle}/${name}`)).status).toBe(200);
  expect(model.heard.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill(`Bearer ${key}`));
  const { code, stdout, stderr } = await live.stop();
  const seen = [...live.received, stdout, stderr].join();
  expect(seen).toContain('Your key is [key removed]');
  expect(seen).not.toContain(key);
  expect(seen).not.toContain(model.url);
  expect(code).toBe(0);
});

test('only its own page, with the token and a listed id, starts a run', async () => {
  const { cwd, model, serve } = await setUpLive(() => RIGHT);
  const live = await serve(LIVE);
  const refusal = async (answer: ReturnType<typeof live.send>) => Object.keys(tally([await answer]))[0];
  const startWith = (headers: Record<string, string | undefined>) => refusal(live.start('sum-0', { headers }));
  const post = (body: object) =>
    refusal(live.send('api/live/runs', {}, JSON.stringify({ key: randomUUID(), ...body })));

  for (const authorization of [undefined, 'Bearer ', `Bearer ${'0'.repeat(48)}`]) {
    expect(await startWith({ authorization })).toBe('401 no-token');
    expect(await refusal(live.send('api/live', { authorization }))).toBe('401 no-token');
  }
  for (const origin of ['https://other.example', 'null', 'http://127.0.0.1:1']) {
    expect(await startWith({ origin })).toBe('403 wrong-origin');
  }
  expect(await startWith({ 'sec-fetch-site': 'cross-site' })).toBe('403 wrong-origin');
  for (const host of ['other.example', '127.0.0.1.other.example']) {
    expect(await startWith({ host, origin: `http://${host}` })).toBe('403 wrong-host');
    expect(await refusal(live.send(`evidence/${HEADS_LIST}`, { host }))).toBe('403 wrong-host');
  }
  for (const task of ['cursor-pagination', 'tasks/sum-0', `${cwd}/tasks/sum-0`, model.url, '__proto__']) {
    expect(await post({ task })).toBe('404 unknown-task');
  }
  for (const more of [{ source: 'print(1)' }, { baseUrl: model.url }, { corrections: 9 }, { key: 'short' }]) {
    expect(await post({ task: 'sum-0', ...more })).toBe('400 bad-request');
  }
  expect(await post({ task: 'x'.repeat(2000) })).toBe('413 bad-request');
  expect(await startWith({ 'content-type': 'text/plain' })).toBe('415 bad-request');
  expect(await refusal(live.send('api/live/runs', {}, '{'))).toBe('400 bad-request');
  expect(await refusal(live.send('api/live/tasks/%zz'))).toBe('404 unknown-task');
  expect(await refusal(live.send('api/live/runs/0123'))).toBe('404 unknown-run');
  expect((await live.send('.patchdesk/live-token')).status).toBe(404);
  expect([(await live.state()).runs, model.lines]).toEqual([[], []]);

  expect(await startWith({ origin: live.url.origin, 'sec-fetch-site': 'same-origin' })).toBe('started');
});

test('a double click starts one run, and 200 clicks no more than the allowance', async () => {
  const { model, serve } = await setUpLive(() => RIGHT);
  const live = await serve([...LIVE, '--allowance', '3']);
  const key = randomUUID();
  const clicks = await Promise.all([0, 1, 2].map(() => live.start('sum-0', { key })));
  const { id } = await live.finished(clicks[0]?.json.id);
  expect(clicks.map(({ json }) => json.id)).toEqual([id, id, id]);
  expect(model.heard).toHaveLength(1);
  expect(tally([await live.start('sum-1', { key })])).toEqual({ '409 key-used': 1 });

  const crowd = await Promise.all(Array.from({ length: 200 }, () => live.start('sum-1')));
  expect(tally(crowd)).toEqual({ started: 2, '429 allowance': 198 });
  expect((await live.start('sum-0', { key })).json).toMatchObject({ id, outcome: 'passed' });
});

test('a run is accepted only if its worst case fits the budget, which a restart does not renew', async () => {
  const reply = held({ body: completion(WRONG, { usage: undefined }) });
  const { model, serve } = await setUpLive(reply.respond);
  const flags = [...LIVE, ...PAID, '--max-usd', '0.04'];
  const live = await serve(flags);
  const first = await live.start();
  await expect.poll(() => model.heard.length, PATIENCE).toBe(1);
  const [second, third] = [await live.start(), await live.start()];
  expect(tally([first, second, third])).toEqual({ started: 2, '402 budget': 1 });
  expect(third.json.message).toContain('Raise it with --max-usd');
  reply.release();
  for (const { json } of [first, second]) expect((await live.finished(json.id)).outcome).toBe('failed');
  await live.stop();

  const again = await serve(flags);
  expect((await again.state()).refusal?.reason).toBe('budget');
  expect([(await again.start()).status, model.heard.length]).toEqual([402, 4]);
});

test('a refused key ends its run, and new ones are refused with the reason', async () => {
  const { model, serve } = await setUpLive(() => ({ status: 401, body: { detail: 'No' } }));
  const live = await serve(LIVE);
  const { outcome, bundle } = await live.finished((await live.start()).json.id);
  await live.send(`evidence/${HEADS_LIST}`);
  const { exchange } = JSON.parse((await live.send(`evidence/${bundle}/run.json`)).text).attempts[0];
  expect([outcome, exchange.detail]).toEqual(['refused', expect.stringMatching(/HTTP 401: No.*--api-key-env\.$/)]);
  expect([tally([await live.start()]), model.heard.length]).toEqual([{ '503 model': 1 }, 1]);
});

test('no advice of a live run is to resume', () => {
  const advice = Object.values(ADVICE_2).map(([what, wayOut]) => withoutResume(`${what}. ${wayOut}`));
  expect(advice.filter((text) => /resume/i.test(text) || !text.endsWith('.'))).toEqual([]);
});

test('usage above its reservation stops the runs that wait, and new ones', async () => {
  const reply = held({ body: completion(RIGHT, { usage: { prompt_tokens: 100, completion_tokens: 9000 } }) });
  const { model, serve } = await setUpLive(reply.respond);
  const live = await serve([...LIVE, ...PAID, '--max-usd', '1', '--parallel', '1']);
  await live.start();
  const waiting = await live.start();
  reply.release();
  expect((await live.finished(waiting.json.id)).outcome).toBe('not-run');
  expect([tally([await live.start()]), model.heard.length]).toEqual([{ '503 budget': 1 }, 1]);
});
