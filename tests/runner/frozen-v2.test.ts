import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { resolveTasks } from '../../runner/src/tasks/resolve.ts';
import { RIGHT } from '../support/campaign.ts';
import { patchdesk, REPOSITORY, scratch } from '../support/cli.ts';
import { startModelServer } from '../support/model-server.ts';

const FROZEN = join(REPOSITORY, 'tests/frozen');

test('each version 2 task keeps its contract', async () => {
  const folder = scratch();
  cpSync(join(FROZEN, 'tasks-v2'), folder, { recursive: true });
  execFileSync('git', ['clone', '--quiet', 'shop.bundle', 'shop'], { cwd: folder });
  const loaded = await resolveTasks(['data', 'suite', 'benchmark'].map((id) => join(folder, id)));
  expect(Object.fromEntries(loaded.map(({ task }) => [task.id, task.contract]))).toEqual({
    data: 'cfe8b702264c542be1a0d7df84618a2990adbd9de92a0f16ed15833e19a792eb',
    suite: '54610d00ebad20230e5917fd4c5b0b8baed19afabca41cb346d814d4d40a10ee',
    benchmark: '22875c98414455166bfdb22e4d3b0e66f7b044db6c74fb43730707e98f0243fe',
  });
});

/** Two campaigns. The first reached its cap before a correction. */
const CAPPED = '20261229-0752-fda998';
/** This agent finished one run, and the runner was killed while the call of its second was in flight. */
const KILLED = '20261229-0752-1badb1';

test('a version 2 journal is resumed, closed and published, and no call is sent twice', async () => {
  const cwd = scratch();
  cpSync(join(FROZEN, 'journal-v2'), join(cwd, '.patchdesk'), { recursive: true });
  const run = async (...args: string[]) => (await patchdesk([...args, '--json'], { cwd })).json();
  const outcomesOf = ({ runs }) => runs.map(({ attempts }) => attempts.map(({ outcome }) => outcome));
  const server = await startModelServer(() => RIGHT);
  onTestFinished(server.close);

  const resumed = await run('resume', CAPPED, '--base-url', server.url, '--max-calls', '3');
  expect(outcomesOf(resumed)).toEqual([['failed', 'passed'], ['passed']]);
  expect(server.heard.map(({ isCorrection }) => isCorrection)).toEqual([true, false]);
  expect(resumed.used).toMatchObject({ calls: 3, estimatedUsd: '0.00039', reservedUsd: '0' });

  const closed = await run('resume', KILLED, '--close');
  expect(outcomesOf(closed)).toEqual([['passed'], ['uncertain']]);
  expect(closed.used.calls).toBe(2);

  await run('publish');
  expect(await run('verify', 'evidence')).toMatchObject({ problems: [], bundles: 4, complete: true });
});
