import { join } from 'node:path';
import { bash, SHELL_LOOP, scripted } from '../support/agent.ts';
import { scratch } from '../support/cli.ts';
import { type ModelServer, startModelServer } from '../support/model-server.ts';
import { hasSuites, SUITE_IMAGE } from '../support/suites.ts';
import { sumTasks } from '../support/sum-tasks.ts';
import { expectAccessible } from './support/axe.ts';
import { expectRepairFirst } from './support/position.ts';
import { commandsIn } from './support/publish.ts';
import { button, expect, expectAnswers, link, test } from './support/test.ts';

test.skip(!hasSuites, 'An agent needs Docker.');

const PAID = ['--price', '1,2', '--allow-paid', '--max-usd', '5'];
const MARKUP = '<img src=x onerror=alert(1)>';

/** Runs an agent that obeys these replies, and publishes its run sealed. */
async function publishAgent(respond: ModelServer['respond'], flags: string[]) {
  const folder = scratch(sumTasks(1));
  const run = commandsIn(folder, '5a'.repeat(32));
  const server = await startModelServer(respond);
  const agent = ['--agent', scripted(SHELL_LOOP).agent, '--agent-image', SUITE_IMAGE];
  const model = ['--model', 'test-model', '--base-url', server.url, ...PAID];
  const made = run('run', 'tasks', ...agent, ...model, ...flags, '--sandbox', 'wasm', '--jobs', '1', '--json');
  const { runs } = (await made.finally(() => server.close())).json();
  await run('publish', '--seal');
  return { evidence: join(folder, 'evidence'), id: runs[0].id };
}

test('an agent’s 200 calls show as steps, a part at a time, and its sealed correction as withheld', async ({
  page,
  visit,
  host,
}) => {
  const replies = [
    bash(`cat sums.py; echo '${MARKUP}'`),
    ...Array.from({ length: 197 }, (_, place) => bash(`echo step $((${place} + 2))`)),
    bash("sed -i 's/a - b/a * b/' sums.py; touch notes.txt"),
    'It multiplies now.',
    bash("sed -i 's/a . b$/a + b/' sums.py # a sealed remark"),
  ];
  const { evidence, id } = await publishAgent(({ index }) => replies[index] ?? '', ['--max-run-calls', '201']);
  host.evidence = evidence;
  await visit(`run/${id}?attempt=1`);
  await expectAnswers(page, { intact: 'Yes', verdicts: 'Partly' });
  await expectRepairFirst(page);
  const trajectory = page.locator('pd-trajectory');
  await expect(trajectory).toContainText('200 calls · 24,000 tokens · Cost: $0.028 (estimate)');
  await expect(trajectory).toContainText(new RegExp(`python -c.*${SUITE_IMAGE} sha256:.*The agent finished`, 's'));

  const steps = trajectory.getByRole('listitem');
  await expect(steps).toHaveCount(20);
  await expect(steps.nth(1)).toContainText(/echo step.*240 tokens\s+\$0\.00028/s);
  await steps.first().locator('summary').click();
  await expect(steps.first()).toContainText(/Make add return the sum.*Tokens: 100 in, 20 out/s);
  await expect(steps.first().locator('pd-text[name="result.txt"]')).toContainText(`return a - b\n${MARKUP}`);
  await trajectory.getByText('Changes that were set aside').click();
  await expect(trajectory.locator('pd-text[name="agent.txt"]')).toHaveText('notes.txt');
  await expectAccessible(page, 'agent');

  await button(page, 'Show more (180 steps left)').click();
  await expect(steps).toHaveCount(40);
  await button(page, 'Show all steps').click();
  await expect(steps.last()).toContainText(/200\s+It multiplies now\.\s+24,000 tokens\s+\$0\.028/);
  await steps.nth(149).locator('summary').click();
  await expect(steps.nth(149).locator('pd-text[name="result.txt"]')).toHaveText('step 150');
  expect(await page.locator('*').count()).toBeLessThan(4000);

  await link(page, 'Attempt 2 (correction)').click();
  await expect(trajectory).toContainText(/1 call ·.*The run's calls are used up.*Withheld/s);
  await expect(page.locator('main')).not.toContainText('--max-run-calls');
  await expect(steps).toHaveCount(0);
  await expect(page.locator('pd-diff ins')).toContainText('return a + b');
  expect(await page.content()).not.toContain('a sealed remark');
  await expectAccessible(page, 'agent-sealed');
});
