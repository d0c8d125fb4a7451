import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../support/cli.ts';
import { startServing } from '../support/serving.ts';

const manifestOf = (folder) => JSON.parse(readFileSync(join(REPOSITORY, folder, 'package.json'), 'utf8'));

test('the repository and the runner ask for the same packages', () => {
  expect(manifestOf('.').dependencies).toEqual(manifestOf('runner').dependencies);
  expect(manifestOf('.').version).toBe(manifestOf('runner').version);
});

test('the demo serves the shipped evidence with fresh receipts', async () => {
  const demo = await startServing(['demo', '--sandbox', 'wasm']);
  try {
    expect(demo.replayed.length).toBeGreaterThan(3);
    expect(demo.problems).toEqual([]);
    expect((await fetch(`${demo.url}evidence/${demo.replayed[0].bundle}/manifest.json`)).status).toBe(200);
  } finally {
    expect((await demo.stop()).code).toBe(0);
  }
});
