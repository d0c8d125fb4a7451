import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { patchdesk, scratch } from '../support/cli.ts';
import { FIX, FIXED, NO_ANALYSIS, ON_DOCKER, PYTEST, SUITE_ENV, shop } from '../support/shop.ts';
import { hasSuites } from '../support/suites.ts';

test.skipIf(!hasSuites)(
  'a saved change is listed, exported, published, replayed, witnessed and retracted',
  async () => {
    const project = shop();
    project.commit(FIX, 'Floor at zero');
    const cwd = scratch();
    const run = (...args: string[]) => patchdesk(args, { cwd, env: SUITE_ENV });
    const json = async (...args: string[]) => (await run(...args, '--json')).json();
    const gate = ['--repo', project.folder, '--base', project.first, '--suite', PYTEST, ...ON_DOCKER, ...NO_ANALYSIS];
    const { run: id } = await json('check', ...gate, '--save', '--author', 'a contributor');
    expect(await json('status')).toMatchObject({
      campaigns: [],
      changes: [{ id, state: 'unpublished', author: 'a contributor', title: 'Floor at zero', outcome: 'passed' }],
    });

    await run('export', basename(project.folder), '--out', 'change.patch');
    project.git('checkout', '--quiet', project.first);
    project.git('apply', join(cwd, 'change.patch'));
    expect(readFileSync(join(project.folder, 'src/shop/net.py'), 'utf8')).toBe(FIXED);
    expect((await run('export', id, '--format', 'markdown')).stdout).toContain(`Change: \`${id}\``);

    expect(await json('publish')).toMatchObject({ runs: [], changes: [{ id, state: 'published' }] });
    expect((await run('report')).stderr).toContain('There is no campaign here');
    expect((await run('replay', 'evidence')).stderr).toContain('--repo PATH');
    const witness = { ...SUITE_ENV, PATCHDESK_SIGNING_KEY: '7'.repeat(64) };
    const replay = ['replay', 'evidence', '--repo', project.folder, '--sandbox', 'docker', '--out', 'receipts.jsonl'];
    expect((await patchdesk(replay, { cwd, env: witness })).stderr).toContain("The stranger's code was not run");
    const { runs, signed } = (await patchdesk([...replay, '--yes', '--json'], { cwd, env: witness })).json();
    expect(runs).toMatchObject([{ run: id, result: 'agrees', compared: 6, differences: [] }]);
    await run('publish', '--receipts', 'receipts.jsonl');
    expect(await json('verify', '--witness', signed.signer)).toMatchObject({
      problems: [],
      witnesses: [{ agrees: 1 }],
    });

    expect((await run('retract', id)).stdout).toMatch(/^Change \w+ of .* is now retracted/);
    expect((await run('verify')).stdout).toContain('1 gated change (1 retracted)');
  },
);
