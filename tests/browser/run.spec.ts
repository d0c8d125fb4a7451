import { join } from 'node:path';
import { REPOSITORY } from '../support/cli.ts';
import { expectAccessible } from './support/axe.ts';
import { CORRECTED, FAILED } from './support/fixture.ts';
import { DESKTOP, PHONE } from './support/hands.ts';
import { expectRepairFirst } from './support/position.ts';
import { SEALED_VALUE } from './support/tasks.ts';
import { button, downloaded, expect, expectAnswers, link, openQuestions, test, title } from './support/test.ts';
import { publishInstrumentFaults } from './support/unusual.ts';

test('a run shows its exact words, its calls, and "not measured" for a cost that is unknown', async ({
  page,
  visit,
  fixture,
}) => {
  await visit(`run/${fixture.run(CORRECTED).bundle}`);
  await expect(page.locator('.claim')).toContainText(/The model’s claim.*Follows the cursor/s);
  await page.getByText('The feedback that it was given').click();
  await expect(page.locator('pd-text[name="feedback.txt"]')).toBeVisible();
  await page.getByText('The exact prompt').click();
  await expect(page.locator('pd-text[name="message.txt"]').first()).toContainText('Make fetch_all return every order.');
  const call = page.getByRole('group', { name: 'Model calls' }).getByRole('row').nth(1);
  await expect(call.getByRole('cell')).toContainText(['HTTP 200', '100', '20', 'not measured']);
  await page.getByText('files of this bundle').click();
  await expect(page.locator('.token-keyword').first()).toBeVisible();
  await expectAccessible(page, 'run');
});

test('the four stages can be stepped through, labelled as recorded', async ({ page, visit, fixture }) => {
  await visit(`run/${fixture.run(CORRECTED).bundle}`);
  await link(page, 'Step through').click();
  for (const [index, name] of [
    'Understand the failure',
    'Inspect the patch',
    'Review the evidence',
    'Export',
  ].entries()) {
    if (index > 0) await link(page, `Next: ${name}`).click();
    await expect(page.getByRole('heading', { level: 2 })).toContainText([name]);
    await expect(page.getByText(/^Stage \d of 4, as recorded/)).toContainText([`Stage ${index + 1}`]);
    await expect(page.locator('pd-steps section')).toHaveCount(1);
  }
  await expectAccessible(page, 'run-stepped');
});

test('a patch that broke a check says so, and its exception leads to the line', async ({ page, visit, fixture }) => {
  await visit(`run/${fixture.run({ task: 'regression' }).bundle}`);
  await expect(button(page, /small, Attempt 1:\s*broke/)).toBeVisible();
  await expect(page.getByText('This patch breaks 1 check that the starting code passed')).toBeVisible();
  await button(page, /Show \d+ unchanged lines/).click();
  await expect(page.locator('pd-diff')).toContainText('CONSTANT_0');
  await link(page, 'Split').click();
  await expectAccessible(page, 'run-broke');
  await link(page, 'code_under_test.py, line 16').click();
  await expect(page.locator('.line.target')).toContainText('0 // (number - 2)');
  await expect(page.locator('.line.target')).toBeInViewport();

  await link(page, 'Attempt 2 (correction)').click();
  await expect(page.getByText('No patch. Proposal rejected')).toBeVisible();
  await expect(button(page, 'Download patch')).toBeDisabled();
});

test('a sealed run shows its hidden checks as withheld and not recomputed', async ({ page, visit, host, fixture }) => {
  await visit(`run/${fixture.run({ task: 'sealed' }).bundle}`);
  await expectAnswers(page, { intact: 'Yes', verdicts: 'Partly' });
  await expect(page.locator('.detail')).toContainText(/Withheld.*not recomputed/s);
  await expect(page.locator('.verification > summary')).toContainText('but its hidden checks are sealed');
  await expect(page.getByText('Replay agrees')).toBeVisible();
  const summary = await downloaded(page, () => button(page, 'Download summary').click());
  expect(summary.text + (await page.content())).not.toContain(SEALED_VALUE);
  expect(host.asked.filter((path) => path.endsWith('hidden.json'))).toEqual([]);
  await expectAccessible(page, 'run-sealed');
});

test('a retracted and a private run keep their outcome and reason', async ({ page, visit, fixture }) => {
  await visit('runs');
  await link(page, 'A run that is retracted').click();
  await expect(page.getByRole('main')).toContainText(/The reply quotes a customer\..*Checks failed/s);
  await expectAccessible(page, 'run-retracted');
  await visit(`run/${fixture.runs.find(({ state }) => state === 'private')?.summary.id}`);
  await expect(page.getByRole('main')).toContainText(/Private.*Checks failed/s);
});

test('runs of an edited task stand apart, with what changed', async ({ page, visit, fixture }) => {
  await visit('runs?task=edited');
  await expect(page.locator('tbody .badge', { hasText: 'version' })).toHaveCount(2);
  await visit(`run/${fixture.run({ task: 'edited', origin: 'imported' }).bundle}`);
  await expect(page.getByRole('note')).toContainText('separate records, not corrections of this one');
  await link(page, 'See what changed').click();
  await expect(page.getByText('Checks added: negative')).toBeVisible();
  await expect(page.locator('.runs tbody tr')).toHaveText([/recorded-model/]);
  await expectAccessible(page, 'task-edited');
});

test('a decision control shows the decision, the expected one, and that it tests no patch', async ({
  page,
  visit,
  fixture,
}) => {
  await visit(`run/${fixture.run({ outcome: 'clarify' }).bundle}`);
  const note = page.getByRole('note').filter({ hasText: 'Decision control' });
  await expect(note).toContainText(/Expected: ask a question\. Made: ask a question\..*no test of a patch/s);
  await expect(page.locator('.outcome')).toContainText('Is the amount in cents or in euros?');
  await expectAccessible(page, 'run-decision');
});

test('each origin has a label of its own, in the list and on the run', async ({ page, visit }) => {
  const labels = {
    live: 'Live model',
    imported: 'Imported answer',
    reference: 'Reference demonstration',
    scripted: 'Scripted demonstration',
  };
  for (const [origin, label] of Object.entries(labels)) {
    await visit(`runs?origin=${origin}&q=published`);
    await expect(page.locator('tbody tr').first()).toContainText(label);
    await expect(page.locator('tbody tr').filter({ hasNotText: label })).toHaveCount(0);
    await page.locator('tbody a').first().click();
    await expect(page.locator('pd-run-page > header .badge').first()).toHaveText(label);
  }
});

test('rejected, truncated and uncertain attempts are one click from the start page', async ({ page, visit }) => {
  await visit();
  await link(page.getByRole('row', { name: 'Live model' }), '1 uncertain').click();
  await expect(page.locator('tbody tr')).toHaveText([/best of 3: rejected, passed, uncertain/]);
  await link(page, 'A task that is sampled').click();
  await expect(page.locator('.outcome')).toContainText('best of 3, chosen by the hidden checks');
  await expect(page.getByRole('list', { name: 'Attempts' })).toContainText(
    /Proposal rejected.*2 of 2.*Needs review: uncertain/s,
  );
  await expectAccessible(page, 'run-sampled');

  await visit();
  await link(page, '2 truncated').click();
  await page.locator('tbody a').first().click();
  await expect(page.locator('.outcome')).toContainText('Needs review: truncated');
  await expect(page.getByText('Let me think about', { exact: true })).toBeVisible();
  await expect(link(page, 'Not passing')).toHaveCount(0);
  await expectAccessible(page, 'run-truncated');
});

test('a fault of the instrument is never shown as the patch’s, and a later verification stands beside it', async ({
  page,
  visit,
  host,
}) => {
  const { evidence, inconclusive, replay } = await publishInstrumentFaults();
  host.evidence = evidence;
  await visit(`run/${inconclusive}`);
  await expect(page.locator('.outcome')).toContainText(/inconclusive.*a fault of the instrument, not of the patch/s);
  await expect(page.locator('.detail')).toContainText('the host was too busy');
  await expectAccessible(page, 'run-inconclusive');
  await visit(`run/${replay}`);
  await expect(page.getByText('Replayed answer')).toBeVisible();
  await link(page, 'an earlier run').click();
  await expect(page.locator('.outcome')).toContainText('Execution error');
  await expect(title(page)).toHaveText('Sums are wrong – naïve');
});

test('changed code and the first failure are on the first screen, or the first two of a phone', async ({
  page,
  visit,
  fixture,
  host,
}) => {
  for (const facts of [
    CORRECTED,
    FAILED,
    { task: 'sealed' },
    { task: 'regression' },
    { task: 'sampled' },
    { task: 'edited', origin: 'imported' } as const,
  ]) {
    await visit(`run/${fixture.run(facts).bundle}`);
    await expectRepairFirst(page);
  }
  host.evidence = join(REPOSITORY, 'evidence');
  await visit('run/0014453c');
  await expectRepairFirst(page);
});

test('an agent that changed nothing is not said to have sent a bad reply', async ({ page, visit, host }) => {
  host.evidence = join(REPOSITORY, 'evidence');
  await visit('run/c2226934c23a');
  await expect(page.locator('#step-patch')).toContainText('The agent left nothing that could be checked.');
});

test('the verdict stands once, and the attempts say which is best and which is shown', async ({
  page,
  visit,
  fixture,
}) => {
  await visit(`run/${fixture.run(CORRECTED).bundle}`);
  await expect(page.getByText('All listed checks passed').and(page.locator(':not(.timeline *)'))).toHaveCount(1);
  const attempts = page.getByRole('list', { name: 'Attempts' }).getByRole('listitem');
  await expect(attempts.filter({ hasText: 'Best' })).toHaveText([/Attempt 2.*Shown below.*11 of 11.*1 fixed/s]);
  await link(attempts, 'Attempt 1').click();
  await expect(attempts.filter({ hasText: 'Shown below' })).toHaveText([/Attempt 1.*10 of 11/s]);
  await expect(attempts.filter({ hasText: 'Best' })).toHaveText([/Attempt 2/]);
  await expect(page.locator('.effects')).toContainText('blank-middle-page');
  for (let press = 0; press < 2; press++) {
    await link(page.locator('.first-failure'), 'blank-middle-page').click();
    await expect(page.locator('.detail')).toBeInViewport();
  }
});

test('verification is one sentence with its weakest answer, which opens to the five questions', async ({
  page,
  visit,
  fixture,
}) => {
  await visit(`run/${fixture.run(CORRECTED).bundle}`);
  const sentence = page.locator('.verification > summary');
  await expect(sentence).toContainText('Verified in this browser, but you have not pinned the key that signed it.');
  const questions = page.locator('[data-question]:visible');
  await expect(questions).toHaveCount(0);
  await openQuestions(page);
  await expect(questions).toHaveCount(5);
  await button(page, 'Pin this key').click();
  await expect(sentence).toContainText('Verified in this browser, and signed by a key that you pinned.');
  await expectAccessible(page, 'run-questions');
  await visit(`run/${fixture.run({ task: 'sealed' }).bundle}`);
  await expect(sentence).toContainText('but its hidden checks are sealed, so their verdicts were not recomputed.');
});

test('column headings stay in view over the last checks', async ({ page, visit, fixture }) => {
  await visit(`run/${fixture.run(CORRECTED).bundle}`);
  for (const viewport of [DESKTOP, PHONE]) {
    await page.setViewportSize(viewport);
    await page
      .locator('tr.check')
      .last()
      .evaluate((row) => row.scrollIntoView({ block: 'center' }));
    await expect(page.locator('tr.check').first()).not.toBeInViewport();
    const isOnTop = await page.getByRole('columnheader', { name: 'Attempt 1' }).evaluate((heading) => {
      const { x, y, width, height } = heading.getBoundingClientRect();
      return document.elementFromPoint(x + width / 2, y + height / 2) === heading;
    });
    expect(isOnTop, `at ${viewport.width} px`).toBe(true);
  }
});

test('a first difference keeps every space of its values', async ({ page, visit, host }) => {
  host.evidence = join(REPOSITORY, 'evidence');
  await visit('run/0014453c?check=field-with-phrase');
  const difference = page.locator('.detail dt:text-is("First difference") + dd code');
  const recorded = await difference.textContent();
  expect(recorded).toContain('  ');
  expect(await difference.innerText()).toBe(recorded);
});

test('the short id that a run prints opens it, and one that fits several runs lists them', async ({
  page,
  visit,
  fixture,
}) => {
  const { bundle, summary } = fixture.run(CORRECTED);
  await visit(`run/${bundle}`);
  const printed = await page.locator('.byline code').innerText();
  expect(printed).toHaveLength(12);
  await visit(`run/${printed}?attempt=1`);
  await expect(page).toHaveURL(new RegExp(`${bundle}\\?attempt=1$`));
  await expect(title(page)).toHaveText(summary.title);
  await visit(`run/${summary.id.slice(0, -2)}`);
  await expect(title(page)).toHaveText(summary.title);

  // The fixture has more bundles than a digit has values.
  const firsts = fixture.runs.flatMap((run) => run.bundle?.[0] ?? []);
  const shared = firsts.find((digit, place) => firsts.indexOf(digit) !== place);
  await visit(`run/${shared}`);
  await expect(title(page)).toHaveText('Which run?');
  expect(await page.locator('tbody tr').count()).toBeGreaterThan(1);
});

for (const width of [1024, 1280, 1920]) {
  test(`at ${width} px the mouse reaches the later steps after scrolling`, async ({ page, visit, fixture }) => {
    await page.setViewportSize({ width, height: 800 });
    await visit(`run/${fixture.run(CORRECTED).bundle}`);
    const download = button(page, 'Download patch');
    await download.waitFor();
    // Playwright's own click scrolls until it finds a free spot, which a person does not.
    for (const top of [100, 200, 400]) {
      for (const step of ['#step-evidence', '#step-export']) {
        const covering = await page.locator(step).evaluate((section, y) => {
          scrollBy(0, section.getBoundingClientRect().top - y);
          const box = section.getBoundingClientRect();
          return document.elementFromPoint(box.left + 20, box.top + 20)?.closest('[id^=step-]')?.id;
        }, top);
        expect(`#${covering}`).toBe(step);
      }
    }
    await download.evaluate((element) => scrollBy(0, element.getBoundingClientRect().top - 150));
    const { x = 0, y = 0 } = (await download.boundingBox()) ?? {};
    expect((await downloaded(page, () => page.mouse.click(x + 10, y + 10))).text).toContain('--- a/');
  });
}
