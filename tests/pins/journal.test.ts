import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { completion, expectSame, FROZEN, modelServer, RIGHT, readJson, workspace } from './support.ts';

/**
 * The release was interrupted in this campaign. Run `a` is finished, `b` holds a wrong reply and `c` a right one, both
 * unread, and `d` and `e` have not begun. The task folders are gone.
 */
const STOPPED = join(FROZEN, 'journal-v1-stopped');

test('a stopped journal resumes without asking twice, and its runs publish and verify', async () => {
  const { folder, run, runJson } = workspace();
  cpSync(STOPPED, join(folder, '.patchdesk'), { recursive: true });
  const server = await modelServer(() => completion(RIGHT));

  const { runs } = await runJson(['resume', '--base-url', server.url]);
  expect(runs).toMatchObject([
    { task: 'a', attempts: [{ outcome: 'passed' }] },
    { task: 'b', attempts: [{ outcome: 'failed' }, { outcome: 'passed' }] },
    { task: 'c', attempts: [{ outcome: 'passed' }] },
    { task: 'd', attempts: [{ outcome: 'passed' }] },
    { task: 'e', attempts: [{ outcome: 'passed' }] },
  ]);
  expect(server.heard.map(({ title }) => title).sort()).toEqual(['b', 'd', 'e']);
  expectSame('requests-resumed', ['b', 'd', 'e'].flatMap(server.bodiesOf));

  await run(['publish']);
  const policies = runs.map(({ bundle }) => readJson(folder, 'evidence', bundle, 'run.json').policy);
  expect(policies.map(({ prompt, reader = 1 }) => [prompt, reader])).toEqual(Array(5).fill([1, 1]));
  const report = await runJson(['verify', 'evidence']);
  expect(report).toMatchObject({ intact: true, bound: true, verdicts: true, complete: true, problems: [] });
  const replayed = await runJson(['replay', 'evidence', '--yes', '--sandbox', 'wasm']);
  expect(replayed.agrees).toBe(true);
  const idsOf = (list: Record<string, string>[], key: string) => list.map((each) => each[key]).sort();
  expect(idsOf(replayed.runs, 'run')).toEqual(idsOf(runs, 'id'));
});
