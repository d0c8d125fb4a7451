import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { RIGHT, WRONG } from '../../support/campaign.ts';
import { patchdesk, scratch } from '../../support/cli.ts';
import { sumSource, sumTasks } from '../../support/sum-tasks.ts';

const RUN = ['--sandbox', 'wasm', '--jobs', '1', '--json'];
const withLines = (...lines: (object | string)[]) =>
  scratch({
    ...sumTasks(3),
    'a.jsonl': lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\r\n'),
  });

test("each form of answer is checked, in the file's order", async () => {
  const cwd = withLines(
    { task: 'sum-1', reply: RIGHT, model: '/home/somebody/coder.gguf', score: 1 },
    '',
    `\ufeff${JSON.stringify({ task_id: 'sum-0', solution: sumSource('return a * b') })}`,
    { task: 'sum-2', source: 'for a task that was left out' },
    { task: 'sum-0', completion: '    return b + a\n' },
    { task: 'sum-1', replies: [WRONG, RIGHT] },
    { task: 'sum-1', source: 'def add(' },
  );
  const { code, json, stderr } = await patchdesk(
    ['run', 'tasks/sum-0', 'tasks/sum-1', '--answers', 'a.jsonl', ...RUN],
    {
      cwd,
    },
  );
  expect(json().runs).toMatchObject([
    { task: 'sum-1', model: 'coder.gguf', outcome: 'passed' },
    { task: 'sum-0', model: 'unknown', outcome: 'failed' },
    { task: 'sum-0', outcome: 'passed' },
    { task: 'sum-1', attempts: [{ outcome: 'failed' }, { outcome: 'passed', recovered: 2 }] },
    { task: 'sum-1', outcome: 'rejected', reason: 'bad-syntax' },
  ]);
  expect([code, stderr]).toEqual([0, expect.stringContaining('Skipped 1 line')]);
});

test('every bad line is named, and nothing runs', async () => {
  const cwd = withLines(
    { task: 'sum-0', reply: RIGHT },
    '{"task"',
    { reply: RIGHT },
    { task: 'sum-0', reply: RIGHT, source: '' },
    { task: 'sum-9', reply: RIGHT },
    { task: 'sum-0', reply: 7 },
  );
  const { code, stderr } = await patchdesk(['run', 'tasks', '--answers', 'a.jsonl', ...RUN], { cwd });
  expect(stderr).toMatch(
    /2: not JSON.*3: names no task.*4: holds reply and source.*5: task "sum-9" is not.*6: reply must be text/s,
  );
  expect([code, existsSync(join(cwd, '.patchdesk'))]).toEqual([2, false]);
});

test("baselines are not a model's work, and say so", async () => {
  const cwd = withLines();
  for (const baseline of ['reference', 'unchanged']) {
    await patchdesk(['run', 'tasks/sum-0', '--baseline', baseline, ...RUN], { cwd });
  }
  expect((await patchdesk(['status', '--json'], { cwd })).json().campaigns).toMatchObject([
    { origin: 'reference', runs: [{ model: 'reference', outcome: 'passed' }] },
    { origin: 'scripted', runs: [{ model: 'unchanged', outcome: 'failed' }] },
  ]);
});
