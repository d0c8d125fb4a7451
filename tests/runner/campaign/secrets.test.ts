import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { toEndpoint } from '../../../runner/src/metering/endpoint.ts';
import { everythingIn, RIGHT, useCampaigns } from '../../support/campaign.ts';
import { CLI, patchdesk } from '../../support/cli.ts';
import { completion } from '../../support/model-server.ts';
import { sumTasks } from '../../support/sum-tasks.ts';

const setUp = useCampaigns();
const KEY = 'pd-test/0123456789abcdef';
const hasScript = spawnSync('script', ['--version']).stdout?.includes('util-linux') === true;

const runOn = (url: string) => [
  ...['run', 'tasks', '--model', 'm', '--base-url', url, '--api-key-env', 'MY_KEY'],
  ...['--sandbox', 'wasm', '--jobs', '1'],
];

test('a key that comes back in an error, a header or a reply is in no record', async () => {
  vi.stubEnv('MY_KEY', KEY);
  const echoed = JSON.stringify(completion(`Your key is ${KEY}\n${RIGHT}`)).replace('/0123', '\\/\\u0030123');
  const { ask, resume, folder, notes, publishAndVerify } = await setUp(({ index }) => ({
    status: index === 0 ? 401 : 200,
    headers: { 'x-request-id': KEY },
    body: index === 0 ? { detail: `Wrong key ${KEY}` } : echoed,
  }));
  const results = [await ask({ apiKeyEnv: 'MY_KEY' }), await resume()];
  expect(results[1]?.runs).toMatchObject([{ outcome: 'passed' }]);
  expect((await publishAndVerify()).problems).toEqual([]);
  const written = everythingIn(folder) + JSON.stringify([results, notes]);
  expect(written).toContain('Wrong key [key removed]');
  expect(written).not.toContain('456789abcdef');
});

test('a model id that is a path is sent, also after resume, and never kept', async () => {
  const path = '/home/somebody/weights/coder.gguf';
  const { ask, resume, server, folder } = await setUp(() => ({ body: completion(RIGHT, { model: path }) }), 2);
  server.models = { body: { data: [{ id: path }] } };
  await ask({ model: path, maxCalls: 1 });
  const { runs } = await resume({ maxCalls: 2 });
  expect(runs.map(({ model, outcome }) => [model, outcome])).toEqual(Array(2).fill(['coder.gguf', 'passed']));
  expect(server.heard.map(({ body }) => body.model)).toEqual([path, path]);
  expect(everythingIn(folder)).not.toContain('somebody');
});

test('a task that holds the key is not sent', async () => {
  vi.stubEnv('NEBIUS_API_KEY', 'return a - b');
  const { ask, server } = await setUp(() => RIGHT);
  await expect(ask()).rejects.toThrow(/sums\.py holds an API key/);
  expect(server.lines).toEqual([]);
});

test('a key in the URL, or in place of its name, is refused and not repeated', async () => {
  vi.stubEnv('OPENAI_API_KEY', KEY);
  const { ask, server } = await setUp(() => RIGHT);
  const urls = [
    server.url.replace('//', `//me:${encodeURIComponent(KEY)}@`),
    `${server.url}?key=${KEY}`,
    `${server.url}/${KEY}`,
  ];
  for (const flags of [...urls.map((baseUrl) => ({ baseUrl })), { apiKeyEnv: KEY }]) {
    const message = await ask(flags).catch((error) => error.message);
    expect(message).toMatch(/must hold no key|never the key/);
    expect(message).not.toContain('456789abcdef');
  }
  expect(server.lines).toEqual([]);
});

test("a provider's key is not lent to another host", () => {
  const flags = { model: 'm', provider: 'nebius', baseUrl: 'https://other.example/v1' } as const;
  expect(() => toEndpoint(flags)).toThrow(/NEBIUS_API_KEY is the key for nebius.*--api-key-env/);
  expect(toEndpoint({ ...flags, apiKeyEnv: 'OTHER_KEY' }).keyEnv).toBe('OTHER_KEY');
});

test('a key is read from .env, and one that is nowhere is named', async () => {
  const {
    folder: cwd,
    workspace,
    server,
  } = await setUp(() => RIGHT, { ...sumTasks(1), '.env': `MY_KEY="${KEY}"\r\n` });
  const missing = await patchdesk([...runOn(server.url), '--api-key-env', 'NO_KEY'], { cwd });
  expect([missing.code, missing.stderr]).toEqual([2, expect.stringContaining('NO_KEY is not set')]);
  expect((await patchdesk(runOn(server.url), { cwd })).code).toBe(0);
  expect(server.heard.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${KEY}`]);
  expect(everythingIn(workspace.state)).not.toContain(KEY);
});

test.skipIf(!hasScript)('at a terminal a key can be typed, and is neither shown nor kept', async () => {
  const { folder: cwd, server } = await setUp(() => ({ body: completion(`${KEY}\n${RIGHT}`) }));
  const env = { ...process.env, NODE: process.execPath, CLI };
  const command = `"$NODE" "$CLI" ${runOn(server.url).join(' ')}`;
  const terminal = spawn('script', ['--quiet', '--return', '--command', command, '/dev/null'], { cwd, env });
  let screen = '';
  terminal.stdout.on('data', (bytes) => {
    screen += bytes;
  });
  await expect.poll(() => screen, { timeout: 120_000 }).toContain('MY_KEY (not shown, not stored)');
  terminal.stdin.write(`${KEY}\r`);
  expect((await once(terminal, 'close'))[0]).toBe(0);
  expect(server.heard[0]?.headers.authorization).toBe(`Bearer ${KEY}`);
  expect(screen + everythingIn(cwd)).not.toContain(KEY);
});
