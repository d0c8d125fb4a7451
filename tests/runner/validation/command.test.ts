import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderSource } from '../../../runner/src/publish/folder.ts';
import { loadTask } from '../../../runner/src/tasks/load.ts';
import { openIndex } from '../../../shared/evidence/index/open.ts';
import { patchdesk, scratch } from '../../support/cli.ts';
import { CHECKS, check, REFERENCE, taskFolder } from './fixture.ts';

const WASM = ['--sandbox', 'wasm', '--jobs', '1'];

test('several tasks come in the order given, and one invalid task gives exit 1', async () => {
  const lax = taskFolder({ files: { 'near-miss/right/shop.py': REFERENCE } }, 'lax');
  const { code, json } = await patchdesk(['validate', lax, 'shorten-title', '--no-mutate', '--json', ...WASM]);
  expect(json()).toMatchObject({
    tasks: [
      { task: 'lax', valid: false, result: 'invalid' },
      { task: 'shorten-title', valid: true, result: 'valid' },
    ],
    totals: { tasks: 2, valid: 1, nearMisses: { held: 4, tested: 5 }, mutants: null },
  });
  expect(code).toBe(1);
});

test('survivors are printed, and a saved validation is published under its contract', async () => {
  const checks = CHECKS.filter(({ id }) => id !== 'below').concat(check('tiny', 'fee(1)', '5'));
  const folder = taskFolder({ fields: { checks }, files: { 'near-miss/too-early/shop.py': null } });
  const cwd = scratch();
  const { code, stdout } = await patchdesk(['validate', folder, '--save', ...WASM], { cwd });
  expect(stdout).toMatch(/survived reference\/shop\.py:2 \(constant\)\n +- .*>= 50.*\n +\+ .*>= 49/);
  expect(stdout).toContain('Mutants caught: 8 of 9 (88.8%).');
  expect(code).toBe(0);

  expect((await patchdesk(['publish'], { cwd })).code).toBe(0);
  const index = await openIndex(folderSource(join(cwd, 'evidence')));
  await index.loadAll();
  const { task } = await loadTask(folder);
  expect(index.validations).toMatchObject([{ validation: { contract: task.contract, valid: true } }]);
});
