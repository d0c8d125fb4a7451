import { expect, it, onTestFinished } from 'vitest';
import { patchdesk, scratch } from '../../support/cli.ts';
import { fenced, startModelServer } from '../../support/model-server.ts';
import { sumSource, sumTasks } from '../../support/sum-tasks.ts';

const [RIGHT, WRONG] = [sumSource('return a + b'), sumSource('return a * b')];
const cliIn = (cwd: string) => (line: string) => patchdesk(line.split(' '), { cwd });
const solvedIn = (report: { campaigns: { model: string; solved: { count: number; total: number } }[] }) =>
  report.campaigns.map(({ model, solved }) => `${model} ${solved.count}/${solved.total}`);

it('asks each --model, under caps that they share, and reports them together', async () => {
  const server = await startModelServer(({ body }) => fenced(body.model === 'good' ? RIGHT : WRONG));
  onTestFinished(() => server.close());
  const cli = cliIn(scratch(sumTasks(2)));
  const models = `--model poor --model good --base-url ${server.url}`;
  const ran = await cli(`run tasks ${models} --approach single --max-calls 3 --sandbox wasm --json`);
  expect([ran.code, ...server.heard.map(({ body }) => body.model)]).toEqual([3, 'poor', 'poor', 'good']);
  expect(ran.json().campaigns.map(({ finished }: { finished: boolean }) => finished)).toEqual([true, false]);
  expect((await cli('resume --max-calls 4')).code).toBe(0);
  expect(solvedIn((await cli('report --json')).json())).toEqual(['poor 0/2', 'good 2/2']);
  expect((await cli(`serve ${models}`)).stderr).toContain('takes one model: good replaces poor');
});

it('reports and compares the saved checks of one author together', async () => {
  const cli = cliIn(scratch({ ...sumTasks(2), 'right.py': RIGHT, 'wrong.py': WRONG, 'broken.py': 'def (' }));
  const saves = [
    '0 --source right.py --author one',
    '0 --source wrong.py --author two',
    '1 --source broken.py --author two',
    '1 --source right.py --author one',
  ];
  for (const save of saves) await cli(`check tasks/sum-${save} --save --sandbox wasm`);
  const [all, latest, compared] = await Promise.all(
    ['report --all', 'report', 'compare one two'].map((line) => cli(`${line} --json`)),
  );
  expect([solvedIn(all?.json()), solvedIn(latest?.json())]).toEqual([['two 0/2', 'one 2/2'], ['one 2/2']]);
  expect(compared?.json()).toMatchObject({ comparable: true, verdict: 'not-distinguishable' });
  const { checks } = (await cli('status --json')).json();
  expect(checks.map(({ outcome }) => outcome)).toEqual(['passed', 'failed', 'rejected', 'passed']);
  await cli('publish');
  expect((await cli('verify --json')).json()).toMatchObject({ problems: [], bundles: 4 });
});
