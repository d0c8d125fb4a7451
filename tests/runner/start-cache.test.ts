import { chmodSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeEach, expect, test, vi } from 'vitest';
import { cachedStart } from '../../runner/src/checking/start-cache.ts';
import { callsOf } from '../../runner/src/sandbox/sandbox.ts';
import { openWasm } from '../../runner/src/sandbox/wasm/open.ts';
import { cacheFolder } from '../../runner/src/system/installation.ts';
import { scratch } from '../support/cli.ts';
import { type CheckDraft, taskOf } from '../support/sandboxes.ts';

const sandbox = openWasm({ jobs: 1 });
const runtime = await callsOf(sandbox).prepare();
afterAll(() => sandbox.close());
beforeEach(() => {
  vi.stubEnv('XDG_CACHE_HOME', scratch()).stubEnv('PATCHDESK_CACHE', '');
  return () => void vi.unstubAllEnvs();
});

const FRESH = { call: "__import__('os').urandom(8)", returns: '1' };
const start = async (check: CheckDraft = FRESH, on = sandbox) => cachedStart(await taskOf({ checks: [check] }), on);

test('the second start is the first, marked as cached', async () => {
  const first = await start();
  expect(first.cachedAt).toBeUndefined();
  expect(await start()).toEqual({ ...first, cachedAt: expect.stringMatching(/^2\d+-/) });
});

test('another contract or runtime is executed', async () => {
  await start();
  const upgraded = {
    ...sandbox,
    calls: { ...callsOf(sandbox), prepare: async () => ({ ...runtime, python: '4.0.0' }) },
  };
  const others = [await start({ ...FRESH, returns: '2' }), await start(FRESH, upgraded)];
  expect(others.map(({ cachedAt }) => cachedAt)).toEqual([undefined, undefined]);
});

test.each<[string, CheckDraft, () => unknown]>([
  ['an inconclusive check', { call: "__import__('os').fork()", returns: '1' }, () => {}],
  ['a check on the real clock', { ...FRESH, clock: 'real' }, () => {}],
  ['PATCHDESK_CACHE=off', FRESH, () => vi.stubEnv('PATCHDESK_CACHE', 'off')],
  ['a folder that others can write to', FRESH, () => chmodSync(join(cacheFolder(), 'starts'), 0o777)],
  [
    'a damaged entry',
    FRESH,
    () => writeFileSync(join(cacheFolder(), 'starts', readdirSync(join(cacheFolder(), 'starts'))[0] ?? ''), '{'),
  ],
])('%s is executed again', async (_, check, between) => {
  await start(check);
  between();
  expect((await start(check)).cachedAt).toBeUndefined();
});
