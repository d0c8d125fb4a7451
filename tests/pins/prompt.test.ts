import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  completion,
  expectAsPinned,
  expectSame,
  fenced,
  linesOf,
  modelServer,
  readJson,
  TASKS,
  workspace,
} from './support.ts';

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

const PROMPT_1 = ['--prompt', '1'];
const SETTINGS = ['--feedback', 'counts', '--temperature', '0.5', '--max-output-tokens', '512', '--thinking', 'off'];

async function requestsFor(ids: string[], flags: string[]) {
  const server = await keepingFaults();
  await workspace().run(['run', ...ids.map((id) => join(TASKS, id)), ...server.flags, ...flags]);
  return Object.fromEntries(ids.map((id) => [id, server.bodiesOf(id)]));
}

test('prompt 1 and its feedback keep every word', async () => {
  expectSame('requests', await requestsFor(FAILING, PROMPT_1));
});

test('so do feedback by counts, and the settings of a call', async () => {
  expectSame('requests-counts', (await requestsFor(['exceptions'], [...PROMPT_1, ...SETTINGS])).exceptions);
});

test('the default prompt and feedback by exceptions keep every word', async () => {
  const requests = [
    await requestsFor(FAILING, ['--feedback', 'exceptions']),
    await requestsFor(['exceptions'], SETTINGS),
  ];
  await expectAsPinned('requests', requests.flatMap((each) => Object.values(each).flat()).flatMap(linesOf));
});

test('so does the default feedback, by types', async () => {
  const { exceptions = [] } = await requestsFor(['exceptions'], []);
  await expectAsPinned('requests-types', exceptions.slice(1).flatMap(linesOf));
});

test('so do its requests for edits to a large file', async () => {
  const { folder, run, runJson, write } = workspace();
  cpSync(join(TASKS, 'total'), join(folder, 'total'), { recursive: true });
  write('total/start/app.py', `def total(items):\n    return 0\n\n\n# ${'Long. '.repeat(1000)}End.\n`);
  const edit = 'FILE: app.py\n```\n<<<<<<< SEARCH\n    return 0\n=======\n    return 1\n>>>>>>> REPLACE\n```';
  const server = await modelServer(({ turn }) => completion(turn === 0 ? edit : 'CLARIFY: What is wanted?'));
  const { runs } = await runJson(['run', 'total', ...server.flags]);
  await expectAsPinned('requests-edits', server.bodiesOf('total').flatMap(linesOf));

  await run(['publish']);
  const { policy } = readJson(folder, 'evidence', runs[0].bundle, 'run.json');
  expect(policy).toMatchObject({ prompt: 2, reader: 2 });
});

test('a rejected reply gets no feedback', async () => {
  const server = await modelServer(() => completion(fenced('def total(:\n')));
  const { runs } = await workspace().runJson(['run', join(TASKS, 'total'), ...server.flags]);
  expect(runs).toMatchObject([{ attempts: [{ outcome: 'rejected', reason: 'bad-syntax' }] }]);
  expect(server.heard).toHaveLength(1);
});
