import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exitStatusOf } from '../../../runner/src/campaign/result.ts';
import { callsOf, SandboxError } from '../../../runner/src/sandbox/sandbox.ts';
import { RIGHT, useCampaigns, WRONG, withFault } from '../../support/campaign.ts';

const setUp = useCampaigns();

test('a finished campaign stays as it is, and an uncertain call is not sent again', async () => {
  const { ask, resume, server } = await setUp(({ index }) => (index === 0 ? { status: 500, body: '' } : RIGHT), 2);
  const first = await ask();
  expect(await resume()).toEqual(first);
  expect([server.heard.length, exitStatusOf(first)]).toEqual([2, 3]);
});

test('an edited task is refused, and its campaign can still be closed and published', async () => {
  const { ask, resume, server, folder, publishAndVerify, recorded } = await setUp(() => WRONG, 3);
  await ask({ maxCalls: 3 });
  appendFileSync(join(folder, 'tasks/sum-2/start/sums.py'), '# edited\n');
  await expect(resume({ maxCalls: 9 })).rejects.toThrow(/sum-2 .* has changed/);

  const closed = await resume({ close: true });
  expect(closed).toMatchObject({ finished: true, closed: true });
  expect(closed.runs.map(({ attempts }) => attempts.map(({ outcome }) => outcome))).toEqual([
    ['failed', 'failed'],
    ['failed', 'not-run'],
    ['not-run'],
  ]);
  expect((await recorded(closed.runs[2]?.id)).task.terms.files['sums.py']).not.toContain('edited');
  expect((await publishAndVerify()).problems).toEqual([]);
  expect(await resume({ maxCalls: 9 })).toEqual(closed);
  expect(server.heard).toHaveLength(3);
});

test('closing records a refusal with its call', async () => {
  const { ask, resume, recorded } = await setUp(() => ({ status: 429, body: '' }));
  await ask();
  await resume({ close: true });
  const run = await recorded();
  expect(run).toMatchObject({ outcome: 'refused', attempts: [{ calls: [{ status: 429 }] }] });
  expect(run.events.map(({ type }) => type).filter((type) => /closed|resumed/.test(type))).toEqual(['closed']);
});

test('a refused sample is drawn again in its place, and the others are not', async () => {
  const { ask, resume, server } = await setUp(({ index }) => [WRONG, { status: 429, body: '' }, WRONG][index] ?? RIGHT);
  expect(exitStatusOf(await ask({ samples: 3 }))).toBe(3);
  const { runs } = await resume();
  expect(runs[0]?.attempts.map(({ outcome }) => outcome)).toEqual(['failed', 'passed', 'failed']);
  expect(server.heard).toHaveLength(4);
});

test('two at once double nothing, and both give the whole campaign', async () => {
  const { ask, resume, server } = await setUp(() => RIGHT, 5);
  await ask({ maxCalls: 1 });
  const [one, other] = await Promise.all([resume({ maxCalls: 20 }), resume({ maxCalls: 20 })]);
  expect(one).toEqual(other);
  expect([one.runs.length, exitStatusOf(one), server.heard.length]).toEqual([5, 0, 5]);
});

test.each([
  ['busy-host', 'inconclusive'],
  ['sandbox-lost', 'error'],
] as const)('after the fault %s a new verification stands beside the first, with no call', async (fault, outcome) => {
  const { ask, resume, server, lent, recorded, publishAndVerify } = await setUp(() => RIGHT);
  const { sandbox } = lent;
  lent.sandbox = withFault(sandbox, async (job, options) => [
    { end: { kind: 'fault', fault, detail: 'planted' }, ms: 0 },
    ...(await callsOf(sandbox).execute(job, options)).slice(1),
  ]);
  const [first] = (await ask()).runs;
  expect(first).toMatchObject({ outcome, attempts: [{ passed: 2 }] });
  expect(exitStatusOf(await resume())).toBe(3);

  lent.sandbox = sandbox;
  const resumed = await resume();
  expect(resumed.runs).toMatchObject([
    first,
    { outcome, follows: first?.id },
    { outcome: 'passed', follows: first?.id },
  ]);
  expect(await recorded(resumed.runs[2]?.id)).toMatchObject({ origin: 'replay', attempts: [{ calls: [] }] });
  expect([exitStatusOf(resumed), server.heard.length]).toEqual([0, 1]);
  expect(await resume()).toEqual(resumed);
  expect((await publishAndVerify()).problems).toEqual([]);
});

test('a sandbox that goes down stops the calls, and resume checks the stored reply under the same operation', async () => {
  const { ask, resume, server, lent } = await setUp(() => RIGHT, 2);
  const { sandbox } = lent;
  lent.sandbox = withFault(sandbox, async (_job, options) => {
    options?.operation?.sending();
    options?.operation?.started('operation-1');
    throw new SandboxError('engine-down', 'The engine is down.');
  });
  const stopped = await ask();
  expect(stopped).toMatchObject({
    stopped: { reason: 'engine-down' },
    runs: [{ outcome: 'error' }, { outcome: 'not-run' }],
  });

  const recalled: unknown[] = [];
  lent.sandbox = withFault(sandbox, (job, options) => {
    recalled.push(options?.operation?.recall());
    return callsOf(sandbox).execute(job, options);
  });
  expect((await resume()).runs.map(({ outcome }) => outcome)).toEqual(['passed', 'passed']);
  expect([recalled, server.heard.length]).toEqual([[{ id: 'operation-1' }, null], 2]);
});

test('an interruption keeps the reply on its way, and even closing checks it', async () => {
  const interruption = new AbortController();
  const { ask, resume, server, lent } = await setUp(() => {
    interruption.abort();
    return RIGHT;
  }, 2);
  lent.signal = interruption.signal;
  expect(await ask()).toMatchObject({
    stopped: { reason: 'interrupted' },
    runs: Array(2).fill({ outcome: 'not-run' }),
  });
  lent.signal = undefined;
  expect((await resume({ close: true })).runs.map(({ outcome }) => outcome)).toEqual(['passed', 'not-run']);
  expect(server.heard).toHaveLength(1);
});
