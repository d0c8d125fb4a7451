import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { REPOSITORY } from '../support/cli.ts';
import { flipByte } from '../support/forge.ts';
import { launchOptions } from './support/chromium.ts';
import { CORRECTED, FAILED } from './support/fixture.ts';
import { expect, test, title } from './support/test.ts';

interface Tool {
  name: string;
  annotations: { readOnlyHint: boolean };
}
type Agent = {
  modelContext: { getTools(): Promise<Tool[]>; executeTool(tool?: Tool, input?: object): Promise<string> };
};

test.use({ launchOptions: launchOptions(['--enable-features=WebMCP']) });

async function call(page: Page, name: string, input: object) {
  const answer = await page.evaluate(
    async (asked) => {
      const { modelContext } = document as unknown as Agent;
      const tool = (await modelContext.getTools()).find((each) => each.name === asked.name);
      return modelContext.executeTool(tool, asked.input);
    },
    { name, input },
  );
  return JSON.parse(answer);
}

test.beforeEach(async ({ page, visit }) => {
  await visit('guide');
  test.skip(!(await page.evaluate(() => 'modelContext' in document)), 'This Chromium has no WebMCP.');
  const readOnly = () =>
    page.evaluate(async () => {
      const tools = await (document as unknown as Agent).modelContext.getTools();
      return tools.map(({ name, annotations }) => annotations.readOnlyHint && name).sort();
    });
  await expect
    .poll(readOnly)
    .toEqual(['get_checks', 'get_verification', 'list_changes', 'list_runs', 'open_change', 'open_run']);
});

test('an agent lists runs, opens one and reads what a person sees', async ({ page, fixture }) => {
  const { bundle, summary } = fixture.run(CORRECTED);
  expect(await call(page, 'list_runs', CORRECTED)).toMatchObject({ total: 1, runs: [{ bundle, outcome: 'passed' }] });
  expect(await call(page, 'open_run', { run: bundle })).toMatchObject({
    id: summary.id,
    verification: { shown: true },
  });
  await expect(title(page)).toHaveText(summary.title);

  const { checks } = await call(page, 'get_checks', { run: bundle, attempt: 1 });
  const [failed, ...others] = checks.filter(({ status }: { status: string }) => status === 'failed');
  expect(others).toEqual([]);
  await expect(page.locator('.detail .expected')).toHaveText(failed.expected);
  await expect(page.locator('.detail .observed')).toHaveText(failed.observed);
  expect((await call(page, 'get_verification', { run: bundle })).answers).toMatchObject({
    intact: 'yes',
    signed: 'yes',
  });
});

test('an agent finds a gated change among the changes, and not among the runs', async ({ page, host }) => {
  host.evidence = join(REPOSITORY, 'tests/frozen/evidence-v2');
  expect(await call(page, 'list_runs', { q: 'Label in dollars' })).toMatchObject({ total: 0 });
  const { changes } = await call(page, 'list_changes', { outcome: 'failed' });
  expect(changes).toMatchObject([{ title: 'Label in dollars', repository: 'shop' }]);
  const [{ bundle }] = changes;
  expect((await call(page, 'open_run', { run: bundle })).error).toContain('open_change');
  expect(await call(page, 'open_change', { change: bundle })).toMatchObject({
    findings: { reason: 'tests-weakened' },
    verification: { shown: true },
  });
  await expect(title(page)).toHaveText('Label in dollars');
});

test('an agent gets nothing from a damaged run or a sealed check, and the cause of its own mistakes', async ({
  page,
  host,
  fixture,
}) => {
  const { bundle } = fixture.run(FAILED);
  host.evidence = fixture.copyEvidence();
  flipByte(join(host.evidence, bundle, 'run.json'));
  const problems = [expect.objectContaining({ file: `${bundle}/run.json` })];
  expect(await call(page, 'get_checks', { run: bundle })).toEqual({
    verification: expect.objectContaining({ shown: false, problems }),
  });

  const sealed = fixture.run({ task: 'sealed' }).bundle;
  const { checks } = await call(page, 'get_checks', { run: sealed });
  expect(checks[1]).toEqual({ id: 'large', status: 'passed', reason: 'as-expected', withheld: true });
  expect((await call(page, 'get_checks', { run: sealed, attempt: 9 })).error).toContain('attempts are 0');
  expect((await call(page, 'list_runs', { limit: 0 })).error).toContain('limit');
});
