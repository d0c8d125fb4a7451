import type { Page } from '@playwright/test';
import { expectAccessible } from './support/axe.ts';
import { CORRECTED, FAILED } from './support/fixture.ts';
import { button, downloaded, expect, expectAnswers, link, openQuestions, test, title } from './support/test.ts';

const TROUBLES: Record<string, () => void> = {
  blocked: () => {
    for (const name of ['indexedDB', 'localStorage']) {
      Object.defineProperty(window, name, {
        get() {
          throw new DOMException('Access is denied.', 'SecurityError');
        },
      });
    }
  },
  full: () => {
    const refuse = (): never => {
      throw new DOMException('The quota has been exceeded.', 'QuotaExceededError');
    };
    IDBObjectStore.prototype.put = refuse;
    Storage.prototype.setItem = refuse;
  },
};

for (const [name, trouble] of Object.entries(TROUBLES)) {
  test(`with storage ${name}, a run verifies, a pin and the theme last for the page, and a decision says it is not kept`, async ({
    page,
    visit,
    fixture,
  }) => {
    await page.addInitScript(trouble);
    await visit(`run/${fixture.run(CORRECTED).bundle}`);
    await openQuestions(page);
    await button(page, 'Pin this key').click();
    await expectAnswers(page, { intact: 'Yes', signed: 'Yes, by a key you pinned' });
    await expect(page.getByText('This browser cannot keep the pin')).toBeVisible();
    await button(page, 'Theme').click();
    await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
    await page.getByRole('radio', { name: 'Reject' }).check();
    await expect(page.getByText('This browser cannot keep it')).toBeVisible();
    const { text } = await downloaded(page, () => button(page, 'Download decision').click());
    expect(JSON.parse(text).decision).toBe('reject');
    await link(page, /^Verify$/).click();
    await expect(page.getByText('Pinned for this page only')).toBeVisible();
    await expect(page.getByText('This browser cannot keep the index')).toBeVisible();
  });
}

test('a pin, a decision and the theme outlast a reload, and a decision stays with its attempt', async ({
  page,
  visit,
  fixture,
}) => {
  await visit(`run/${fixture.run(CORRECTED).bundle}`);
  await button(page, 'Theme').click();
  await openQuestions(page);
  await button(page, 'Pin this key').click();
  await page.getByRole('radio', { name: 'Accept' }).check();
  await expect(page.getByText('Saved in this browser.')).toBeVisible();
  await page.reload();
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
  await expectAnswers(page, { signed: 'Yes, by a key you pinned' });
  await expect(page.getByRole('radio', { name: 'Accept' })).toBeChecked();
  await link(page, 'Attempt 1').click();
  await expect(page.getByRole('radio', { name: 'Accept' })).not.toBeChecked();
  await openQuestions(page);
  await button(page, 'Unpin this key').click();
  await expectAnswers(page, { signed: 'Yes, key not pinned' });
});

test('a decision in one tab keeps the note of another, whether or not the tabs hear of each other', async ({
  page,
  visit,
  context,
  fixture,
}) => {
  await visit(`run/${fixture.run(FAILED).bundle}`);
  const [hearing, deaf] = [await context.newPage(), await context.newPage()];
  await deaf.addInitScript(() => addEventListener('storage', (event) => event.stopImmediatePropagation()));
  for (const tab of [hearing, deaf]) {
    await tab.goto(page.url());
    await expect(tab.getByLabel('Note')).toHaveValue('');
  }
  await page.getByLabel('Note').pressSequentially('It skips a page.');
  await expect(hearing.getByLabel('Note')).toHaveValue('It skips a page.');
  await expect(deaf.getByLabel('Note')).toHaveValue('');
  await deaf.getByRole('radio', { name: 'Reject' }).check();
  await expect(page.getByRole('radio', { name: 'Reject' })).toBeChecked();
  await expect(deaf.getByLabel('Note')).toHaveValue('It skips a page.');
  await page.reload();
  await expect(page.getByLabel('Note')).toHaveValue('It skips a page.');
  await expect(page.getByRole('radio', { name: 'Reject' })).toBeChecked();
});

test('a decided run is marked in its header and in each list, also in another tab', async ({
  page,
  visit,
  context,
  host,
  fixture,
}) => {
  const { bundle, summary } = fixture.run(CORRECTED);
  const list = await context.newPage();
  await list.goto(`${host.url}#/runs?task=${summary.task}`);
  await visit(`run/${bundle}`);
  await page.getByRole('radio', { name: 'Accept' }).check();
  await link(page, 'Attempt 1').click();
  await expect(page.getByRole('radio', { name: 'Accept' })).not.toBeChecked();
  await page.getByRole('radio', { name: 'Reject' }).check();
  const marks = /You rejected attempt 1\s+You accepted attempt 2/;
  await expect(page.locator('pd-run-page > header')).toContainText(marks);
  await visit(`task/${summary.task}`);
  for (const tab of [list, page]) {
    const marked = tab.getByRole('row').filter({ hasText: /You (accepted|rejected)/ });
    await expect(marked).toHaveText([marks]);
    await expect(marked.getByRole('link')).toHaveAttribute('href', `#/run/${bundle}`);
  }
  await expectAccessible(page, 'task-decided');
});

/** Counts the kept files. With `damage`, it changes one byte of each. */
function keptFiles(page: Page, damage = false): Promise<number> {
  return page.evaluate(
    (isDamaging) =>
      new Promise<number>((resolve) => {
        const opening = indexedDB.open('patchdesk');
        opening.onsuccess = () => {
          const transaction = opening.result.transaction('files', 'readwrite');
          const walk = transaction.objectStore('files').openCursor();
          let seen = 0;
          walk.onsuccess = () => {
            if (!walk.result) return;
            seen += 1;
            if (isDamaging) walk.result.update(walk.result.value.with(9, walk.result.value[9] ^ 1));
            walk.result.continue();
          };
          transaction.oncomplete = () => resolve(seen);
        };
      }),
    damage,
  );
}

test('kept files stand in for a failing host, and are hashed again on use', async ({
  page,
  visit,
  host,
  fixture,
  guard,
}) => {
  guard.allowFailedRequests();
  const { bundle, summary } = fixture.run(CORRECTED);
  await visit(`run/${bundle}`);
  await expect(title(page)).toHaveText(summary.title);
  await expect.poll(() => keptFiles(page)).toBe(7);

  host.intercept = (path) => (path.includes(bundle) ? { status: 503, body: '' } : undefined);
  await page.reload();
  await expect(title(page)).toHaveText(summary.title);
  await expect(page.getByText('The host did not deliver this run')).toBeVisible();
  await expectAnswers(page, { intact: 'Yes', signed: 'Not checked' });

  await keptFiles(page, true);
  await page.reload();
  await expect(title(page)).toHaveText('Could not load this run');

  await link(page, 'Go to Verify').click();
  await button(page, 'Forget them').click();
  await expect.poll(() => keptFiles(page)).toBe(0);
});
