import { join } from 'node:path';
import { REPOSITORY } from '../support/cli.ts';
import { expectAccessible } from './support/axe.ts';
import { button, downloaded, expect, link, test } from './support/test.ts';

/** Its agent gave up waiting and asked again, twice. No command was run, and the model made up their output. */
const IMPATIENT = 'ac430ff7911e5c3f77716a4ea50c61d627079ffda3a6c2c404154c7b3a28fdc1';
const SUBMITTED = '0f59ed781017ee0bd426be03482239c0c98a3b5c29d200d941b6d6b3523816f3';

test.beforeEach(({ host }) => {
  host.evidence = join(REPOSITORY, 'evidence');
});

test('retries of one request are one step, and made-up output is no result', async ({ page, visit }) => {
  await visit(`run/${IMPATIENT}`);
  const step = page.locator('pd-trajectory').getByRole('listitem');
  await expect(step).toHaveText([/^\s*1\s+Sent 3 times\./]);
  await step.locator('summary').click();
  await step.getByText(/Another call: THOUGHT: I need to examine/).click();
  const madeUp = step.locator('.stack.tight').filter({ hasText: 'After opening `access.py`, I found' });
  await expect(madeUp).toContainText('any output in it is made up');
  await expect(step.locator('pd-text[name="result.txt"]')).toHaveCount(0);
  await expectAccessible(page, 'agent-retries');
});

test('a command that no result follows is not shown as run', async ({ page, visit }) => {
  await visit(`run/${SUBMITTED}`);
  const last = page.locator('pd-trajectory').getByRole('listitem').last();
  await expect(last).toContainText('Asked for, with no result: echo COMPLETE_TASK');
  await last.locator('summary').click();
  await expect(last).toContainText('the record does not show that this was run');
});

test('a reader learns which limit was reached, and not which flag raises it', async ({ page, visit }) => {
  await visit(`run/${IMPATIENT}`);
  await expect(page.locator('.outcome')).toContainText("when the run's time was up. The agent changed nothing.");
  await expect(page.locator('pd-trajectory')).toContainText("when the run's time was up. It ran for");
  await expect(page.locator('main')).not.toContainText('--max-run-seconds');
});

test('an agent’s runs stand apart from its bare model’s, in the totals and the CSV', async ({ page, visit }) => {
  await visit();
  await link(page.locator('.totals'), /^mini-swe-agent .* with granite/).click();
  await expect(page.getByRole('status')).toHaveText(/3 of \d+ runs by mini-swe-agent/);
  const csv = await downloaded(page, () => button(page, 'Download CSV').click());
  const [head, ...lines] = csv.text.trimEnd().split('\r\n');
  expect([head, lines]).toEqual([
    expect.stringContaining(',model,agent,'),
    Array(3).fill(expect.stringContaining(',granite-3.3-2b-instruct-Q4_0,mini-swe-agent')),
  ]);
});

test('the scripted agent’s run is labelled so, with its commands, their results and a price', async ({
  page,
  visit,
}) => {
  await visit('runs?origin=scripted&q=codex');
  await link(page, 'A file of exactly one kibibyte').click();
  await expect(page.locator('main')).toContainText(/Scripted demonstration.*10 of 10 checks passed/s);
  const trajectory = page.locator('pd-trajectory');
  await expect(trajectory).toContainText(/5 calls · [\d,]+ tokens · Cost: \$0\.0/);
  await trajectory.getByRole('listitem').nth(3).locator('summary').click();
  await expect(trajectory.locator('pd-text[name="result.txt"]')).toContainText("'1023 B', '1.0 KiB'");
});
