import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { withJournal } from '../../../runner/src/journal/journal.ts';
import type { LiveFlags } from '../../../runner/src/server/live/flags.ts';
import { openLive } from '../../../runner/src/server/live/open.ts';
import { PAID, RIGHT, useCampaigns } from '../../support/campaign.ts';
import { patchdesk } from '../../support/cli.ts';
import { clientOf, tally } from '../../support/live.ts';
import { sumSource, sumTasks } from '../../support/sum-tasks.ts';

const setUp = useCampaigns();
const PUBLIC = { public: true, allowance: 5 };

/** The live workspace in this process, where a test can move the clock. */
async function setUpHere(files = sumTasks(1)) {
  const campaigns = await setUp(() => RIGHT, files);
  const { workspace, folder, server } = campaigns;
  async function open(flags: LiveFlags = {}) {
    const fixed: LiveFlags = {
      model: 'm',
      baseUrl: server.url,
      task: [join(folder, 'tasks')],
      sandbox: 'wasm',
      jobs: 1,
    };
    const live = await openLive(workspace, { ...fixed, ...flags });
    const listener = createServer(live.handle);
    onTestFinished(() => {
      listener.close().closeAllConnections();
      return live.close();
    });
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    return clientOf(`http://127.0.0.1:${(listener.address() as AddressInfo).port}/${live.fragment}`);
  }
  return { ...campaigns, open };
}

test.each<[string, LiveFlags, RegExp]>([
  ['public, on wasm', PUBLIC, /does not start on the wasm sandbox/],
  ['public, with no allowance', { public: true }, /needs --allowance/],
  ['public, with two corrections', { ...PUBLIC, corrections: 2 }, /one correction and 600 s/],
  ['public, with samples', { ...PUBLIC, samples: 2 }, /one correction and 600 s/],
  ['public, with more time', { ...PUBLIC, maxSeconds: 601 }, /one correction and 600 s/],
  ['public, at no URL', { ...PUBLIC, publicUrl: 'repairs.example' }, /must be an http or https URL/],
  ['private, off loopback', { host: '0.0.0.0' }, /loopback only/],
  ["private, with visitors' flags", { behindProxy: true }, /need --public/],
  ['with no model', { model: undefined }, /needs --model/],
  ['paid, with no consent', { ...PAID, allowPaid: false, maxUsd: '1' }, /add --allow-paid/],
  ['paid, with no cap', PAID, /add a cap/],
  ['with a cap in dollars and no price', { maxUsd: '1' }, /No current price/],
])('it does not start %s', async (_name, flags, message) => {
  const { open, server } = await setUpHere();
  await expect(open(flags)).rejects.toThrow(message);
  expect(server.heard).toEqual([]);
});

test.each([
  ['private = true', /sum-0 is private/],
  [`salt = "${'ghp_'.padEnd(40, 'q7Zk2Wm9Rt5Yb')}"`, /sum-0 holds a key in task.toml/],
])('--public does not list a task that publish would not show: %s', async (line, message) => {
  const files = sumTasks(1);
  const { open } = await setUpHere({ ...files, 'tasks/sum-0/task.toml': `${line}\n${files['tasks/sum-0/task.toml']}` });
  await expect(open(PUBLIC)).rejects.toThrow(message);
});

test.each([['--allowance', '5'], ['--behind-proxy'], ['--max-usd', '1'], ['--sandbox', 'auto']])(
  'serve %s without --live is an error',
  async (...flag) => {
    const { code, stderr } = await patchdesk(['serve', ...flag], { env: { PATCHDESK_IMAGE: 'is-no-flag', PORT: '0' } });
    expect([code, stderr]).toEqual([2, `patchdesk: ${flag[0]} needs --live or --public.\n`]);
  },
);

test('one folder has one live workspace, and a task that is not sound is refused before any call', async () => {
  const { open, server } = await setUpHere({ ...sumTasks(1), 'tasks/sum-0/start/sums.py': sumSource('return a + b') });
  const live = await open();
  await expect(open()).rejects.toThrow(/already running/);
  expect([tally([await live.start()]), server.lines]).toEqual([{ '409 task': 1 }, []]);
});

test('a price that has gone stale and cannot be read again refuses new work', async () => {
  vi.stubEnv('NEBIUS_API_KEY', 'nebius-test-key');
  const { open, server } = await setUpHere();
  server.models = { body: { data: [{ id: 'm', pricing: { prompt: '0', completion: '0.000001' } }] } };
  const live = await open({ provider: 'nebius', allowPaid: true, maxUsd: '1' });
  expect((await live.send('api/live/tasks/sum-0')).json.worstCase.usd).toBe('0.008192');
  server.models = { status: 503, body: '' };
  vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 25 * 3600_000);
  expect([tally([await live.start()]), server.heard]).toEqual([{ '503 price': 1 }, []]);
});

test('so does a ceiling that is set while no price is known', async () => {
  vi.stubEnv('CSCS_INFERENCE_API_KEY', 'cscs-test-key');
  const { open, server, workspace } = await setUpHere();
  const live = await open({ provider: 'cscs', allowPaid: true, maxCalls: 9 });
  await withJournal(workspace, ({ budget }) => budget.setCeiling(1n));
  expect([tally([await live.start()]), server.heard]).toEqual([{ '503 price': 1 }, []]);
});
