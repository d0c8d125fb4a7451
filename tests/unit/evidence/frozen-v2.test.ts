import { join } from 'node:path';
import { expect, test } from 'vitest';
import { disclose, retract } from '../../../runner/src/publish/amend.ts';
import { openCatalog } from '../../../runner/src/publish/catalog.ts';
import { folderSource } from '../../../runner/src/publish/folder.ts';
import { openOutbox } from '../../../runner/src/publish/outbox.ts';
import { publish } from '../../../runner/src/publish/publish.ts';
import { verifyPlace } from '../../../runner/src/publish/verify.ts';
import { recomputeVerdicts } from '../../../shared/evidence/bundle/verdicts.ts';
import { verifyBundle } from '../../../shared/evidence/bundle/verify.ts';
import { readListing } from '../../../shared/evidence/index/listing.ts';
import { openIndex } from '../../../shared/evidence/index/open.ts';
import { readWrongCode } from '../../../shared/evidence/index/survivors.ts';
import { Change } from '../../../shared/formats/change.ts';
import { toSteps } from '../../../shared/present/steps.ts';
import { REPOSITORY } from '../../support/cli.ts';
import { newWorkspace, operator, planOf } from '../../support/evidence.ts';

// Written with two disposable keys. Its model was a loopback server with fixed replies, and its agent a script.
const FROZEN = join(REPOSITORY, 'tests/frozen/evidence-v2');
const KEY = '26ae414b6bbdf7999cefc5bea52990b689263f0a62ba0be2d74082e5ac55b3f3';
const WITNESS = '27f30ab3c480cda8c443e28ea36a2574c04e9f66885fd7216e867f45355e3720';
const GATE = 'b59da2dce360fb0655e82730c9055a1f3471d10de65c6f4b1569cd3b630ec037';
const FIRST_HEAD = '26ae414bde4a00e5-12-8983261d839e8a386c4507ab1695a455480a4e864639aab971be701eb1b558c5';

async function readRuns(catalog) {
  const runs = await Promise.all(catalog.runs.map((run) => catalog.readRun(run)));
  return runs.sort((a, b) => a.finishedAt.localeCompare(b.finishedAt));
}

test('version 2 evidence verifies whole, and its requests, costs and witness are derived again', async () => {
  expect(await verifyPlace(FROZEN, { keys: [KEY], since: [FIRST_HEAD] })).toMatchObject({
    answers: { intact: 'yes', bound: 'yes', verdicts: 'partly', signed: 'yes', complete: 'yes' },
    problems: [],
    runs: { published: 6, sealed: 1 },
    changesAmongRuns: { published: 2 },
    checks: { recomputed: 36, withheld: 9 },
    derived: { request: { agreed: 8 }, usage: { agreed: 5 }, cost: { agreed: 5 }, proposal: { agreed: 2 } },
    witnesses: [{ fingerprint: WITNESS, isPublisher: false, agrees: 1 }],
  });
});

test('each kind of version 2 run is read with what it adds', async () => {
  const catalog = await openCatalog({ ...newWorkspace(), evidence: FROZEN });
  const runs = await readRuns(catalog);
  const of = (test) => runs.filter(test);
  expect(of(({ task }) => task.id === 'data')).toMatchObject([
    {
      task: { terms: { binary: { 'logo.bin': 'AP8=' }, converted: { represented: 3 } } },
      policy: { prompt: 2, reader: 2, reasoningEffort: 'low' },
      attempts: [
        { outcome: 'failed', calls: [{ usage: { cached: 60 }, chargedUsd: '0.00011' }] },
        { outcome: 'passed' },
      ],
    },
  ]);
  const suiteOf = ({ attempts }) => attempts.at(-1).execution.suite;
  expect(of(({ task }) => task.terms.suite?.gate)).toEqual([]);
  expect(await Promise.all(catalog.changes.map(catalog.readChange))).toMatchObject([
    { findings: { outcome: 'passed', fixed: ['tests/test_money.py::test_floor'] } },
    {
      findings: { reason: 'tests-weakened' },
      tries: expect.arrayContaining([expect.objectContaining({ reporter: 'junit' })]),
    },
  ]);
  expect(of(({ model }) => model === 'breaks-another-test').map(suiteOf)).toMatchObject([
    { findings: { outcome: 'passed', dropped: ['[100%]'], whole: { broke: ['tests/test_double.py::test_double'] } } },
  ]);
  expect(of(({ model }) => model === 'empty')).toMatchObject([{ attempts: [{ reason: 'empty-patch' }] }]);
  const [open, sealed] = of(({ policy }) => policy.agent);
  expect(JSON.stringify(toSteps(open.attempts[1].calls, open.attempts[1].exchange.trajectory))).toContain(
    's/abs(/max(0, /',
  );
  expect([sealed.outcome, sealed.attempts[1].exchange, suiteOf(sealed).tries]).toEqual([
    'passed',
    undefined,
    undefined,
  ]);
});

test('a version 2 validation is read with its near misses', async () => {
  const source = folderSource(FROZEN);
  const { validations } = await (await openIndex(source)).loadAll();
  expect(await readWrongCode(source, validations[0])).toMatchObject({
    nearMisses: [{ name: 'default-zero', caughtBy: ['total', 'twice'] }],
  });
});

test('a gate of version 2 is listed and read as a change, and leaves the runs, the plans and the totals', async () => {
  const source = folderSource(FROZEN);
  const index = await (await openIndex(source)).loadAll();
  const { runs, plans, changes, totals } = await readListing(index);
  expect(changes.map(({ summary }) => summary)).toMatchObject([
    { title: 'Label in dollars', author: 'scripted', outcome: 'failed', reason: 'tests-weakened', regressed: 2 },
    { title: 'Keep a balance at zero or above', outcome: 'passed', fixed: 1 },
  ]);
  expect([runs.length, index.plans.size - plans.length, totals.runs, totals.origins.imported]).toEqual([
    5,
    2,
    5,
    undefined,
  ]);
  const { change, problems } = await verifyBundle(source, changes[1].bundle, {
    listed: index.getRecord(changes[1].bundle),
  });
  expect(problems).toEqual([]);
  expect(Change.parse(change)).toMatchObject({ rules: 1, findings: { fixed: ['tests/test_money.py::test_floor'] } });
  expect(new Set(change.tries.map(({ tree }) => tree))).toEqual(new Set(Object.values(change.trees)));
});

test.each([
  ({ execution }) => execution.suite.findings.fixed.push('another'),
  ({ execution }) => execution.results.pop(),
  ({ execution }) => execution.suite.tries[0].files.splice(0),
  ({ execution }) => Object.assign(execution.suite.tries[0], { control: 'passed' }),
  ({ execution }) => execution.suite.tries.splice(0),
  ({ execution }) => Object.assign(execution.suite.trees, { head: undefined }),
])('a forged gate of version 2 is caught by the rules of that version (%#)', async (forge) => {
  const { run } = await verifyBundle(folderSource(FROZEN), GATE);
  forge(run.attempts[0]);
  expect((await recomputeVerdicts(run)).problems).not.toEqual([]);
});

test('a gate that waits in the outbox as a run is a change in every state that it goes through', async () => {
  const workspace = newWorkspace();
  const { run } = await verifyBundle(folderSource(FROZEN), GATE);
  await openOutbox(workspace).addPlan({ ...planOf([run]), group: 'checks' });
  await openOutbox(workspace).addRun(run);
  const expectChange = async (state) =>
    expect(await openCatalog(workspace)).toMatchObject({
      plans: [],
      runs: [],
      changes: [{ state, summary: { fixed: 1 } }],
    });
  await expectChange('unpublished');
  await publish(workspace, { signer: operator, seal: true });
  await expectChange('sealed');
  await disclose(workspace, 'all', operator);
  await expectChange('disclosed');
  await retract(workspace, [run.id], 'It names a customer.', operator);
  await expectChange('retracted');
  expect((await verifyPlace(workspace.evidence)).problems).toEqual([]);
});
