// Counts the wrong HumanEval programs, and the refactorings, for which the analysis finds a difference.
// Usage: PATCHDESK_DATA=FOLDER tsx tests/long/differences.ts STATE_FILE [gate|whole] [SECONDS] [NAMES]
// `gate` gates each program against its reference. `whole` is quicker: it searches with the whole diff as one change.
// Each result is added to STATE_FILE, and a second run goes on from there. Every program runs on Docker.
// NAMES is a regular expression that chooses programs. The totals are then printed, and not asserted.
import assert from 'node:assert/strict';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { apart } from '../../runner/src/analysis/bench.ts';
import { gate } from '../../runner/src/gate/gate.ts';
import { spliced } from '../../runner/src/runners/syntax/parse.ts';
import { pytestFile, reproduce, runAmong, searchIn } from '../support/differences.ts';
import { repositoryOf } from '../support/repository.ts';
import { SUITE_IMAGE } from '../support/suites.ts';

const [state, mode = 'gate', seconds = '30', chosen] = process.argv.slice(2);
const data = process.env.PATCHDESK_DATA;
if (!data) {
  console.log('Skipped: PATCHDESK_DATA does not name the folder of public data.');
  process.exit(0);
}
assert.ok(state, 'Name a file for the results.');

const PASSES_EXAMPLES = `
import json, os, signal
for row in json.load(open("programs.json")):
    if os.fork() == 0:
        signal.setitimer(signal.ITIMER_PROF, 2)
        os.close(1), os.close(2), os.open(os.devnull, os.O_WRONLY), os.open(os.devnull, os.O_WRONLY)
        try:
            names = {}
            exec(row["after"], names)
            exec(row["test"], names)
            os._exit(0)
        finally:
            os._exit(1)
    if os.wait()[1] == 0:
        print(row["name"], flush=True)
`;

function rowsOf(path) {
  const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n') : [];
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

async function once(key, make) {
  const known = rowsOf(state).find((row) => row.key === key);
  if (known) return known;
  const row = { key, ...(await make()) };
  appendFileSync(state, `${JSON.stringify(row)}\n`);
  return row;
}

async function wrongPrograms() {
  const problems = rowsOf(join(data, 'humanevalfix/humanevalpack.jsonl'));
  const answers = ['gpt-3.5-turbo-0613', 'starcoder'].flatMap((model) => rowsOf(join(data, `ldb/${model}.jsonl`)));
  const programs = [
    ...problems.map((row) => ({ ...row, model: 'humanevalfix', solution: row.prompt + row.buggy_solution })),
    ...answers.filter(({ is_solved }) => !is_solved),
  ].flatMap(({ model, task_id, solution }) => {
    const number = task_id.split('/')[1];
    const { prompt, canonical_solution, example_test } = problems.find((row) => row.task_id === `Python/${number}`);
    const program = { name: `${model}/${number}`, before: prompt + canonical_solution, after: solution };
    return example_test.includes('assert') ? { ...program, test: example_test } : [];
  });
  const { names } = await once('passing', async () => {
    const files = { 'programs.json': JSON.stringify(programs), 'passes.py': PASSES_EXAMPLES };
    return { names: await runAmong(files, 'python passes.py', 'docker') };
  });
  return programs.filter(({ name }) => names.includes(name));
}

/** Each change, with the module as it is without that change. */
async function byGate({ before, after, test }) {
  const { folder, write, first } = repositoryOf({
    'solution.py': before,
    'test_solution.py': pytestFile('solution', test),
  });
  write({ 'solution.py': after });
  const options = { repo: folder, base: first, sandbox: 'docker', image: SUITE_IMAGE, suite: 'python -m pytest' };
  const { outcome, change } = await gate({ ...options, analysisSeconds: Number(seconds), cache: false });
  assert.equal(outcome, 'passed');
  return change.analysis.changes.map((each, place) => {
    const undoing = change.analysis.tries.findLast(({ kind, changes }) => kind === 'undo' && changes[0] === place);
    // Changes that nothing executes are undone in one try.
    const lineOf = ({ splice }) => after.slice(0, splice.start).split('\n').length;
    const isOwn = (edit) =>
      each.lines[0] - 1 <= lineOf(edit) && lineOf(edit) <= each.lines[1] + Number(each.removed ?? 0);
    const batch = change.analysis.tries.findLast(({ kind }) => kind === 'undo-all');
    const without = spliced(after, apart(undoing?.edits ?? batch?.edits.filter(isOwn) ?? []));
    return { ...each, sides: { with: { 'solution.py': after }, without: { 'solution.py': without } } };
  });
}

/** The modules of one project, with one search for all. */
async function asOneChangeEach(programs) {
  const modules = Object.fromEntries(programs.map((program, index) => [`solution${index}`, program]));
  const found = await searchIn(modules, { sandbox: 'docker', seconds: programs.length * Number(seconds) });
  return Object.values(found).map((search) => [search]);
}

async function measure(all) {
  const programs = all.filter(({ name }) => new RegExp(chosen ?? '').test(name));
  const rowOf = ({ name }) => rowsOf(state).find(({ key }) => key === `${mode} ${name}`);
  const waiting = programs.filter((program) => !rowOf(program));
  while (waiting.length > 0) {
    const some = waiting.splice(0, mode === 'gate' ? 1 : 13);
    const found = mode === 'gate' ? [await byGate(some[0])] : await asOneChangeEach(some);
    const claims = found.flat().filter(({ difference }) => difference);
    const reproduced = claims.length > 0 ? await reproduce(claims, 'docker') : [];
    for (const [index, { name }] of some.entries()) {
      const changes = found[index].map((each) => ({
        ...each,
        sides: undefined,
        reproduces: reproduced[claims.indexOf(each)],
      }));
      appendFileSync(state, `${JSON.stringify({ key: `${mode} ${name}`, changes })}\n`);
      console.log(`${name}: ${changes.map(inWords).join(' | ').slice(0, 400)}`);
    }
  }
  return programs.map((each) => ({
    name: each.name,
    found: rowOf(each).changes.filter(({ difference }) => difference),
  }));
}

function inWords({ status, inputs, difference, note, cause }) {
  if (difference) return `${difference.call}: ${difference.without} -> ${difference.with}`;
  return [status, cause, inputs !== undefined && `${inputs} inputs`, note].filter(Boolean).join(', ');
}

const refactorings = parse(readFileSync(new URL('../fixtures/refactorings.toml', import.meta.url), 'utf8'));
const results = {
  wrong: await measure(await wrongPrograms()),
  refactored: await measure(Object.entries(refactorings).map(([name, each]) => ({ name, ...each }))),
};

const [caught, accused] = [results.wrong, results.refactored].map((some) =>
  some.filter(({ found }) => found.length > 0),
);
const all = [...caught, ...accused].flatMap(({ found }) => found);
const reproduced = all.filter((each) => each.reproduces);
console.log(`A difference for ${caught.length} of ${results.wrong.length} wrong programs that pass their examples.`);
console.log(`A difference for ${accused.length} of ${results.refactored.length} refactorings.`);
console.log(`${reproduced.length} of ${all.length} differences reproduce on plain CPython.`);
if (chosen) process.exit(0);
assert.deepEqual([results.wrong.length, results.refactored.length], [36, 50]);
assert.ok(caught.length >= 32);
assert.deepEqual(accused, []);
assert.equal(reproduced.length, all.length);
