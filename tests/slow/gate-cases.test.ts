import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { whyNoDocker } from '../../runner/src/sandbox/docker/engine.ts';
import { patchdesk, REPOSITORY } from '../support/cli.ts';
import { repositoryOf } from '../support/repository.ts';
import { NO_ANALYSIS, SUITE_ENV } from '../support/shop.ts';

const IMAGES = { 'package.json': 'node:22-slim', 'go.mod': 'golang:1', 'Cargo.toml': 'rust:1', 'pom.xml': 'maven:3' };
const PYTHON = 'python:3.12-slim';

const CASES = readFileSync(join(REPOSITORY, 'tests/fixtures/gate-cases.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

// This file is small, so it starts last, and one case at a time would leave a core idle.
test.concurrent.for(CASES)(
  '$name is $expect, on Docker with no settings',
  { timeout: 600_000 },
  async (each, { expect, skip }) => {
    const image = Object.entries(IMAGES).find(([manifest]) => manifest in each.base)?.[1] ?? PYTHON;
    const absence = await whyNoDocker(image);
    if (absence) skip(absence);
    const project = repositoryOf(each.base);
    project.commit(each.head);
    const result = await patchdesk(
      ['check', '--base', 'HEAD~1', '--head', 'HEAD', ...NO_ANALYSIS, ...each.flags, '--json'],
      {
        cwd: project.folder,
        env: { ...SUITE_ENV, PATCHDESK_IMAGE: PYTHON },
      },
    );
    const { outcome, headline, detail, next } = result.json();
    expect(each.expect.split('|'), `${each.why}\n${headline}\n${detail}`).toContain(outcome);
    expect(Boolean(next), 'a step that settles it').toBe(outcome !== 'passed');
  },
);
