import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY, scratch } from '../support/cli.ts';
import { flipByte } from '../support/forge.ts';
import { expectAccessible } from './support/axe.ts';
import { answerTo, BROKE, CHECKED, EDITED, expectQuestionsFirst, FIXES } from './support/change.ts';
import { drop } from './support/drop.ts';
import { button, downloaded, expect, expectAnswers, link, test, title, verifyEverything } from './support/test.ts';

// These are the gates that format 2 stored as runs. gate.spec.ts gates changes anew.

const INIT = '875a0c58ea36013e6ff19750fe910d71e8714cc18c5c0805c58128da675466ce';
const FROZEN = join(REPOSITORY, 'tests/frozen/evidence-v2');
const WEAKENED = '0d669ada34115d494c05221d5878d698a8e85d3f56445d63e9ac8a1cb5392fe8';

test.beforeEach(({ host }) => {
  host.evidence = join(REPOSITORY, 'evidence');
});

test('a gate’s old link opens it as a change, and its fixed test is shown as fixed', async ({ page, visit }) => {
  await visit('run/875a0c58');
  await expect(page).toHaveURL(new RegExp(`#/change/${INIT}$`));
  await expect(title(page)).toHaveText('Make init work on real client packages');
  await expectAnswers(page, { intact: 'Yes', verdicts: 'Yes', complete: 'Yes' });
  await expect(page.locator('.outcome')).toHaveText('Passed: 188 of 188 tests passed.');
  await expectQuestionsFirst(page);
  await expect(answerTo(page, BROKE)).toContainText('No test broke');
  await expect(answerTo(page, FIXES)).toContainText('1 test');
  await expect(answerTo(page, EDITED)).toContainText('Yes, in 3 files');
  await expect(answerTo(page, CHECKED)).toContainText('Not measured');

  await link(page, FIXES).click();
  const fixes = page.getByRole('region', { name: 'What it fixes' });
  await fixes.getByText('a bad task is refused with its place > 11').click();
  await expect(fixes.getByText('AssertionError')).toBeInViewport();
  await expect(fixes).toContainText(/On the old code:\s*AssertionError/);
  await expect(fixes).not.toContainText(/as expected|without a verdict/);
  await link(page, EDITED).click();
  await expect(page.locator(':focus')).toContainText('tests/runner/conversion.test.ts');
  await expect(page.locator(':focus')).toBeInViewport();
  await expectAccessible(page, 'change-published');

  await visit('run/a7a8a816?step=export');
  await expect(button(page, 'Download patch')).toBeInViewport();
  await visit('task/patchdesk');
  await expect(page.getByRole('status')).toHaveText('6 of 7 changes');
});

test('gates are listed as changes, and counted as no run, task or model', async ({ page, visit }) => {
  await visit();
  await expect(page.getByRole('region', { name: 'Gated changes' }).locator('tbody tr')).toHaveCount(3);
  const totals = page.getByRole('region', { name: 'Every attempt counts' });
  await expect(totals).toContainText('166 runs');
  await expect(totals).not.toContainText('patchdesk history');

  await link(page, /^Runs$/).click();
  await expect(page.getByRole('status')).toHaveText('166 runs');
  const csv = await downloaded(page, () => button(page, 'Download CSV').click());
  expect(csv.text.trimEnd().split('\r\n')).toHaveLength(167);
  expect(csv.text).not.toContain('patchdesk history');
  await link(page, /^Tasks$/).click();
  await page.getByRole('searchbox').fill('patchdesk');
  await expect(page.getByText('No task matches')).toBeVisible();
  await link(page, /^Compare$/).click();
  await expect(page.getByRole('heading', { name: 'Task by task' })).toBeVisible();
  await expect(page.getByRole('main')).not.toContainText('patchdesk history');

  await link(page, /^Changes$/).click();
  const rows = page.locator('tbody tr');
  await expect(rows).toHaveCount(7);
  await expectAccessible(page, 'changes');
  for (const [words, found] of [
    ['json lines', [/Read patches and JSON Lines/]],
    ['c73f639', [/Make init work/]],
    ['history passed causes', [/Name more causes/]],
    ['failed', []],
  ] as const) {
    await page.getByRole('searchbox').fill(words);
    await expect(rows).toHaveText([...found]);
  }
});

test('a gate whose edits hide a failure says so, in a site and as a dropped bundle', async ({ page, visit, host }) => {
  host.evidence = FROZEN;
  await visit('changes');
  await page.getByLabel('Outcome').selectOption('failed');
  await expect(page.locator('tbody tr')).toHaveText([/Label in dollars/]);
  await link(page, /^Verify$/).click();
  await expect(await verifyEverything(page)).toContainText(/no problems.*Gated changes: 2 published/s);

  await drop(page, join(FROZEN, WEAKENED));
  await link(page, 'Open the change').click();
  await expect(answerTo(page, BROKE)).toContainText(/Yes\s*2 of the base’s tests do not pass on the new code/);
  await expect(answerTo(page, EDITED)).toContainText('2 failing tests were changed or lost');
  await expect(page.locator('.patch-file').first()).toContainText('tests/test_money.py');
});

test('a damaged gate shows nothing of itself', async ({ page, visit, host }) => {
  host.evidence = join(scratch(), 'evidence');
  cpSync(FROZEN, host.evidence, { recursive: true });
  flipByte(join(host.evidence, WEAKENED, 'hidden.json'));
  await visit(`change/${WEAKENED}`);
  await expect(title(page)).toHaveText('This change failed verification');
  await expect(page.locator('.questions, pd-patch')).toHaveCount(0);
});
