import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { createState } from '../../../runner/src/system/workspace.ts';
import { RIGHT, useCampaigns } from '../../support/campaign.ts';
import { patchdesk, startPatchdesk } from '../../support/cli.ts';

const setUp = useCampaigns();
const runOn = (url: string) => ['run', 'tasks', '--model', 'm', '--base-url', url, '--sandbox', 'wasm', '--jobs', '1'];

test.skipIf(process.platform === 'win32')('SIGTERM and a closing terminal wait for a slow reply', async () => {
  const {
    folder: cwd,
    server,
    resume,
  } = await setUp(async () => {
    child.kill('SIGTERM');
    await sleep(500);
    child.kill('SIGHUP');
    return sleep(5500, RIGHT);
  });
  const { child, ended } = startPatchdesk(runOn(server.url), { cwd });
  expect((await ended).code).toBe(3);
  expect([(await resume()).runs[0]?.outcome, server.heard.length]).toEqual(['passed', 1]);
});

test('a reader of the output that leaves early stops nothing', async () => {
  const { folder: cwd, server, budget } = await setUp(() => RIGHT, 2);
  const { child, ended } = startPatchdesk(runOn(server.url), { cwd });
  child.stdout.destroy();
  child.stderr.destroy();
  expect([(await ended).code, (await budget()).tokens]).toEqual([0, 240]);
});

test('resume makes the bundles again in a workspace that was moved during the run', async () => {
  const { folder, server } = await setUp(({ index }) => {
    if (index === 0) renameSync(folder, `${folder}-moved`);
    return RIGHT;
  }, 2);
  const first = await patchdesk(runOn(server.url), { cwd: folder });
  expect(first.stderr).toContain('was moved during the run');
  // What was written at the old path is no workspace, and `resume` must not need it.
  rmSync(folder, { recursive: true, force: true });
  const resumed = await patchdesk(['resume', '--json'], { cwd: `${folder}-moved` });
  expect([resumed.code, resumed.stderr]).toEqual([0, expect.stringContaining('Rebuilt 2')]);
  await patchdesk(['publish'], { cwd: `${folder}-moved` });
  const report = (await patchdesk(['verify', 'evidence', '--json'], { cwd: `${folder}-moved` })).json();
  expect([report.complete, report.problems, server.heard.length]).toEqual([true, [], 2]);
});

test('a .gitignore that a full disk left empty is written again', async () => {
  const { workspace } = await setUp(() => RIGHT);
  mkdirSync(workspace.state);
  writeFileSync(join(workspace.state, '.gitignore'), '');
  createState(workspace);
  expect(readFileSync(join(workspace.state, '.gitignore'), 'utf8')).toBe('*\n');
});
