import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { RIGHT } from '../../support/campaign.ts';
import { patchdesk } from '../../support/cli.ts';
import { held, PATIENCE, setUpLive } from '../../support/live.ts';

const LIVE = ['--live', '--sandbox', 'wasm', '--parallel', '1'];
/** Turns the signal that stops the server into one that it cannot handle. */
const DIES = { NODE_OPTIONS: "--import data:text/javascript,process.on('SIGINT',()=>process.kill(process.pid,9))" };

/** A server with one run that waits for its reply, and one behind it. */
async function busyServer(env = {}) {
  const reply = held(RIGHT);
  const { cwd, model, command, serve } = await setUpLive(reply.respond);
  const live = await serve(LIVE, env);
  const key = randomUUID();
  const ids: string[] = [(await live.start('sum-0', { key })).json.id, (await live.start('sum-1')).json.id];
  await expect.poll(() => model.heard.length, PATIENCE).toBe(1);
  expect((await live.state()).runs).toMatchObject([{ state: 'queued', ahead: 1 }, { state: 'running' }]);
  const outcomesOn = (next: typeof live) => Promise.all(ids.map(async (id) => (await next.finished(id)).outcome));
  return { cwd, model, command, serve, live, key, ids, release: reply.release, outcomesOn };
}

describe.skipIf(process.platform === 'win32')('a restart', () => {
  test('after Ctrl-C checks the reply that was on its way, under the same token and key', async () => {
    const { cwd, model, command, serve, live, key, ids, release, outcomesOn } = await busyServer();
    const stopped = live.stop();
    await expect.poll(() => live.state().catch(() => 'closed'), PATIENCE).toBe('closed');
    release();
    expect([(await stopped).code, model.heard.length]).toEqual([0, 1]);

    const blocked = await patchdesk([...command, ...LIVE, '--port', new URL(model.url).port], { cwd });
    expect([blocked.stderr, model.heard.length]).toEqual([expect.stringContaining('Cannot listen'), 1]);

    const next = await serve(LIVE);
    expect(next.token).toBe(live.token);
    expect((await next.start('sum-0', { key })).json.id).toBe(ids[0]);
    expect([await outcomesOn(next), model.heard.length]).toEqual([['passed', 'passed'], 2]);
  });

  test('after SIGKILL does not send the lost call again, and goes on with the queue', async () => {
    const { model, serve, live, release, outcomesOn } = await busyServer(DIES);
    expect((await live.stop()).code).toBe(null);
    release();
    expect([await outcomesOn(await serve(LIVE)), model.heard.length]).toEqual([['uncertain', 'passed'], 2]);
  });

  test('with another model does not give it the runs that were promised to the first', async () => {
    const { model, serve, live, outcomesOn } = await busyServer(DIES);
    await live.stop();
    const next = await serve([...LIVE, '--model', 'another']);
    expect([await outcomesOn(next), model.heard.length]).toEqual([['uncertain', 'not-run'], 1]);
  });
});
