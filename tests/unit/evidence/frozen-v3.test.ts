import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openCatalog } from '../../../runner/src/publish/catalog.ts';
import { verifyPlace } from '../../../runner/src/publish/verify.ts';
import { storedSchemas } from '../../../scripts/stored-schemas.ts';
import { digestOf } from '../../../shared/digest.ts';
import { REPOSITORY } from '../../support/cli.ts';
import { newWorkspace } from '../../support/evidence.ts';

// Written with two disposable keys. Its model was a loopback server with fixed replies, and its agent a script.
const FROZEN = join(REPOSITORY, 'tests/frozen/evidence-v3');
const KEY = '39c98620c55b9d80b33f7531562d1403c8b0dacb0f7340a9e2ffcf3a900e8b6e';
const WITNESS = 'f1665b0d39cb4dd794e1b442e362ffd2c5a536e90588234fa2c93934274a0e31';
const FIRST_HEAD = '39c98620fcd94d6e-4-3be0e3eeb062b26e96d89fd340b639443dc9d95570ce9b0fe1e52a39fa62c0ad';

const catalog = await openCatalog({ ...newWorkspace(), evidence: FROZEN });

test('the schemas of format 3 never change', async () => {
  const schemas = Object.entries(await storedSchemas());
  const digests = await Promise.all(schemas.map(async ([name, schema]) => [name, await digestOf(schema)]));
  const frozen = JSON.parse(readFileSync(join(REPOSITORY, 'tests/frozen/schemas-v3.json'), 'utf8'));
  expect(Object.fromEntries(digests), 'A new field needs format 4: see docs/formats.md.').toEqual(frozen);
});

test('version 3 evidence verifies whole, with its changes, costs and witness', async () => {
  expect(await verifyPlace(FROZEN, { keys: [KEY], since: [FIRST_HEAD] })).toMatchObject({
    answers: { intact: 'yes', bound: 'yes', verdicts: 'yes', signed: 'yes', complete: 'yes' },
    problems: [],
    runs: { published: 2 },
    changes: { published: 2, sealed: 1 },
    derived: { usage: { agreed: 2 }, cost: { agreed: 2 } },
    witnesses: [{ fingerprint: WITNESS, isPublisher: false, agrees: 5 }],
  });
});

test('a version 3 change is read with its analysis, and with what was accepted', async () => {
  const changes = await Promise.all(catalog.changes.map(catalog.readChange));
  expect(changes.toSorted((a, b) => a.finishedAt.localeCompare(b.finishedAt))).toMatchObject([
    {
      findings: { outcome: 'passed', fixed: ['tests/test_money.py::test_floor'] },
      analysis: { changes: [{ status: 'tested' }, { status: 'not-run', difference: { call: "double('a')" } }] },
    },
    { findings: { reason: 'tests-weakened', accepted: [] }, trees: { newNamesOnBase: expect.any(String) } },
    { findings: { outcome: 'passed', accepted: [expect.any(String), expect.any(String)] } },
  ]);
});

test("a version 3 run is read with its calls' protocols, or with its analysis", async () => {
  const runs = await Promise.all(catalog.runs.map((run) => catalog.readRun(run)));
  expect(runs.toSorted((a, b) => a.finishedAt.localeCompare(b.finishedAt))).toMatchObject([
    { outcome: 'passed', attempts: [{ calls: [{ protocol: 'messages' }, { protocol: 'responses' }] }] },
    { outcome: 'passed', attempts: [{ execution: { suite: { analysis: { changes: [{ status: 'tested' }] } } } }] },
  ]);
});
