import type { Page } from '@playwright/test';
import { patchdesk, scratch } from '../support/cli.ts';
import { completion, fenced, type ModelServer, startModelServer } from '../support/model-server.ts';
import { startServing } from '../support/serving.ts';
import { expectAccessible } from './support/axe.ts';
import { MODEL } from './support/publish.ts';
import { DOUBLE, DOUBLE_FIXED, TASKS } from './support/tasks.ts';
import { button, expect, expectAnswers, link, test } from './support/test.ts';

const KEY = 'sk-the-key-that-no-browser-may-see';
const PAID = ['--allow-paid', '--price', '1,1', '--max-usd', '0.025', '--max-output-tokens', '4000'];

let model: ModelServer;
let workspace: { url: string; stop(): Promise<unknown> };

// One workspace serves these tests in turn, and the last uses up its budget.
test.describe.configure({ mode: 'serial' });

test.beforeAll(async () => {
  model = await startModelServer(() => fenced(DOUBLE));
  const flags = ['--model', MODEL, '--base-url', model.url, '--api-key-env', 'MODEL_KEY', ...PAID];
  workspace = await startServing(
    ['serve', '--live', '--task', 'tasks/regression', '--sandbox', 'wasm', '--jobs', '1', ...flags],
    {
      cwd: scratch(TASKS),
      env: { MODEL_KEY: KEY },
    },
  );
});

test.afterAll(async () => {
  await workspace?.stop();
  await model.close();
});

async function generate(page: Page): Promise<void> {
  await page.goto(workspace.url);
  await button(page, 'Generate patch').click();
}

test('without the token, nothing can be started', async ({ page, guard }) => {
  guard.allowFailedRequests();
  await page.goto(workspace.url.replace(/\?token=.*/, ''));
  await expect(page.getByText('Open the link that patchdesk serve --live printed')).toBeVisible();
  await expect(button(page, 'Generate patch')).toHaveCount(0);
});

test('a double click starts one run, which is corrected and ends on the ordinary run page', async ({ page }) => {
  model.respond = ({ isCorrection }) => `The key was ${KEY}.\n\n${fenced(isCorrection ? DOUBLE_FIXED : DOUBLE)}`;
  await page.goto(workspace.url);
  await expect(page.getByText(/Worst case: 2 calls and [\d,]+ tokens, an estimated \$0\.02/)).toBeVisible();
  await expect(page.locator('pd-source')).toContainText('return number + 2');
  expect(page.url()).not.toContain('token');
  await expectAccessible(page, 'try');

  await button(page, 'Generate patch').dblclick();
  await expect(page.locator('.outcome')).toContainText('All listed checks passed');
  await expectAnswers(page, { intact: 'Yes', bound: 'Yes', verdicts: 'Yes' });
  expect(model.heard.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${KEY}`, `Bearer ${KEY}`]);
  await expect(page.locator('.claim')).toContainText('The key was');
  expect(await page.content()).not.toContain(KEY);
  await expect(page.locator('pd-command')).toContainText(/patchdesk replay regression-\w+\.zip/);
  await link(page, /^Runs$/).click();
  await expect(page.getByRole('status')).toHaveText('1 run');
});

test('another browser, with no token, finds no unpublished run', async ({ page }) => {
  await page.goto(workspace.url.replace(/#.*/, '#/runs'));
  await expect(page.getByRole('heading', { level: 1 })).toBeVisible();
  await expect(page.locator('.empty')).toBeVisible();
  await expect(page.getByText('runs that are not published yet')).toHaveCount(0);
  await page.goto(workspace.url);
  await expect(button(page, 'Generate patch')).toBeVisible();
  await link(page, /^Runs$/).click();
  await expect(page.getByRole('status')).toHaveText('1 run');
  await link(page, /^Verify$/).click();
  await button(page, 'Verify everything').click();
  await expect(page.getByRole('main')).toContainText('1 bundle read');
  await expect(page.getByRole('main')).toContainText('no problems');
  // A cookie would also go to every other port of this host.
  expect(await page.context().cookies()).toEqual([]);
});

test('a reload midway loses nothing, and a failed repair is shown as failed', async ({ page }) => {
  const asked = model.heard.length;
  let answer = (): void => {};
  const reply = new Promise<string>((resolve) => {
    answer = () => resolve(fenced(DOUBLE));
  });
  model.respond = () => reply;
  await generate(page);
  await expect(page.getByRole('log')).toContainText('Asked the model');
  await page.reload();
  await expect(page.getByRole('log')).toContainText('Asked the model');
  await expectAccessible(page, 'try-running');
  answer();
  await expect(page.locator('.outcome')).toContainText('Checks failed');
  expect(model.heard.length - asked).toBe(2);
  await link(page, 'Try a repair').click();
  await expect(page.getByRole('listitem').filter({ hasText: 'regression' })).toContainText([
    'Checks failed',
    'All listed checks passed',
  ]);
});

test('once the budget cannot cover a run, it is refused with the reason and no model is asked', async ({ page }) => {
  // A reply with no usage stays charged at its reservation.
  model.respond = () => ({ body: completion(fenced(DOUBLE), { usage: undefined }) });
  await generate(page);
  await expect(page.locator('.outcome')).toContainText('Checks failed');

  const asked = model.heard.length;
  await link(page, 'Try a repair').click();
  await expect(page.getByText('Not started: budget')).toBeVisible();
  await expect(button(page, 'Generate patch')).toBeDisabled();
  await expectAccessible(page, 'try-refused');
  expect(model.heard).toHaveLength(asked);
});

test.describe('under a ceiling', () => {
  const cwd = scratch(TASKS);
  const ceiling = (usd: string) => patchdesk(['budget', '--ceiling', usd], { cwd });

  test.beforeAll(async () => {
    await workspace?.stop();
    model.respond = () => fenced(DOUBLE_FIXED);
    await ceiling('5');
    const flags = ['--model', MODEL, '--base-url', model.url, '--allow-paid', '--price', '1,1', '--max-usd', '9'];
    workspace = await startServing(['serve', '--live', '--task', 'tasks/regression', '--sandbox', 'wasm', ...flags], {
      cwd,
    });
  });

  test('a lost answer leads to the run that it started, and the next press starts another', async ({ page, guard }) => {
    guard.allowFailedRequests();
    const asked = model.heard.length;
    await page.route('**/api/live/runs', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await generate(page);
    await expect(page.locator('.outcome')).toContainText('All listed checks passed');
    const first = page.url();
    await link(page, 'Try a repair').click();
    await button(page, 'Generate patch').click();
    await expect(page.locator('.outcome')).toContainText('All listed checks passed');
    expect(page.url()).not.toBe(first);
    expect(model.heard.length - asked).toBe(2);
  });

  test('the ceiling is shown, and a refusal goes when it is raised', async ({ page, guard }) => {
    guard.allowFailedRequests();
    await page.goto(workspace.url);
    const limits = page.getByRole('region', { name: 'What is left' });
    await expect(limits).toContainText(/ceiling\s*\$4\.\d+ of \$5(\.0+)? left/);
    // The page hears of no lower ceiling, as when only a larger task is too dear.
    await page.route('**/api/live', (route) => route.abort());
    await ceiling('0.000001');
    await button(page, 'Generate patch').click();
    await expect(page.getByText('Not started: budget')).toBeVisible();
    await ceiling('6');
    await page.unroute('**/api/live');
    await expect(limits).toContainText('of $6');
    await expect(page.getByText('Not started: budget')).toHaveCount(0);
  });
});
