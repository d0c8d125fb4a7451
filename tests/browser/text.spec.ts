import { MARKUP } from './support/tasks.ts';
import { button, downloaded, expect, test, title } from './support/test.ts';

const PLANTED = '#planted, main script';

test('markup in a title, a model’s name, source, a reply, an exception and output stays text', async ({
  page,
  visit,
  fixture,
}) => {
  await visit(`run/${fixture.run({ task: 'markup' }).bundle}`);
  await expect(title(page)).toHaveText(`=1+1 ${MARKUP}`);
  for (const place of [
    '.expected',
    '.observed',
    '.claim',
    'pd-diff',
    'pd-text[name="stdout.txt"]',
    'pd-text[name="reply.txt"]',
  ]) {
    await expect(page.locator(place), place).toContainText(MARKUP);
  }
  await expect(page.locator('pd-diff .unseen')).toHaveText('U+202E');
  await expect(page.locator(PLANTED)).toHaveCount(0);

  const { text } = await downloaded(page, () => button(page, 'Download summary').click());
  const [prose = '', diff = ''] = text.split('```diff');
  expect(prose).toContain('img id=planted');
  expect(prose).not.toContain('<');
  expect(diff).toContain('\\u202e');
});

test('it stays text on every other page, and in a link', async ({ page, visit }) => {
  const routes = ['', 'runs', 'tasks', 'task/markup', 'compare', `run/${encodeURIComponent(MARKUP.slice(0, 60))}`];
  for (const route of routes) {
    await visit(route);
    await expect(page.getByRole('main'), route).toContainText('<img id=planted');
    await expect(page.locator(PLANTED)).toHaveCount(0);
  }
});

test('a title that begins as a formula is inert in the CSV', async ({ page, visit }) => {
  await visit('runs?task=markup');
  const { text } = await downloaded(page, () => button(page, 'Download CSV').click());
  expect(text).toContain(`,'=1+1 ${MARKUP},`);
});

test('a feedback address that is script is not linked', async ({ page, visit, host }) => {
  host.intercept = (path) =>
    path === 'site.json' ? { status: 200, body: '{"feedbackUrl":"javascript:alert(1)"}' } : undefined;
  await visit('guide');
  await expect(title(page)).toHaveText('Guide');
  await expect(page.locator('a[href^=javascript]')).toHaveCount(0);
});

test('values that look alike differ, and both display exactly', async ({ page, visit, fixture }) => {
  await visit(`run/${fixture.run({ task: 'values' }).bundle}?check=exact`);
  await expect(page.locator('.expected mark')).toHaveText('9007199254740993');
  await expect(page.locator('.observed mark')).toHaveText('9007199254740992');
  await button(page, /^absent$/).click();
  await expect(page.locator('.expected')).toHaveText('nan');
  await expect(page.locator('.observed')).toHaveText('None');
});
