import { appendFileSync, existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Database } from '../../../runner/src/system/database.ts';
import { RIGHT, useCampaigns, WRONG } from '../../support/campaign.ts';
import { patchdesk } from '../../support/cli.ts';

const setUp = useCampaigns();
const WASM = ['--sandbox', 'wasm', '--jobs', '1'];

test('without --allow-paid it prints the plan and its worst case, exits 2 and leaves nothing', async () => {
  const { folder: cwd, server } = await setUp(() => RIGHT, 2);
  const run = ['run', 'tasks', '--provider', 'nebius', '--base-url', server.url];
  const stated = await patchdesk([...run, '--model', 'm', '--price', '0,10', '--max-output-tokens', '1000'], { cwd });
  expect(stated.stdout).toMatch(/Worst case: 4 calls, \d+ input and 4000 output tokens, \$0\.04\./);
  expect(stated.stdout).toContain('sum-1: sums.py (32 bytes)');
  expect([stated.code, stated.stderr]).toEqual([2, expect.stringContaining('add --allow-paid and a cap')]);
  const reported = await patchdesk([...run, '--model', 'nvidia/Nemotron-3_5-Lightning', '--json'], { cwd });
  expect([reported.code, reported.json().plan.price]).toEqual([
    2,
    { input: '0.06', output: '0.24', source: 'reported' },
  ]);
  expect([server.lines, existsSync(join(cwd, '.patchdesk'))]).toEqual([[], false]);
});

test('show, run, status, resume and budget tell one story', async () => {
  const { folder: cwd, server } = await setUp(({ isCorrection }) => (isCorrection ? RIGHT : WRONG), 2);
  const command = (...args: string[]) => patchdesk(args, { cwd });
  const paid = ['--price', '1,2', '--allow-paid', '--max-calls', '3', '--parallel', '1'];
  const stopped = await command('run', 'tasks', '--model', 'm', '--base-url', server.url, ...paid, ...WASM);
  expect(stopped.stdout).toMatch(/sum-0 +m +passed +1\/3, 3\/3 \(recovered 2, broke 0\)/);
  expect([stopped.code, stopped.stderr]).toEqual([3, expect.stringMatching(/higher --max-calls.*patchdesk resume/s)]);
  expect((await command('show', 'tasks/sum-0', '--json')).json().messages).toEqual(server.heard[0]?.body.messages);
  expect((await command('status')).stdout).toMatch(/stopped +live +m +with correction +1 passed, 1 failed/);

  const resumed = await command('resume', '--max-calls', '4', '--json');
  expect([resumed.code, resumed.json().runs]).toMatchObject([0, [{ outcome: 'passed' }, { outcome: 'passed' }]]);
  expect((await command('status', resumed.json().campaign.slice(0, 8), '--json')).json().state).toBe('finished');
  const { stdout } = await command('budget', '--billed', '0.01', '--ceiling', '5');
  expect(stdout).toMatch(/all +4 +480 +\$0 +\$0\.00056 +\$0\.01\b/);
  expect(stdout).toContain("$0.01 counts against this folder's ceiling of $5.");
});

test('an edit is noticed after the whole folder has moved', async () => {
  const { folder, server } = await setUp(() => RIGHT);
  const run = ['run', 'tasks', '--model', 'm', '--base-url', server.url, '--max-calls', '0', ...WASM];
  expect((await patchdesk(run, { cwd: folder })).code).toBe(3);
  const cwd = `${folder}-moved`;
  renameSync(folder, cwd);
  appendFileSync(join(cwd, 'tasks/sum-0/start/sums.py'), '# edited\n');
  const { code, stderr } = await patchdesk(['resume', '--max-calls', '1'], { cwd });
  expect([code, stderr, server.heard]).toEqual([2, expect.stringContaining('has changed'), []]);
});

describe('bad input names its cause', () => {
  test.each([
    [['--price', '1'], /two amounts/],
    [['--max-usd', '-1'], /amount of dollars/],
    [['--approach', 'single', '--samples', '3'], /--samples needs --approach sample/],
    [['--answers', 'a.jsonl'], /cannot be used with/],
    [['--tag', 'none'], /No task given has the tag none/],
  ])('run %j', async (flags, message) => {
    const { folder: cwd, server } = await setUp(() => RIGHT);
    const { code, stderr } = await patchdesk(['run', 'tasks', '--model', 'm', '--base-url', server.url, ...flags], {
      cwd,
    });
    expect([code, stderr, server.lines]).toEqual([2, expect.stringMatching(message), []]);
  });

  test('a journal that is missing, damaged or from a newer version', async () => {
    const { resume, workspace } = await setUp(() => RIGHT);
    await expect(resume()).rejects.toThrow(/has no campaign/);
    const database = await Database.open(join(workspace.state, 'journal.db'), 1000);
    database.script('PRAGMA user_version = 3');
    database.close();
    await expect(resume()).rejects.toThrow(/version 3 journal.*Upgrade/);

    const damaged = await setUp(() => RIGHT);
    mkdirSync(damaged.workspace.state);
    writeFileSync(join(damaged.workspace.state, 'journal.db'), 'x'.repeat(5000));
    await expect(damaged.resume()).rejects.toThrow(/journal\.db cannot be used.*backup/);
  });
});
