import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openCatalog } from '../../../runner/src/publish/catalog.ts';
import { folderSource } from '../../../runner/src/publish/folder.ts';
import { verifyPlace } from '../../../runner/src/publish/verify.ts';
import { openIndex } from '../../../shared/evidence/index/open.ts';
import { readWrongCode } from '../../../shared/evidence/index/survivors.ts';
import { REPOSITORY } from '../../support/cli.ts';
import { newWorkspace, publishRuns } from '../../support/evidence.ts';
import { sampleRun } from '../../support/sample-runs.ts';

// patchdesk 1.0.0 wrote this folder, on the wasm sandbox, with two disposable keys. Its one "live" model was a loopback
// server with fixed replies. Never change it: a later format gets a folder of its own beside this one.
const FROZEN = join(REPOSITORY, 'tests/frozen/evidence-v1');
const KEYS = [
  '1fb898602b7145a920ee7829999bf4675a1aca3ded0c99a6fc04f2e199378378',
  'c626d1855d1da46736fa6ae35bf99f5bd98f82755ce13c7d8a82b510801850ae',
];
/** Each chain's head after its first publish. */
const EARLIER_HEADS = [
  '1fb89860967a2a30-8-198f12fc22c1d648309458db9415716b3b36824b2ad276ce27e39141e0535ec2',
  'c626d1854c7ef2a7-9-015e54fe1069b32eb20ee56f3473c56e22e566c256af82e3febdd8498a942ee3',
];

test('version 1 evidence verifies whole, with a run in every state', async () => {
  expect(await verifyPlace(FROZEN, { keys: KEYS, since: EARLIER_HEADS })).toMatchObject({
    answers: { intact: 'yes', bound: 'yes', verdicts: 'partly', signed: 'yes', complete: 'partly' },
    problems: [],
    runs: { published: 2, sealed: 1, disclosed: 1, retracted: 1, private: 1, 'held-back': 1, unfinished: 1 },
    checks: { recomputed: 26, withheld: 2 },
  });
});

test('every kind of version 1 entry is read', async () => {
  const source = folderSource(FROZEN);
  const index = await (await openIndex(source)).loadAll();
  expect(index.totals).toMatchObject({ campaigns: 4, planned: 8, runs: 7, attempts: 8 });
  expect(index.probes).toMatchObject([{ runtime: { sandbox: 'wasm' } }]);
  expect(index.receipts).toMatchObject(Array(2).fill({ receipt: { result: 'agrees' }, signer: KEYS[0] }));
  const survivors = await Promise.all(index.validations.map((entry) => readWrongCode(source, entry)));
  expect(survivors).toMatchObject([
    'withheld',
    { survivors: expect.arrayContaining([expect.objectContaining({ operator: 'boundary' })]) },
  ]);
});

test('a version 1 run is read with its correction and its hidden checks', async () => {
  const catalog = await openCatalog({ ...newWorkspace(), evidence: FROZEN });
  const { attempts } = await catalog.readRun(catalog.findRun('2d7b80976db3'));
  expect(attempts).toMatchObject([
    { outcome: 'failed', calls: [{ usage: { input: 100 } }] },
    { outcome: 'passed', exchange: { request: expect.stringContaining('passed 1 of 5') } },
  ]);
  expect(attempts[1]?.proposal?.files['money.py']).toContain('return sum(amounts)');
  expect(attempts[1]?.execution?.results[1]?.observation?.end).toEqual({ kind: 'returned', value: '9007199254740993' });
});

test('a version 1 folder takes new runs', async () => {
  const workspace = newWorkspace();
  cpSync(FROZEN, workspace.evidence, { recursive: true });
  await publishRuns(workspace, [await sampleRun('new')]);
  expect(await verifyPlace(workspace.evidence, { since: EARLIER_HEADS })).toMatchObject({ problems: [], bundles: 5 });
});
