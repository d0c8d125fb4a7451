import { cpSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { disclose } from '../../../runner/src/publish/amend.ts';
import { openCatalog } from '../../../runner/src/publish/catalog.ts';
import { folderSource } from '../../../runner/src/publish/folder.ts';
import { openOutbox } from '../../../runner/src/publish/outbox.ts';
import { openSiteEvidence, writeSiteEvidence } from '../../../runner/src/publish/site.ts';
import { verifyPlace } from '../../../runner/src/publish/verify.ts';
import { packRun } from '../../../shared/evidence/bundle/pack.ts';
import { verifyBundle } from '../../../shared/evidence/bundle/verify.ts';
import { scratch } from '../../support/cli.ts';
import { newWorkspace, operator, publishRuns, readTree } from '../../support/evidence.ts';
import { findMarkers } from '../../support/markers.ts';
import { HIDDEN_MARKERS, sampleCampaign, sampleRun, sampleTask, sampleValidation } from '../../support/sample-runs.ts';

async function published(seal: boolean) {
  const workspace = newWorkspace();
  const runs = await sampleCampaign();
  await openOutbox(workspace).addValidation(sampleValidation(await sampleTask()));
  const { bundles, heads } = await publishRuns(workspace, runs, { seal });
  const fingerprints = runs.flatMap(
    ({ start }) => start?.results.slice(1).map((result) => result.fingerprint ?? '') ?? [],
  );
  const markers = [...new Set([...HIDDEN_MARKERS, ...fingerprints, 'surviving_mutant', 'It failed on'])];
  return { workspace, runs, bundle: bundles[2] ?? '', heads, markers };
}

/** A copy of the bundle's folder, away from its index. */
function alone(evidence: string, bundle: string) {
  const folder = join(scratch(), bundle);
  cpSync(join(evidence, bundle), folder, { recursive: true });
  return folder;
}

async function outputOf(workspace: ReturnType<typeof newWorkspace>) {
  const site = scratch();
  await writeSiteEvidence(await openSiteEvidence(workspace), site);
  const catalog = await openCatalog(workspace);
  const zips = await Promise.all(catalog.runs.map(catalog.zip));
  return [...readTree(workspace.evidence).values(), ...readTree(site).values(), ...zips];
}

test('sealed output holds no marker, in text, base64 or zips; open output holds them all', async () => {
  const sealed = await published(true);
  expect(findMarkers(await outputOf(sealed.workspace), sealed.markers)).toEqual([]);
  const open = await published(false);
  expect(findMarkers((await outputOf(open.workspace)).slice(-3), open.markers)).toHaveLength(open.markers.length - 1);
  expect(findMarkers(await outputOf(open.workspace), open.markers)).toEqual(open.markers);
});

test('sealed checks show as withheld and not recomputed, in a folder, alone and in a zip', async () => {
  const { workspace, bundle } = await published(true);
  const catalog = await openCatalog(workspace);
  const zip = join(scratch({ 'run.zip': await catalog.zip(catalog.findRun(bundle)) }), 'run.zip');
  for (const place of [workspace.evidence, alone(workspace.evidence, bundle), zip]) {
    expect(await verifyPlace(place)).toMatchObject({ answers: { intact: 'yes', verdicts: 'partly' }, problems: [] });
  }
  const { run, files, checks } = await verifyBundle(folderSource(workspace.evidence), bundle);
  expect(checks).toEqual({ recomputed: 3, withheld: 6 });
  expect(files.find(({ name }) => name === 'hidden.json')?.state).toBe('withheld');
  expect([run?.task.hidden, run?.attempts[1]?.exchange]).toEqual([undefined, undefined]);
  expect(run?.attempts[0]?.execution?.results[1]).toEqual({ id: 'large', status: 'failed', reason: 'wrong-value' });
});

test('disclosing only adds files, under the same id and a longer history', async () => {
  const { workspace, runs, bundle, heads } = await published(true);
  const before = readTree(join(workspace.evidence, bundle));
  const { warnings } = await disclose(workspace, [bundle], operator);
  expect(warnings.join()).toContain('still sealed');
  const after = readTree(join(workspace.evidence, bundle));
  for (const [name, bytes] of before) expect(after.get(name)).toEqual(bytes);
  expect((await verifyBundle(folderSource(workspace.evidence), bundle)).run).toEqual(runs[2]);
  expect(findMarkers([...readTree(workspace.evidence).values()], ['surviving_mutant'])).toHaveLength(1);
  await disclose(workspace, 'all', operator);
  expect(await verifyPlace(workspace.evidence, { since: heads })).toMatchObject({
    answers: { verdicts: 'yes' },
    problems: [],
    runs: { disclosed: 3 },
  });
});

test.each(['never sealed', 'disclosed'])('a deleted hidden file does not pass as withheld: %s', async (history) => {
  const { workspace, bundle } = await published(history === 'disclosed');
  await disclose(workspace, [bundle], operator);
  rmSync(join(workspace.evidence, bundle, 'hidden.json'));
  for (const place of [workspace.evidence, alone(workspace.evidence, bundle)]) {
    expect((await verifyPlace(place)).problems).toMatchObject([
      { code: 'missing', file: expect.stringMatching(/hidden.json$/) },
    ]);
  }
});

test("another bundle's seal excuses nothing", async () => {
  const [open, sealed] = [await published(false), await published(true)];
  const folder = alone(open.workspace.evidence, open.bundle);
  const read = (bundle: string) => JSON.parse(readFileSync(join(bundle, 'manifest.dsse.json'), 'utf8'));
  const { seal } = read(join(sealed.workspace.evidence, sealed.bundle));
  writeFileSync(join(folder, 'manifest.dsse.json'), JSON.stringify({ ...read(folder), seal }));
  rmSync(join(folder, 'hidden.json'));
  expect((await verifyPlace(folder)).problems.map(({ code }) => code)).toEqual(['bad-signature', 'missing']);
});

test('neither the digest nor the size of the hidden file tells of its content', async () => {
  const run = await sampleRun('one');
  const hiddenOf = async (each = run) => (await packRun(each)).files['hidden.json'];
  expect(await hiddenOf()).not.toBe(await hiddenOf());
  const talkative = await sampleRun('one', { observation: { stdout: { text: 'é'.repeat(40), cut: false } } });
  for (const text of [await hiddenOf(), await hiddenOf(talkative)]) expect(Buffer.byteLength(text ?? '')).toBe(4096);
});

test('later runs of a sealed task stay sealed, and sealing warns where it cannot keep its promise', async () => {
  const { workspace } = await published(true);
  const later = await publishRuns(workspace, [await sampleRun('later', { campaign: 'second' })]);
  expect(later.warnings.join()).toContain('stay sealed');
  expect(statSync(join(workspace.evidence, later.bundles[0] ?? '')).isDirectory()).toBe(true);
  expect(existsSync(join(workspace.evidence, later.bundles[0] ?? '', 'hidden.json'))).toBe(false);

  const task = await sampleTask({ salt: undefined });
  const unsalted = await publishRuns(workspace, await sampleCampaign('third', task), { seal: true });
  expect(unsalted.warnings).toEqual([expect.stringContaining('sums has no salt')]);
  const open = await published(false);
  const tooLate = await publishRuns(open.workspace, await sampleCampaign('second'), { seal: true });
  expect(tooLate.warnings).toEqual([expect.stringContaining('already public')]);
});
