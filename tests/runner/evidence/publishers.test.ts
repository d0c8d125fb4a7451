import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { verifyPlace } from '../../../runner/src/publish/verify.ts';
import { lockFolder } from '../../../runner/src/system/lock.ts';
import { CLI, patchdesk, scratch, startPatchdesk } from '../../support/cli.ts';
import { newWorkspace, publishRuns, readTree, recordRuns, repeatRuns } from '../../support/evidence.ts';
import { sampleCampaign, sampleRun } from '../../support/sample-runs.ts';

// Real processes. tests/unit/evidence/interruption.test.ts stops a publish at every step.

const PATIENCE = { timeout: 120_000, interval: 5 };

test('publishers that are let go at once, from one workspace or two, list every run once', async () => {
  const [ours, theirs] = [newWorkspace(), newWorkspace()];
  await recordRuns(ours, await sampleCampaign('ours'));
  await recordRuns(theirs, await sampleCampaign('theirs'));
  const lock = await lockFolder(join(ours.evidence, '.publishing'), () => {});
  const env = { PATCHDESK_SIGNING_KEY: '7'.repeat(64) };
  const publishers = [ours, ours, theirs].map(({ folder }) =>
    startPatchdesk(['publish', '--evidence', ours.evidence, '--json'], { cwd: folder, env }),
  );
  try {
    for (const { output } of publishers) {
      await vi.waitUntil(() => output.stderr.includes('Waiting for another publisher'), PATIENCE);
    }
    expect(readdirSync(ours.evidence)).toEqual(['.publishing']);
  } finally {
    lock.release();
  }
  const results = await Promise.all(publishers.map(({ ended }) => ended));
  expect(results.map((result) => result.json().runs.length).sort()).toEqual([0, 3, 3]);
  expect(await verifyPlace(ours.evidence)).toMatchObject({ problems: [], notes: [], runs: { published: 6 } });
});

test('a killed publisher leaves the old evidence, and a lock that stops nobody', async () => {
  const workspace = newWorkspace();
  const { heads } = await publishRuns(workspace, [await sampleRun('old')]);
  await recordRuns(workspace, repeatRuns(await sampleCampaign(), 150));
  const { child, ended } = startPatchdesk(['publish'], { cwd: workspace.folder });
  await vi.waitUntil(() => existsSync(join(workspace.evidence, '.publishing/draft-0')), PATIENCE);
  child.kill('SIGKILL');
  expect((await ended).code).not.toBe(0);
  expect((await verifyPlace(workspace.evidence, { since: heads })).problems).toEqual([]);
  expect((await patchdesk(['publish'], { cwd: workspace.folder })).stderr).not.toContain('Waiting');
  expect(await verifyPlace(workspace.evidence, { since: heads })).toMatchObject({ problems: [], bundles: 151 });
  expect(existsSync(join(workspace.evidence, '.publishing'))).toBe(false);
});

test.skipIf(process.platform === 'win32')('a write that the system cuts short changes nothing', async () => {
  const workspace = newWorkspace();
  await publishRuns(workspace, [await sampleRun('old')]);
  await recordRuns(workspace, await sampleCampaign('second'));
  const before = readTree(workspace.evidence);
  const { status, stderr } = spawnSync('sh', ['-c', 'ulimit -f 2; exec "$@"', 'sh', process.execPath, CLI, 'publish'], {
    cwd: workspace.folder,
    env: { ...process.env, XDG_CONFIG_HOME: scratch() },
    encoding: 'utf8',
  });
  expect([status, stderr]).toEqual([3, expect.stringContaining('the disk is full')]);
  expect(readTree(workspace.evidence)).toEqual(before);
});
