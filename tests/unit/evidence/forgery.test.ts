import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { verifyFiles } from '../../../runner/src/publish/packed.ts';
import { verifyPlace } from '../../../runner/src/publish/verify.ts';
import { addManifest, packRun, signBundle } from '../../../shared/evidence/bundle/pack.ts';
import type { Entry } from '../../../shared/evidence/index/format.ts';
import type { EvidenceReport } from '../../../shared/evidence/reports.ts';
import { newWorkspace, operator, publishRuns } from '../../support/evidence.ts';
import { claimPassed, dropRun, forgeRun, forger, inventObservations, rewriteIndex } from '../../support/forge.ts';
import { sampleCampaign, sampleRun } from '../../support/sample-runs.ts';

const ALL_YES = { intact: 'yes', bound: 'yes', verdicts: 'yes', signed: 'yes', complete: 'yes' };
const codesOf = ({ problems }: Pick<EvidenceReport, 'problems'>) => [...new Set(problems.map(({ code }) => code))];

async function published() {
  const workspace = newWorkspace();
  const { bundles, heads } = await publishRuns(workspace, await sampleCampaign());
  return { evidence: workspace.evidence, failed: bundles[1] ?? '', heads };
}

test('failed turned into passed, with every digest redone, is caught by recomputing', async () => {
  const { evidence, failed } = await published();
  const forged = await forgeRun(evidence, failed, claimPassed, operator);
  const report = await verifyPlace(evidence);
  expect(report.answers).toEqual({ ...ALL_YES, verdicts: 'no' });
  expect(report.problems[0]).toMatchObject({ code: 'wrong-verdict', file: `${forged}/run.json` });
});

test('rewritten observations pass recomputing, and are caught by the pinned key', async () => {
  const { evidence, failed } = await published();
  await forgeRun(evidence, failed, inventObservations);
  expect((await verifyPlace(evidence)).answers).toEqual(ALL_YES);
  const report = await verifyPlace(evidence, { keys: [operator.fingerprint] });
  expect([report.answers, codesOf(report)]).toEqual([{ ...ALL_YES, signed: 'no' }, ['other-signer']]);
});

test("a dropped failure is caught by the plan, even under the operator's key", async () => {
  const { evidence, failed } = await published();
  await dropRun(evidence, failed, operator);
  const report = await verifyPlace(evidence);
  expect([report.answers, codesOf(report)]).toEqual([{ ...ALL_YES, complete: 'no' }, ['missing-run']]);
});

test.each([operator, forger])('a failure dropped from the plan too is caught by the earlier head', async (signer) => {
  const { evidence, failed, heads } = await published();
  await dropRun(evidence, failed, signer, { fromPlan: true });
  expect(codesOf(await verifyPlace(evidence, { since: heads }))).toContain('rewritten');
});

test('a longer history with another past does not extend the earlier head', async () => {
  const { evidence, heads } = await published();
  await rewriteIndex(evidence, (entries) => [...entries.toReversed(), ...entries.slice(0, 1)], operator);
  expect(codesOf(await verifyPlace(evidence))).toEqual([]);
  expect(codesOf(await verifyPlace(evidence, { since: heads }))).toEqual(['rewritten']);
});

type RunEntry = Extract<Entry, { kind: 'run' }>;
const asPassed = (entry: RunEntry): RunEntry => ({ ...entry, summary: { ...entry.summary, outcome: 'passed' } });

test.each<[string, (entry: RunEntry) => Entry[], string]>([
  ['a summary that says passed', (entry) => [asPassed(entry)], 'wrong-summary'],
  [
    'a retraction that changes the outcome',
    (entry) => [entry, { ...asPassed(entry), state: 'retracted', reason: 'x', again: true }],
    'conflict',
  ],
  ['a failure kept out of the totals', (entry) => [{ ...entry, again: true }], 'wrong-summary'],
  [
    'a run moved to another campaign',
    (entry) => [{ ...entry, summary: { ...entry.summary, campaign: 'other' } }],
    'unplanned-run',
  ],
  ['a published run without a bundle', (entry) => [{ ...entry, bundle: null }], 'unplanned-run'],
  ['a seal that the bundle does not carry', (entry) => [{ ...entry, state: 'sealed' }], 'unsigned'],
])('a signed index with %s is caught', async (_, change, code) => {
  const { evidence, failed } = await published();
  const changeFailed = (entry: Entry) => (entry.kind === 'run' && entry.bundle === failed ? change(entry) : entry);
  await rewriteIndex(evidence, (entries) => entries.flatMap(changeFailed), operator);
  expect(codesOf(await verifyPlace(evidence))).toContain(code);
});

test.each<[string, string, string | RegExp, string, string]>([
  ['other code under the same results', 'attempt-1-sums.py', 'a * b', 'a + b', 'bound'],
  ['another reply', 'run.json', '```python', '```py', 'bound'],
  ['another request in a correction', 'hidden.json', 'It failed', 'It fared', 'bound'],
  ['an easier hidden check', 'hidden.json', '"returns": "3"', '"returns": "-4"', 'bound'],
  ['an easier request', 'task.json', 'Make add', 'Let add', 'bound'],
  ["another run's hidden file", 'hidden.json', '"run": "one"', '"run": "two"', 'bound'],
  ['a result under another name', 'run.json', '"id": "large"', '"id": "twos"', 'bound'],
  ['another fingerprint', 'run.json', /"fingerprint": "\w+"/, '"fingerprint": "0"', 'verdicts'],
  ['another outcome of an attempt', 'run.json', '"outcome": "failed"', '"outcome": "rejected"', 'verdicts'],
  ['another outcome of the run', 'run.json', '"outcome": "passed"', '"outcome": "failed"', 'verdicts'],
])('a bundle signed anew with %s is caught', async (_, name, from, to, question) => {
  const run = await sampleRun('one', { tries: ['*', '+'] });
  const { 'manifest.json': manifest, SHA256SUMS: _sums, ...files } = (await packRun(run)).files;
  const changed = files[name]?.replace(from, to) ?? '';
  expect(changed).not.toBe(files[name]);
  const packed = await addManifest(JSON.parse(manifest), { ...files, [name]: changed });
  const { answers } = await verifyFiles(packed.bundle, signBundle(packed, forger));
  expect(answers).toMatchObject({ intact: 'yes', signed: 'yes', [question]: 'no' });
});

test('changed line ends are named as such, and still fail', async () => {
  const { evidence, failed } = await published();
  const file = join(evidence, failed, 'run.json');
  writeFileSync(file, readFileSync(file, 'utf8').replaceAll('\n', '\r\n'));
  const report = await verifyPlace(evidence);
  expect([report.answers.intact, codesOf(report)]).toEqual(['no', ['line-ends']]);
});
