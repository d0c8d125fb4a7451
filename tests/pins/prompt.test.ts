import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { completion, expectSame, fenced, modelServer, TASKS, workspace } from './support.ts';

/** Between them they fail for every reason that feedback can name, in public checks and in hidden ones. */
const FAILING = ['total', 'values', 'exceptions', 'limits', 'effects', 'program', 'api', 'http-address', 'http-body'];

/** Answers with code that keeps its faults, then ends the run with a question. */
const keepingFaults = () =>
  modelServer(({ title, turn }) => {
    if (turn > 0) return completion('CLARIFY: What is wanted?');
    if (title === 'program') return completion(`FILE: lib/words.py\n${fenced("def greet(name):\n    return 'Yo'\n")}`);
    const start = readFileSync(join(TASKS, title, 'start/app.py'), 'utf8');
    return completion(fenced(title === 'values' ? start : `${start}# Reviewed.\n`));
  });

test('prompt 1 and its feedback keep every word', async () => {
  const server = await keepingFaults();
  await workspace().run(['run', ...FAILING.map((id) => join(TASKS, id)), ...server.flags]);
  expectSame('requests', Object.fromEntries(FAILING.map((id) => [id, server.bodiesOf(id)])));
});

test('so do feedback by counts, and the settings of a call', async () => {
  const server = await keepingFaults();
  const settings = ['--feedback', 'counts', '--temperature', '0.5', '--max-output-tokens', '512', '--thinking', 'off'];
  await workspace().run(['run', join(TASKS, 'exceptions'), ...server.flags, ...settings]);
  expectSame('requests-counts', server.bodiesOf('exceptions'));
});

test('a rejected reply gets no feedback', async () => {
  const server = await modelServer(() => completion(fenced('def total(:\n')));
  const { runs } = await workspace().runJson(['run', join(TASKS, 'total'), ...server.flags]);
  expect(runs).toMatchObject([{ attempts: [{ outcome: 'rejected', reason: 'bad-syntax' }] }]);
  expect(server.heard).toHaveLength(1);
});
