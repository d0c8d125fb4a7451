import type { Page } from '@playwright/test';
import { whyNoDocker } from '../../runner/src/sandbox/docker/engine.ts';
import { startProxy } from '../runner/docker/proxy.ts';
import { scratch } from '../support/cli.ts';
import { fenced, type ModelServer, type Response, startModelServer } from '../support/model-server.ts';
import { startServing } from '../support/serving.ts';
import { expectAccessible } from './support/axe.ts';
import { DOUBLE, DOUBLE_FIXED, TASKS } from './support/tasks.ts';
import { button, expect, link, test } from './support/test.ts';

const IMAGE = process.env.PATCHDESK_IMAGE || 'python:3.12-slim';
const FLAGS = `--public --allowance 50 --visitor-allowance 5 --queue-length 3 --behind-proxy --parallel 1 --jobs 1
  --sandbox docker --image ${IMAGE} --task tasks/regression --model m --allow-paid --price 0,10
  --max-output-tokens 1000`.split(/\s+/);
/** SIGUSR2 moves the server's clock on by a minute. */
const CLOCK = `--import "data:text/javascript,const now=Date.now;let ahead=0;Date.now=()=>now()+ahead;process.on('SIGUSR2',()=>{ahead+=6e4})"`;
const COMPLAINT = { error: { message: 'organisation-acme' } };

let model: ModelServer;
let engine: Awaited<ReturnType<typeof startProxy>>;
let server: Awaited<ReturnType<typeof startServing>>;
let visitors = 0;
const cwd = scratch(TASKS);

async function serve(maxUsd = '1', port = '0'): Promise<void> {
  server = await startServing(['serve', ...FLAGS, '--max-usd', maxUsd, '--base-url', model.url, '--port', port], {
    cwd,
    env: { DOCKER_HOST: engine.host, NODE_OPTIONS: CLOCK },
  });
}

/** Holds every reply until the returned function is called with it. */
function holdReplies(): (response: Response) => void {
  let release = (_: Response): void => {};
  const reply = new Promise<Response>((resolve) => {
    release = resolve;
  });
  model.respond = () => reply;
  return release;
}

/** Starts a run through the API, as this page's visitor. */
async function startElsewhere(page: Page): Promise<void> {
  const data = { task: 'regression', key: crypto.randomUUID() };
  expect((await page.request.post(new URL('api/live/runs', server.url).href, { data })).status()).toBe(200);
}

const generate = (page: Page) => button(page, 'Generate patch');
const yourRuns = (page: Page) => page.getByRole('listitem').filter({ has: link(page, 'regression') });
const left = (page: Page) => page.getByRole('region', { name: 'What is left' });

// One workspace serves these tests in turn, each as another visitor.
test.describe.configure({ mode: 'serial' });
test.skip((await whyNoDocker(IMAGE)) !== null || process.platform === 'win32', 'A public workspace needs Docker.');

test.beforeAll(async () => {
  model = await startModelServer(() => '');
  engine = await startProxy();
  await serve();
});

test.afterAll(async () => {
  await server?.stop();
  engine?.stop();
  await model?.close();
});

test.beforeEach(async ({ page, context }) => {
  model.heard.length = 0;
  model.respond = () => fenced(DOUBLE_FIXED);
  await context.setExtraHTTPHeaders({ 'x-forwarded-for': `192.0.2.${++visitors}` });
  await page.goto(server.url);
});

test('a reload just after the first press shows that run, and pays once', async ({ page, guard }) => {
  guard.allowFailedRequests();
  await expect(left(page)).toContainText(/5 of 5 runs left.*50 of 50 runs left.*\$1(\.00)? of \$1(\.00)? left/);
  const release = holdReplies();
  // The server gets the request, and the page never hears of it.
  const accepted = new Promise((resolve) =>
    page.route('**/api/live/runs', (route) => resolve(route.fetch()), { times: 1 }),
  );
  await generate(page).click();
  await expect(page.getByText('Starting your run')).toBeVisible();
  await accepted;
  await page.reload();
  await expect(page.getByRole('log')).toContainText('Asked the model');
  release(fenced(DOUBLE_FIXED));
  await expect(page.locator('.outcome')).toContainText('All listed checks passed');
  await link(page, 'Try a repair').click();
  await expect(left(page)).toContainText(/4 of 5 runs left.*49 of 50 runs left.*\$0\.9998 of/);
  await expect(generate(page)).toBeEnabled();
  expect([await yourRuns(page).count(), model.heard.length]).toEqual([1, 1]);
});

test('a full queue passes without a reload, and "Your runs" follows the runs with their times', async ({ page }) => {
  const release = holdReplies();
  for (let run = 0; run < 3; run++) await startElsewhere(page);
  await expect(page.getByText('Not started: queue full')).toBeVisible();
  await expect(generate(page)).toBeDisabled();
  await expect(yourRuns(page)).toHaveText([/\d\d:\d\d UTC\s+queued/, /queued/, /running/]);
  await expectAccessible(page, 'try-queue-full');
  release(fenced(DOUBLE_FIXED));
  await expect(yourRuns(page)).toHaveText(Array(3).fill(/All listed checks passed/));
  await expect(generate(page)).toBeEnabled();
  await expect(page.getByText('Not started')).toHaveCount(0);
});

test('a 401 sends no queued run, takes nothing of the allowance, and passes without a reload', async ({ page }) => {
  const release = holdReplies();
  for (let run = 0; run < 3; run++) await startElsewhere(page);
  release({ status: 401, body: COMPLAINT });
  await expect(page.getByText('Not started: model')).toBeVisible();
  await expect(yourRuns(page)).toHaveText([/not run/i, /not run/i, /refused/i]);
  await expect(generate(page)).toBeDisabled();
  await expect(left(page)).toContainText(/5 of 5 runs left.*46 of 50 runs left/);
  expect(model.heard).toHaveLength(1);
  server.child.kill('SIGUSR2');
  await expect(generate(page)).toBeEnabled();

  for (const run of [0, 2]) {
    await link(yourRuns(page).nth(run), 'regression').click();
    await expect(page.getByText('The provider’s fault: The server refused the key')).toBeVisible();
    expect(await page.locator('main').textContent()).not.toMatch(/\bresume\b|organisation-acme/i);
    await link(page, 'Try again').click();
    await expect(generate(page)).toBeEnabled();
  }
});

test("a provider's fault in the correction is named at the top, and is not the visitor's run", async ({ page }) => {
  model.respond = ({ isCorrection }) => (isCorrection ? { status: 500, body: COMPLAINT } : fenced(DOUBLE));
  await generate(page).click();
  await expect(page.locator('.outcome')).toContainText('Checks failed');
  const fault = page.locator('main header').getByRole('note').first();
  await expect(fault).toContainText(/The provider’s fault: The server failed.*The correction got no answer/s);
  await expectAccessible(page, 'run-provider-fault');
  await link(page, 'Try again').click();
  await expect(left(page)).toContainText(/5 of 5 runs left.*45 of 50 runs left/);
});

test('after a short outage of the engine, the stored reply is checked and not asked for again', async ({ page }) => {
  const release = holdReplies();
  await generate(page).click();
  await expect(page.getByRole('log')).toContainText('Asked the model');
  engine.stop();
  release(fenced(DOUBLE_FIXED));
  await expect(page.getByText('The run is paused')).toBeVisible();
  await engine.resume();
  await expect(page.locator('.outcome')).toContainText('All listed checks passed');
  expect(model.heard).toHaveLength(1);
});

test('clicks during a restart leave the site live, and a budget refusal passes', async ({ page, guard }) => {
  guard.allowFailedRequests();
  await expect(generate(page)).toBeEnabled();
  await server.stop();
  await generate(page).click();
  await expect(page.getByText('Pressing again is safe')).toBeVisible();
  await link(page, /^Runs$/).click();
  await expect(page.getByText('Waiting for the workspace')).toBeVisible();
  // About $0.011 is used, so there is room for the worst case of one run, $0.02, and not of two.
  await serve('0.04', new URL(server.url).port);
  await expect(page.getByRole('status')).toHaveText('9 runs');
  await link(page, 'Try a repair').click();
  await expect(generate(page)).toBeEnabled();
  expect(model.heard).toHaveLength(0);

  const release = holdReplies();
  await startElsewhere(page);
  await expect(page.getByText('Not started: budget')).toBeVisible();
  await expect(generate(page)).toBeDisabled();
  release(fenced(DOUBLE_FIXED));
  await generate(page).click();
  await expect(page.locator('.outcome')).toContainText('All listed checks passed');
});
