import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { resolveTasks } from '../../runner/src/tasks/resolve.ts';
import { RIGHT } from '../support/campaign.ts';
import { patchdesk, REPOSITORY, scratch } from '../support/cli.ts';
import { startModelServer } from '../support/model-server.ts';

const FROZEN = join(REPOSITORY, 'tests/frozen');
/** It reached its cap before a correction. A gated change waits beside it in the outbox. */
const CAPPED = '20261231-0652-81f35d';

test('each version 3 task keeps its contract', async () => {
  const folder = scratch();
  cpSync(join(FROZEN, 'tasks-v3'), folder, { recursive: true });
  execFileSync('git', ['clone', '--quiet', join(FROZEN, 'tasks-v2/shop.bundle'), 'shop'], { cwd: folder });
  const loaded = await resolveTasks(['exported', 'suite'].map((id) => join(folder, id)));
  expect(Object.fromEntries(loaded.map(({ task }) => [task.id, task.contract]))).toEqual({
    exported: 'f5f13966536e79bacfcb1020f96a0b4f5a450b68c272628bdd4aca5c904891b7',
    suite: '0d2a939ca120734cc7a0d432cd14cc985fff90a1a38379407dea161e313a10db',
  });
});

test('a version 3 journal is resumed, and published with the change in its outbox', async () => {
  const cwd = scratch();
  cpSync(join(FROZEN, 'journal-v3'), join(cwd, '.patchdesk'), { recursive: true });
  const run = async (...args: string[]) => (await patchdesk([...args, '--json'], { cwd })).json();
  const server = await startModelServer(() => RIGHT);
  onTestFinished(server.close);

  const { runs, used } = await run('resume', CAPPED, '--base-url', server.url, '--max-calls', '3');
  expect(runs.map(({ attempts }) => attempts.map(({ outcome }) => outcome))).toEqual([
    ['failed', 'passed'],
    ['passed'],
  ]);
  expect([server.heard.length, used.calls]).toEqual([2, 3]);

  await run('publish');
  expect(await run('verify', 'evidence')).toMatchObject({ problems: [], bundles: 3, complete: true });
});
