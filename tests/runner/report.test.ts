import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { openCatalog } from '../../runner/src/publish/catalog.ts';
import { workspaceAt } from '../../runner/src/system/workspace.ts';
import { patchdesk, scratch } from '../support/cli.ts';
import { answersFile, sumTasks } from '../support/sum-tasks.ts';

const ODD_NAME = '=1+1,"<b>|x';
const tasks = [0, 1, 2, 3, 4, 5, 6];
const cwd = scratch({
  ...sumTasks(tasks.length),
  'answers.jsonl': answersFile([
    ...tasks.map((task) => ({ task, model: 'good', body: 'return a + b' })),
    ...tasks.map((task) => ({ task, model: 'poor', body: task === 0 ? 'return a + b' : 'return a - b' })),
    ...['return a * b', 'return b * a', 'return b + a'].map((body) => ({ task: 0, model: ODD_NAME, body })),
  ]),
});
const command = (...args: string[]) => patchdesk(args, { cwd });
let campaign: string;

beforeAll(async () => {
  campaign = (await command('run', 'tasks', '--answers', 'answers.jsonl', '--sandbox', 'wasm', '--json')).json()
    .campaign;
  await command('run', 'tasks', '--baseline', 'unchanged', '--sandbox', 'wasm');
});

describe('report', () => {
  it('takes the latest campaign by default, and marks a baseline', async () => {
    const { stdout } = await command('report');
    expect(stdout).toContain('unchanged (baseline, no model)');
    expect(stdout).toMatch(/0 of 7 \(0\.0%\) +0\.0% to 35\.4% +0/);
    expect(stdout).toContain('wrong value, as at the start');
    expect(stdout).not.toContain(campaign);
  });

  it('gives each model its figures, and groups equal failures of different programs', async () => {
    const [good, poor, odd] = (await command('report', campaign, '--json')).json().campaigns;
    expect([good.solved.count, good.failures, poor.solved.count]).toEqual([7, [], 1]);
    expect(odd.passAtK.map(({ value }: { value: number }) => value.toFixed(3))).toEqual(['0.333', '0.667', '1.000']);
    expect(odd.failures).toMatchObject([
      { check: 'large', attempts: 2, inherited: false, fingerprint: expect.stringMatching(/^[0-9a-f]{12}$/) },
      { check: 'negative', attempts: 2 },
    ]);
  });

  it("keeps a model's name as text in CSV and Markdown", async () => {
    const csv = (await command('report', '--all', '--format', 'csv')).stdout.trim().split('\n');
    expect(csv).toHaveLength(5);
    expect(csv[3]).toContain(`${campaign},"'=1+1,""<b>|x",,model,imported,single,1,1,0,`);
    const { stdout } = await command('report', ODD_NAME, '--format', 'markdown', '--tasks');
    expect(stdout).toContain('| =1+1,"&#60;b&#62;\\|x |');
    expect(stdout).toMatch(/\| sum-0 \| \w{12} \| solved \| 1 of 3 \| 0 \|/);
  });

  it('ranks the models that ran the same tasks, and draws them', async () => {
    const { stdout } = await command('report', 'poor', 'good', 'unchanged', '--chart', 'chart.svg');
    expect(stdout).toMatch(
      /Ranked on the same 7 tasks\n.*\n +1 +2 +good +one answer +7 of 7 .*no call recorded.*\n +2 +1 +poor/,
    );
    const chart = readFileSync(join(cwd, 'chart.svg'), 'utf8');
    expect(chart.match(/<circle/g)).toHaveLength(2);
    expect(chart).toContain('7 of 7 (100.0%), interval 64.6% to 100.0% · cost unknown');
    const { rankings } = (await command('report', campaign, '--json')).json();
    expect(rankings).toMatchObject([{ tasks: ['sum-0'] }, { rows: [{ model: 'good', rank: 1 }, { rank: 2 }] }]);
    expect(await command('report', 'good', '--chart', 'x.svg')).toMatchObject({ code: 2 });
    const unwritable = await command('report', campaign, '--chart', 'absent/x.svg');
    expect(unwritable).toMatchObject({ code: 2, stderr: expect.stringContaining('absent/x.svg') });
  });

  it('refuses what it cannot report on, with the way out', async () => {
    expect(await patchdesk(['report'])).toMatchObject({ code: 2, stderr: expect.stringContaining('patchdesk run') });
    expect(await command('report', 'absent')).toMatchObject({ code: 2, stderr: expect.stringContaining(campaign) });
    expect(await command('report', campaign, '--all')).toMatchObject({ code: 2 });
  });
});

describe('compare', () => {
  it('pairs two models of one campaign', async () => {
    const { code, json } = await command('compare', `${campaign}:good`, 'poor', '--json');
    expect(code).toBe(0);
    expect(json()).toMatchObject({ comparable: true, verdict: 'a-ahead', pairs: { both: 1, onlyA: 6 } });
  });

  it('checks the conditions first, and says when two sides are not distinguishable', async () => {
    expect((await command('compare', 'poor', 'unchanged')).stdout).toMatch(/Comparable.*not distinguishable/s);
  });

  it('asks which model is meant', async () => {
    const refused = await command('compare', campaign, 'unchanged');
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining(`${campaign}:poor`) });
  });
});

it('reports the same once published, from the evidence alone, and names a bundle that is gone', async () => {
  const before = (await command('report', '--all', '--json')).json();
  await command('publish');
  const elsewhere = () => patchdesk(['report', '--all', '--json', '--evidence', join(cwd, 'evidence')]);
  expect((await elsewhere()).json()).toEqual(before);

  const run = (await openCatalog(workspaceAt({}, cwd))).findRun(before.campaigns[1].failures[0].example);
  const paths = readdirSync(join(cwd, 'evidence'), { recursive: true, encoding: 'utf8' });
  rmSync(join(cwd, 'evidence', paths.find((path) => path.endsWith(`${run.bundle}`)) ?? 'absent'), { recursive: true });
  const poor = (await elsewhere()).json().campaigns[1];
  expect(poor).toMatchObject({ runs: before.campaigns[1].runs, unread: [{ run: run.summary.id }] });
});
