import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { retract } from '../../../runner/src/publish/amend.ts';
import { openCatalog } from '../../../runner/src/publish/catalog.ts';
import { folderSource } from '../../../runner/src/publish/folder.ts';
import { openOutbox } from '../../../runner/src/publish/outbox.ts';
import { publish } from '../../../runner/src/publish/publish.ts';
import { verifyPlace } from '../../../runner/src/publish/verify.ts';
import { verifyBundle } from '../../../shared/evidence/bundle/verify.ts';
import { openIndex } from '../../../shared/evidence/index/open.ts';
import { scratch } from '../../support/cli.ts';
import { newWorkspace, operator, publishRuns, readTree, recordRuns, repeatRuns } from '../../support/evidence.ts';
import { flipByte } from '../../support/forge.ts';
import {
  AT,
  RUNTIME,
  sampleCampaign,
  sampleRun,
  sampleTask,
  sampleValidation,
  unseenRun,
} from '../../support/sample-runs.ts';

const ALL_YES = { intact: 'yes', bound: 'yes', verdicts: 'yes', signed: 'yes', complete: 'yes' };
const signer = operator;
const indexOf = async (evidence: string) => (await openIndex(folderSource(evidence))).loadAll();

describe('publishing', () => {
  test('every run comes back from its bundle as it went in, and the folder verifies', async () => {
    const workspace = newWorkspace();
    const runs = await sampleCampaign();
    const { bundles } = await publishRuns(workspace, runs);
    for (const [place, bundle] of bundles.entries()) {
      expect((await verifyBundle(folderSource(workspace.evidence), bundle)).run).toEqual(runs[place]);
    }
    expect(await verifyPlace(workspace.evidence)).toMatchObject({
      answers: ALL_YES,
      problems: [],
      runs: { published: 3 },
      checks: { recomputed: 21, withheld: 0 },
      signers: [{ fingerprint: operator.fingerprint, pinned: false }],
    });
    expect(readFileSync(join(workspace.evidence, `${bundles[0]}/attempt-1-sums.py`), 'utf8')).toContain('a + b');
  });

  test('any path and any text survive, under names that every file system and host takes', async () => {
    const editable = ['sums.py', 'Sums.py', 'pkg/__init__.py', 'CON', 'index.html', 'é/.hidden.py'];
    const run = await sampleRun('odd', { task: await sampleTask({ editable }) });
    const files = Object.fromEntries(
      editable.map((path, place) => [path, ['\ufeffbom', 'half \ud800', '', '\r\n'][place % 4] ?? '']),
    );
    run.attempts = run.attempts.map((attempt) => ({
      ...attempt,
      outcome: 'error',
      exchange: { request: null, reply: null, replyFormat: 'text' },
      proposal: { files, rule: 'files' },
      execution: null,
    }));
    run.outcome = run.stop = 'error';
    const workspace = newWorkspace();
    const { bundles } = await publishRuns(workspace, [run]);
    const report = await verifyBundle(folderSource(workspace.evidence), bundles[0] ?? '');
    expect(report.run).toEqual(run);
    const names = report.files.map(({ name }) => name).filter((name) => name.startsWith('attempt'));
    expect(names.filter((name) => /^[a-z][a-z0-9_.-]*\.(py|txt|json)$/.test(name))).toHaveLength(editable.length);
  });

  test('adding and publishing again change nothing, and a dry run writes nothing', async () => {
    const workspace = newWorkspace();
    const runs = await sampleCampaign();
    const bundles = await recordRuns(workspace, runs);
    expect((await publish(workspace, { signer, dryRun: true })).entries).toHaveLength(4);
    expect(existsSync(workspace.evidence)).toBe(false);
    await publish(workspace, { signer });
    const before = readTree(workspace.evidence);
    expect(await publishRuns(workspace, runs)).toMatchObject({ bundles, entries: [] });
    expect(readTree(workspace.evidence)).toEqual(before);
  });

  test('a later publish extends the chain across segments, and alters no bundle', async () => {
    const workspace = newWorkspace();
    const runs = await sampleCampaign();
    const first = await publishRuns(workspace, runs);
    const before = [...readTree(workspace.evidence)].filter(([path]) => !path.startsWith('index/'));
    const second = await publishRuns(workspace, repeatRuns(runs, 195, 'second'));
    const third = await publishRuns(workspace, repeatRuns(runs, 2, 'third'));
    const after = readTree(workspace.evidence);
    for (const [path, bytes] of before) expect(after.get(path)).toEqual(bytes);
    expect(readdirSync(join(workspace.evidence, 'index/heads'))).toEqual([`${third.heads[0]}.json`]);
    expect(readdirSync(join(workspace.evidence, 'index/segments'))).toHaveLength(2);
    const since = [...first.heads, ...second.heads, ...third.heads];
    expect(await verifyPlace(workspace.evidence, { since })).toMatchObject({ answers: ALL_YES, bundles: 200 });

    const index = await openIndex(folderSource(workspace.evidence));
    expect(index.totals).toMatchObject({ campaigns: 3, runs: 200, attempts: 266, runOutcomes: { failed: 67 } });
    await index.loadNext();
    expect([...index.runs.keys()]).toEqual(['third-00001', 'third-00000']);
    expect((await index.find('first-fail'))?.summary.outcome).toBe('failed');
  });

  test('a campaign that stopped early shows its unfinished runs, until a later publish lists them', async () => {
    const workspace = newWorkspace();
    const planned = await sampleCampaign();
    await recordRuns(workspace, planned.slice(0, 1), { planned });
    await publish(workspace, { signer });
    expect(await verifyPlace(workspace.evidence)).toMatchObject({
      answers: { complete: 'partly' },
      problems: [],
      runs: { published: 1, unfinished: 2 },
    });
    await publishRuns(workspace, planned);
    expect(await verifyPlace(workspace.evidence)).toMatchObject({ answers: ALL_YES, runs: { published: 3 } });
  });

  test('a later verification stands beside its first run, outside the plan', async () => {
    const workspace = newWorkspace();
    const first = await unseenRun('once', 'busy-host');
    await publishRuns(workspace, [first, { ...(await sampleRun('again')), follows: 'once' }]);
    expect(await verifyPlace(workspace.evidence)).toMatchObject({ answers: ALL_YES, bundles: 2 });
  });

  test('validations, probes and receipts are listed once; a receipt of a foreign bundle is not', async () => {
    const workspace = newWorkspace();
    const [bundle = ''] = await recordRuns(workspace, [await sampleRun('one')]);
    const outbox = openOutbox(workspace);
    const common = { at: AT, runner: '1.0.0', runtime: RUNTIME };
    const receipt = { ...common, run: 'one', result: 'agrees' as const, compared: 6, withheld: 0, differences: [] };
    for (const _ of [1, 2]) {
      await outbox.addValidation(sampleValidation(await sampleTask()));
      await outbox.addProbes({ ...common, probes: [] });
      await outbox.addReceipt({ ...receipt, bundle });
      await outbox.addReceipt({ ...receipt, bundle: 'f'.repeat(64) });
      await publish(workspace, { signer });
    }
    const { validations, probes, receipts } = await indexOf(workspace.evidence);
    expect([validations.length, probes.length, receipts]).toEqual([
      1,
      1,
      [{ receipt: { ...receipt, bundle }, signer: operator.fingerprint }],
    ]);
    expect((await verifyPlace(workspace.evidence)).answers).toEqual(ALL_YES);
  });

  test('it refuses to build on a changed index or a changed outbox, and writes nothing', async () => {
    const workspace = newWorkspace();
    await publishRuns(workspace, await sampleCampaign());
    await recordRuns(workspace, await sampleCampaign('second'));
    const before = readTree(workspace.evidence);
    const stored = openOutbox(workspace).runs.pathOf('second-pass');
    writeFileSync(stored, readFileSync(stored, 'utf8').replace('return a + b', 'return b + a'));
    await expect(publish(workspace, { signer })).rejects.toThrow(/second-pass.jsonl: Its bundle does not verify/);
    expect(readTree(workspace.evidence)).toEqual(before);
    flipByte(join(workspace.evidence, [...before.keys()].find((path) => path.includes('segments')) ?? ''));
    await expect(publish(workspace, { signer })).rejects.toThrow(/segments.*Nothing was written/);
  });
});

describe('no way to hide a failure', () => {
  test("a private task's run is counted, and nothing else of the task shows", async () => {
    const workspace = newWorkspace();
    const task = await sampleTask({ id: 'acme-payroll', title: 'Acme pays twice', isPrivate: true });
    await openOutbox(workspace).addValidation(sampleValidation(task));
    const { bundles } = await publishRuns(workspace, [await sampleRun('one', { task, tries: ['*'] })]);
    expect((await indexOf(workspace.evidence)).runs.get('one')).toMatchObject({
      state: 'private',
      bundle: null,
      summary: { outcome: 'failed' },
      reason: 'Its task is private.',
    });
    expect(Buffer.concat([...readTree(workspace.evidence).values()]).toString()).not.toMatch(/acme|def add|mutant/i);
    expect((await verifyPlace(workspace.evidence)).answers).toEqual(ALL_YES);
    const catalog = await openCatalog(workspace);
    expect(catalog.findRun('on')).toMatchObject({
      state: 'private',
      bundle: bundles[0],
      summary: { task: 'acme-payroll' },
    });
    expect((await catalog.readRun(catalog.findRun('one'))).task).toEqual(task);
  });

  test.each(['first', 'second'])(
    'a private copy of a task, in campaign %s, spoils no run of the open one',
    async (campaign) => {
      const workspace = newWorkspace();
      const open = await sampleRun('open');
      const closed = await sampleRun('closed', { campaign, task: await sampleTask({ isPrivate: true }) });
      for (const runs of campaign === 'first' ? [[open, closed]] : [[open], [closed]])
        await recordRuns(workspace, runs);
      await publish(workspace, { signer: operator });
      expect(await verifyPlace(workspace.evidence)).toMatchObject({ problems: [], runs: { published: 1, private: 1 } });
    },
  );

  test('a retracted run keeps its outcome and reason, and no publish brings its files back', async () => {
    const workspace = newWorkspace();
    const { bundles, heads } = await publishRuns(workspace, await sampleCampaign());
    const bundle = join(workspace.evidence, bundles[1] ?? '');
    const copy = scratch();
    cpSync(bundle, copy, { recursive: true });
    await retract(workspace, ['first-fail'], 'It quotes a customer.', signer);
    expect(existsSync(bundle)).toBe(false);
    const index = await indexOf(workspace.evidence);
    expect(index.runs.get('first-fail')).toMatchObject({ state: 'retracted', reason: 'It quotes a customer.' });
    expect(index.totals).toMatchObject({ runs: 3, runOutcomes: { failed: 1 } });
    expect(await verifyPlace(workspace.evidence, { since: heads })).toMatchObject({ answers: ALL_YES, bundles: 2 });

    cpSync(copy, bundle, { recursive: true });
    expect((await verifyPlace(workspace.evidence)).notes.join()).toContain('still here');
    await publish(workspace, { signer });
    expect(existsSync(bundle)).toBe(false);
    rmSync(workspace.evidence, { recursive: true });
    await publish(workspace, { signer });
    expect((await verifyPlace(workspace.evidence)).runs).toEqual({ published: 2, retracted: 1 });
  });
});

test('the catalog finds runs by either id, published or not, and says when a prefix is unclear', async () => {
  const workspace = newWorkspace();
  await publishRuns(workspace, await sampleCampaign());
  const [bundle = ''] = await recordRuns(workspace, [await sampleRun('fresh', { campaign: 'second' })]);
  const catalog = await openCatalog(workspace);
  expect(catalog.plans.map(({ id }) => id)).toEqual(['first', 'second']);
  expect(catalog.findRun(bundle.slice(0, 10))).toMatchObject({ state: 'unpublished', summary: { id: 'fresh' } });
  expect(() => catalog.findRun('first-f')).toThrow(/fits 2 runs/);
  expect(() => catalog.findRun('')).toThrow(/No run/);
  const stranger = await openCatalog({ ...workspace, state: scratch() });
  expect((await stranger.readRun(stranger.findRun('first-fail'))).outcome).toBe('failed');
});
