import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { disposableSigner } from '../../runner/src/publish/keys.ts';
import { openOutbox } from '../../runner/src/publish/outbox.ts';
import { publish } from '../../runner/src/publish/publish.ts';
import { signReceipts } from '../../shared/evidence/witness/receipt.ts';
import { REPOSITORY, scratch } from '../support/cli.ts';
import { newWorkspace, operator, publishRuns } from '../support/evidence.ts';
import { forgeRun } from '../support/forge.ts';
import { asLive, sampleReceipt, sampleRun } from '../support/sample-runs.ts';
import { startServing } from '../support/serving.ts';
import { expectAccessible } from './support/axe.ts';
import { drop } from './support/drop.ts';
import { smallEvidence } from './support/small-evidence.ts';
import { expect, expectAnswers, link, test, verifyEverything } from './support/test.ts';

test('a dropped receipt shows on its run, where one that disagrees comes before the publisher’s own', async ({
  page,
  visit,
  host,
}) => {
  const { workspace, evidence, passed } = await smallEvidence();
  const receipt = sampleReceipt('good', passed);
  await openOutbox(workspace).addReceipt(receipt);
  await publish(workspace, { signer: operator });
  host.evidence = evidence;
  const witness = disposableSigner();
  const differences = [{ attempt: 1, check: 'large', recorded: 'passed', replayed: 'failed' } as const];
  const text = signReceipts([{ ...receipt, result: 'differs', differences }], witness, '<b>my laptop</b>');
  const folder = scratch({ 'good.jsonl': text, 'cut.jsonl': text.replace(/"sig":"..../, '"sig":"AAAA') });

  await visit('verify');
  await drop(page, join(folder, 'cut.jsonl'));
  await expect(page.getByRole('alert')).toContainText('cut.jsonl: The signature does not match');
  await drop(page, join(folder, 'good.jsonl'));
  await expect(page.getByText('1 receipt with a good signature; 1 in disagreement.')).toBeVisible();
  await link(page, 'Sums are wrong – naïve').click();
  await expect(page.getByRole('alert')).toContainText(/A replay disagrees.*recorded passed, replayed failed/s);
  const [first, second] = [0, 1].map((place) => page.locator('pd-replays li').nth(place));
  await expect(first).toContainText(
    new RegExp(`differs.*By another key.*<b>my laptop</b>.*${witness.fingerprint}`, 's'),
  );
  await expect(second).toContainText(/agrees.*The publisher’s own, not independent/s);
  await expect(page.locator('[data-part="proposal"]')).toContainText('Derived');
  await expectAccessible(page, 'run-witnessed');
});

test('the browser derives a run again, and says when another model answered', async ({ page, visit, host }) => {
  const workspace = newWorkspace();
  const run = asLive(await sampleRun('fixed', { tries: ['*', '+'] }));
  for (const { exchange } of run.attempts)
    if (exchange) exchange.reply = `{"model":"smaller",${exchange.reply?.slice(1)}`;
  const [bundle = ''] = (await publishRuns(workspace, [run])).bundles;
  host.evidence = workspace.evidence;
  await visit(`run/${bundle}`);
  await expect(page.getByText('sample-model was asked for, and the server answered as smaller.')).toBeVisible();

  const forged = await forgeRun(
    workspace.evidence,
    bundle,
    ({ policy }) => Object.assign(policy, { timeoutSeconds: 1 }),
    operator,
  );
  await visit(`run/${forged}`);
  await page.reload();
  await expectAnswers(page, { intact: 'Yes', bound: 'No' });
  await visit('');
  await expect(page.getByText("Its policy is not its plan's")).toBeVisible();
  await expect(page.locator('.answers')).toHaveCount(0);
});

test('verifying counts the dropped receipts, of a site and of a lone bundle', async ({ page, visit, host }) => {
  const { evidence, passed } = await smallEvidence();
  host.evidence = evidence;
  const differences = [{ attempt: 1, check: 'large', recorded: 'passed', replayed: 'failed' } as const];
  const text = signReceipts([{ ...sampleReceipt('good', passed), result: 'differs', differences }], disposableSigner());
  const receipt = join(scratch({ 'good.jsonl': text }), 'good.jsonl');
  await visit('verify');
  const result = await verifyEverything(page);
  await expect(result).toContainText('no problems');
  await drop(page, receipt);
  await expect(result).toContainText('a replay disagrees with 1 record');
  await expect(result).not.toContainText('no problems');

  await visit('verify');
  await drop(page, join(evidence, passed));
  const lone = page.getByRole('region', { name: 'The evidence that you dropped' });
  await expect(lone).toContainText('no problems');
  await drop(page, receipt);
  await expect(lone).toContainText('a replay disagrees with 1 record');
  await link(page, 'Sums are wrong – naïve').click();
  await expect(page.getByRole('alert')).toContainText('A replay disagrees');
});

test('in the demo, the manual’s keys sign everything, and its own replays show', async ({ page }) => {
  const manual = readFileSync(join(REPOSITORY, 'docs/results.md'), 'utf8');
  const demo = await startServing(['demo', '--sandbox', 'wasm']);
  try {
    await page.goto(`${demo.url}#/verify`);
    for (const key of new Set(manual.match(/\b[0-9a-f]{64}\b/g))) {
      await page.getByLabel('Fingerprint from the publisher').fill(key);
      await page.keyboard.press('Enter');
      await expect(page.getByRole('listitem').filter({ hasText: key })).toContainText('Unpin this key');
    }
    const result = await verifyEverything(page);
    await expectAnswers(page, { signed: 'Yes, by a key you pinned' });
    await expect(result).toContainText(`Its replay agrees on ${demo.replayed.length} runs`);
  } finally {
    await demo.stop();
  }
});
