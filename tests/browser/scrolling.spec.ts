import { join } from 'node:path';
import { REPOSITORY } from '../support/cli.ts';
import { expectAccessible } from './support/axe.ts';
import { findCovered } from './support/covered.ts';
import { CORRECTED, FAILED } from './support/fixture.ts';
import { expectNoSidewaysScroll } from './support/hands.ts';
import { expect, test, title } from './support/test.ts';

const WIDTHS = [360, 1024, 1280, 1920];
const PUBLISHED = [
  '',
  'runs',
  'changes',
  'change/875a0c58',
  'change/56332dac',
  'run/ac0e92ab',
  'run/ac430ff7',
  'tasks',
  'compare',
  'verify',
  'guide',
];

async function expectNothingCovered(page, name: string) {
  await expect(title(page)).toBeVisible();
  await expectAccessible(page, `scrolled-${name.replace(/\W+/g, '-')}`);
  for (const width of WIDTHS) {
    await page.setViewportSize({ width, height: 800 });
    expect.soft(await findCovered(page), `${name} at ${width} px`).toEqual([]);
    await expectNoSidewaysScroll(page);
  }
}

for (const route of PUBLISHED) {
  test(`nothing lies over a control or text of the published #/${route}`, async ({ page, visit, host }) => {
    host.evidence = join(REPOSITORY, 'evidence');
    await visit(route);
    await expectNothingCovered(page, route);
  });
}

test('nor of a corrected run, a failed run, a task or Try a repair', async ({ page, visit, fixture }) => {
  const runs = [CORRECTED, FAILED].map((facts) => `run/${fixture.run(facts).bundle}`);
  for (const route of [...runs, `task/${FAILED.task}`, 'try']) {
    await visit(route);
    await expectNothingCovered(page, route);
  }
});

test('a column that sticks over the steps below it is found', async ({ page, visit, fixture }) => {
  await visit(`run/${fixture.run(FAILED).bundle}`);
  await page.locator('#step-failure').evaluate(({ style }) => {
    Object.assign(style, { position: 'sticky', top: '0', zIndex: '1', minHeight: '600px' });
  });
  await page.locator('#step-failure').evaluate((step) => document.querySelector('main')?.prepend(step));
  expect(await findCovered(page)).not.toEqual([]);
});
