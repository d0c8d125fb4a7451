// Holds a sandbox to the published verdicts of HumanEvalFix and of two models' answers, task for task.
// Usage: PATCHDESK_DATA=FOLDER tsx tests/long/humanevalfix.ts wasm|docker
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { patchdesk, scratch } from '../support/cli.ts';

const sandbox = process.argv[2] ?? 'wasm';
if (!process.env.PATCHDESK_DATA) {
  console.log('Skipped: PATCHDESK_DATA does not name the folder of public data.');
  process.exit(0);
}
const data = resolve(process.env.PATCHDESK_DATA);
const cwd = scratch();

async function json(...args) {
  const result = await patchdesk([...args, '--sandbox', sandbox, '--json'], { cwd });
  assert.equal(result.code, 0, result.stderr);
  return result.json();
}

function rowsOf(path) {
  return readFileSync(join(data, path), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

const { tasks } = await json(
  'import',
  'humanevalfix',
  join(data, 'humanevalfix/humanevalpack.jsonl'),
  '--out',
  'tasks',
);
assert.equal(tasks.length, 164);
console.log(`${sandbox}: ${tasks.length} tasks, ${tasks.reduce((sum, { checks }) => sum + checks, 0)} checks`);

const problems = rowsOf('humanevalfix/humanevalpack.jsonl');
const answers = [
  ...problems.map((row) => ({
    task_id: row.task_id,
    model: 'reference',
    completion: row.canonical_solution,
    is_solved: true,
  })),
  ...problems.map((row) => ({
    task_id: row.task_id,
    model: 'faulty',
    source: row.prompt + row.buggy_solution,
    is_solved: false,
  })),
  ...rowsOf('ldb/gpt-3.5-turbo-0613.jsonl'),
  ...rowsOf('ldb/starcoder.jsonl'),
];
writeFileSync(join(cwd, 'answers.jsonl'), answers.map((answer) => JSON.stringify(answer)).join('\n'));
const { runs } = await json('run', 'tasks', '--answers', 'answers.jsonl');

const passes = {};
const differences = [];
for (const [index, { task_id, model, is_solved }] of answers.entries()) {
  const { outcome } = runs[index];
  passes[model] = (passes[model] ?? 0) + Number(outcome === 'passed');
  if ((outcome === 'passed') !== is_solved) differences.push(`${model} ${task_id} ${outcome}`);
  if (model === 'faulty') assert.equal(outcome, 'failed', task_id);
}
console.log(`${sandbox}: passes of 164:`, passes, 'differences from the published verdicts:', differences);
// That answer's verdict was published for HumanEval's test, to which HumanEvalFix adds asserts.
assert.deepEqual(differences, ['starcoder HumanEval/76 failed']);
assert.deepEqual(passes, { reference: 164, faulty: 0, 'gpt-3.5-turbo-0613': 136, starcoder: 64 });
