import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pairVerdicts, resultOf } from '../../../runner/src/checking/replay/statuses.ts';
import { disclose, retract } from '../../../runner/src/publish/amend.ts';
import { openCatalog } from '../../../runner/src/publish/catalog.ts';
import { folderSource } from '../../../runner/src/publish/folder.ts';
import { openOutbox } from '../../../runner/src/publish/outbox.ts';
import { verifyFiles } from '../../../runner/src/publish/packed.ts';
import { publish } from '../../../runner/src/publish/publish.ts';
import { openSiteEvidence, writeSiteEvidence } from '../../../runner/src/publish/site.ts';
import { verifyPlace } from '../../../runner/src/publish/verify.ts';
import { addManifest, signBundle } from '../../../shared/evidence/bundle/pack.ts';
import { packChange } from '../../../shared/evidence/change/pack.ts';
import { noTotals } from '../../../shared/evidence/index/contents.ts';
import { openIndex } from '../../../shared/evidence/index/open.ts';
import { scratch } from '../../support/cli.ts';
import { newWorkspace, operator, readTree } from '../../support/evidence.ts';
import { rewriteIndex } from '../../support/forge.ts';
import { ADDS, sampleChange } from '../../support/sample-change.ts';

const ALL_YES = { intact: 'yes', bound: 'yes', verdicts: 'yes', signed: 'yes', complete: 'yes' };
const SECRET = 'q8Zr4Lm2Xv9Tn6Ks1Wd7';

async function saved(...changes) {
  const workspace = newWorkspace();
  for (const change of changes) await openOutbox(workspace).addChange(change, { secrets: [SECRET] });
  return workspace;
}

async function published(...changes) {
  const workspace = await saved(...changes);
  return { ...workspace, ...(await publish(workspace, { signer: operator })) };
}

test('changes are published once, verify, and are in no plan and no total', async () => {
  const failed = sampleChange('failed', { passes: false });
  const workspace = await published(sampleChange('passed'), failed);
  expect(await verifyPlace(workspace.evidence)).toMatchObject({
    answers: ALL_YES,
    changes: { published: 2 },
    checks: { recomputed: 2, withheld: 0 },
  });
  expect((await (await openIndex(folderSource(workspace.evidence))).loadAll()).totals).toEqual(noTotals());
  expect((await publish(workspace, { signer: operator })).entries).toEqual([]);

  const elsewhere = await openCatalog({ ...newWorkspace(), evidence: workspace.evidence });
  expect([elsewhere.runs, elsewhere.plans]).toEqual([[], []]);
  const listed = elsewhere.find('fail');
  expect(listed.summary).toMatchObject({ outcome: 'failed', passed: 0, total: 1, regressed: 1 });
  expect(await elsewhere.readChange(listed)).toEqual(failed);
  const zip = join(scratch({ 'change.zip': await elsewhere.zip(listed) }), 'change.zip');
  expect((await verifyPlace(zip)).answers).toEqual({ ...ALL_YES, complete: 'unknown' });
  expect((await verifyPlace(join(workspace.evidence, listed.bundle))).answers).toEqual(ALL_YES);
});

test.each([
  ['a pass in place of a failure', 'verdicts', (change) => Object.assign(change.findings, { outcome: 'passed' })],
  ['a shorter list of regressions', 'verdicts', (change) => change.findings.regressed.pop()],
  ["another test's status", 'verdicts', (change) => Object.assign(change.checks[0], { status: 'passed' })],
  ['no try of the head', 'verdicts', (change) => change.tries.pop()],
  [
    'a text that the patch does not give',
    'bound',
    (change) => Object.assign(change.diff.after, { 'add.py': 'pass\n' }),
  ],
  ['an earlier text of an untouched file', 'bound', (change) => Object.assign(change.diff.before, { 'other.py': '' })],
  ['the rules of format 2', 'intact', (change) => Object.assign(change, { rules: 1 })],
])('a change signed anew with %s is caught', async (_, question, forge) => {
  const change = sampleChange('one', { passes: false });
  forge(change);
  const packed = await packChange(change);
  expect((await verifyFiles(packed.bundle, signBundle(packed, operator))).answers[question]).toBe('no');
});

test('a change whose analysis leaves out a changed file does not read as verified', async () => {
  const analysis = { seconds: 1, ms: 0, plan: [], selections: [], tries: [], searches: [], changes: [] };
  const packed = await packChange({ ...sampleChange('one'), analysis });
  expect(await verifyFiles(packed.bundle, signBundle(packed, operator))).toMatchObject({
    problems: [{ code: 'wrong-verdict', detail: 'It has an analysis that leaves out add.py.' }],
  });
});

test.each([
  ['wrong-summary', (entry) => [{ ...entry, summary: { ...entry.summary, outcome: 'passed' } }]],
  [
    'conflict',
    (entry) => [
      entry,
      { ...entry, bundle: null, state: 'retracted', reason: 'x', summary: { ...entry.summary, outcome: 'passed' } },
    ],
  ],
  ['malformed', (entry) => [{ ...entry, bundle: null }]],
  ['unlisted-bundle', (entry) => (entry.summary.id === 'failed' ? [] : [entry])],
])('a rewritten index is caught as %s', async (code, rewrite) => {
  const { evidence } = await published(sampleChange('failed', { passes: false }), sampleChange('passed'));
  await rewriteIndex(evidence, (entries) => entries.flatMap(rewrite), operator);
  expect((await verifyPlace(evidence)).problems.map((each) => each.code)).toContain(code);
});

test('a secret is redacted from what tests print, and holds a change back when it is in the diff', async () => {
  const printing = { ...sampleChange('prints', { passes: false, log: `using ${SECRET}` }), title: `Use ${SECRET}` };
  const workspace = await published(printing, sampleChange('holds', { after: `KEY = '${SECRET}'\n` }));
  expect(await verifyPlace(workspace.evidence)).toMatchObject({
    answers: ALL_YES,
    changes: { published: 1, 'held-back': 1 },
  });
  const texts = [...readTree(workspace.evidence).values()].join('');
  expect(texts).toContain('using [redacted:key]');
  expect(texts).not.toContain(SECRET);
  const catalog = await openCatalog(workspace);
  expect(catalog.find('holds').reason).toContain('a key in add.py');
  await expect(catalog.zip(catalog.find('holds'))).rejects.toThrow(/held-back/);
});

test('a change that is retracted, before or after it is published, keeps its outcome and has no files', async () => {
  const workspace = await published(sampleChange('after'));
  const before = await openOutbox(workspace).addChange(sampleChange('before'));
  await retract(workspace, ['after', 'before'], 'It names a customer.', operator);
  await publish(workspace, { signer: operator });
  expect(await verifyPlace(workspace.evidence)).toMatchObject({
    answers: ALL_YES,
    bundles: 0,
    changes: { retracted: 2 },
  });
  for (const { bundle } of [workspace.entries[0], before])
    expect(existsSync(join(workspace.evidence, bundle))).toBe(false);
});

test('sealing withholds what the tests said, the verdict still follows, and disclosing gives it back', async () => {
  const change = sampleChange('one', { passes: false, log: 'the order of Acme Ltd' });
  const workspace = await saved(change);
  const [{ bundle }] = (await publish(workspace, { signer: operator, seal: true })).entries;
  const elsewhere = () => openCatalog({ ...newWorkspace(), evidence: workspace.evidence });
  const read = (catalog) => catalog.readChange(catalog.find('one'));
  expect([...readTree(workspace.evidence).values()].join('')).not.toContain('Acme');
  expect(await verifyPlace(workspace.evidence)).toMatchObject({ answers: ALL_YES, changes: { sealed: 1 } });
  expect((await read(await elsewhere())).tries[1].outputs).toEqual([{ id: ADDS, text: '[sealed]' }]);
  const own = await openCatalog(workspace);
  const zip = join(scratch({ 'change.zip': await own.zip(own.find('one')) }), 'change.zip');
  expect(await verifyPlace(zip)).toMatchObject({ problems: [], changes: { sealed: 1 } });

  expect((await disclose(workspace, 'all', operator)).changes).toMatchObject([{ bundle, state: 'disclosed' }]);
  expect(await verifyPlace(workspace.evidence)).toMatchObject({ answers: ALL_YES, changes: { disclosed: 1 } });
  expect(await read(await elsewhere())).toEqual(change);
});

test('a difference that the analysis found is redacted, and is in the file that sealing withholds', async () => {
  const search = { change: 0, inputs: 1, difference: { call: "label('Acme')", without: SECRET, with: "'ACME'" } };
  const place = { path: 'add.py', lines: [2, 2] };
  const changes = [{ ...place, status: 'unknown', cause: 'out-of-time' }];
  const analysis = { seconds: 1, ms: 0, plan: [place], selections: [], tries: [], searches: [search], changes };
  const outbox = openOutbox(await saved({ ...sampleChange('one'), analysis }));
  const { files } = outbox.readBundle('one');
  expect(Object.keys(files).filter((name) => /acme/i.test(files[name]))).toEqual(['hidden.json']);
  expect([outbox.changes.read('one').hold, files['hidden.json'].includes(SECRET)]).toEqual([null, false]);
});

test.each([
  ['another change', (hidden) => Object.assign(hidden, { change: 'other' })],
  ['a text too few', (hidden) => delete hidden.said['/tries/1/log']],
  ['a text for another field', (hidden) => Object.assign(hidden.said, { '/title': 'Harmless' })],
])('a hidden file with %s is caught', async (_, forge) => {
  const { files } = await packChange(sampleChange('one', { passes: false, log: 'no' }));
  const hidden = JSON.parse(files['hidden.json']);
  forge(hidden);
  const packed = await addManifest(JSON.parse(files['manifest.json']), {
    'change.json': files['change.json'],
    'hidden.json': JSON.stringify(hidden),
  });
  const { problems } = await verifyFiles(packed.bundle, signBundle(packed, operator));
  expect(problems).toMatchObject([{ code: 'unbound', file: 'hidden.json' }]);
});

test('a site holds the published changes, and a preview the others too', async () => {
  const workspace = await published(sampleChange('one'));
  await openOutbox(workspace).addChange(sampleChange('two'));
  for (const [unpublished, changes] of [
    [false, { published: 1 }],
    [true, { published: 1, unpublished: 1 }],
  ]) {
    const folder = scratch();
    await writeSiteEvidence(await openSiteEvidence(workspace, { unpublished, signer: operator }), folder);
    const report = await verifyPlace(folder);
    expect([report.answers, report.changes]).toEqual([ALL_YES, changes]);
  }
});

test('a replay differs on another status, and cannot settle an outcome that only other rules give', () => {
  const [passed, failed] = [sampleChange('one'), sampleChange('one', { passes: false })];
  const differences = (recorded, replayed) =>
    pairVerdicts(recorded, replayed).filter((each) => each.recorded !== each.replayed);
  const stricter = { ...passed, findings: failed.findings };
  expect(differences(passed, passed)).toEqual([]);
  expect(differences(passed, failed).map(({ check }) => check)).toEqual([ADDS, '(the suite)']);
  expect(resultOf(differences(passed, stricter))).toBe('differs');
  expect(resultOf(differences({ ...passed, rules: 1 }, stricter))).toBe('inconclusive');
  expect(resultOf(differences({ ...passed, rules: 1 }, failed))).toBe('differs');
});
