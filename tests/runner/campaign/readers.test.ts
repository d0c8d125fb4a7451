import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { patchdesk, REPOSITORY, scratch } from '../../support/cli.ts';

const CASES = join(REPOSITORY, 'tests/fixtures/replies');
const cases = readFileSync(join(CASES, 'answers.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

async function outcomesOf(answers) {
  const cwd = scratch({
    'answers.jsonl': answers.map((each, at) => JSON.stringify({ ...each, model: `m${at}` })).join('\n'),
  });
  const result = await patchdesk(
    ['run', join(CASES, 'tasks'), '--answers', 'answers.jsonl', '--sandbox', 'wasm', '--json'],
    { cwd },
  );
  return answers.map((_, at) => result.json().runs.find(({ model }) => model === `m${at}`));
}

test('replies in the shapes that models write give the outcome that they mean', async () => {
  const start = readFileSync(join(CASES, 'tasks/fn/start/ship.py'), 'utf8');
  const more = [
    { task: 'fn', reply: '```python\ndef fee(n):\n    return (6\n```' },
    { task: 'fn', reply: start.replace('+', '*').split('def label')[0] },
  ];
  const runs = await outcomesOf([...more, ...cases]);
  expect(runs.slice(2).map(({ outcome }) => outcome)).toEqual(cases.map((each) => each.expect.split('|')[0]));
  expect(runs[0].attempts).toMatchObject([{ outcome: 'rejected', reason: 'bad-syntax' }]);
  expect(runs[1]).toMatchObject({ outcome: 'failed', removed: [{ path: 'ship.py', name: 'label' }] });
});
