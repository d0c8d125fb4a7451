import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { patchdesk, REPOSITORY, scratch } from '../support/cli.ts';
import { PYTEST, SUITE_ENV, shop, WRONG } from '../support/shop.ts';
import { hasSuites, SUITE_IMAGE } from '../support/suites.ts';

test.skipIf(!hasSuites)(
  "the action's script fails a regression, and leaves a summary, a bundle and a viewer",
  async () => {
    const project = shop();
    const head = project.commit({ 'src/shop/net.py': WRONG }, 'Floor $(touch hit) <img src=x>');
    const job = scratch({ summary: '', output: '' });
    const inputs = {
      INPUT_BASE: project.first,
      INPUT_HEAD: head,
      INPUT_SUITE: PYTEST,
      INPUT_IMAGE: SUITE_IMAGE,
      INPUT_AUTHOR: 'tester',
    };
    const github = {
      RUNNER_TEMP: job,
      GITHUB_WORKSPACE: project.folder,
      GITHUB_STEP_SUMMARY: join(job, 'summary'),
      GITHUB_OUTPUT: join(job, 'output'),
    };
    const env = { ...process.env, ...SUITE_ENV, ...inputs, ...github };
    expect(spawnSync('bash', [join(REPOSITORY, 'scripts/gate-action.sh')], { env }).status).toBe(1);

    const summary = readFileSync(github.GITHUB_STEP_SUMMARY, 'utf8');
    expect(summary).toContain('Failed: 3 of 4 tests passed');
    expect(summary).toContain('test\\_subtracts: test failed');
    expect(summary).not.toMatch(/(?<!\\)<img/);
    const [, outcome, record = ''] = /outcome=(.*)\nrecord=(.*)/.exec(readFileSync(github.GITHUB_OUTPUT, 'utf8')) ?? [];
    expect(outcome).toBe('failed');
    expect((await patchdesk(['verify', join(record, 'bundle.zip'), '--json'])).json().problems).toEqual([]);
    expect(readFileSync(join(record, 'viewer.html'), 'utf8')).toMatch(/^<!doctype html>/i);
    expect(project.git('status', '--porcelain', '--ignored')).toBe('');
  },
);
