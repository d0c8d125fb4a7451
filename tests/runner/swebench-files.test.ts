import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { importInstances } from '../../runner/src/authoring/swebench/import.ts';
import { readInstances } from '../../runner/src/authoring/swebench/instances.ts';
import { readPublished } from '../../runner/src/cli/report/published.ts';
import { readAnswers } from '../../runner/src/repairers/answers-file.ts';
import { loadTask } from '../../runner/src/tasks/load.ts';
import { selectTasks } from '../../runner/src/tasks/resolve.ts';
import { resolveListed } from '../../shared/judge/suite/listed.ts';
import { testsOf } from '../../shared/judge/suite/tries.ts';
import { REPOSITORY, scratch } from '../support/cli.ts';

const PATCH = '--- a/tests/test_a.py\n+++ b/tests/test_a.py\n@@ -1 +1 @@\n-a\n+b\n';
const INSTANCE = {
  ...{ instance_id: 'Acme__shop-1', repo: 'acme/shop', base_commit: 'a'.repeat(40), problem_statement: 'Mend "it".' },
  ...{ patch: PATCH, test_patch: PATCH, FAIL_TO_PASS: ['tests/test_a.py::test_é'], PASS_TO_PASS: [] },
};
const SECOND = { ...INSTANCE, instance_id: 'acme__shop-2' };
const fileOf = (content: unknown) =>
  join(scratch({ file: typeof content === 'string' ? content : JSON.stringify(content) }), 'file');
const linesOf = (...records: object[]) => records.map((record) => JSON.stringify(record)).join('\r\n');

async function imported(...instances: object[]) {
  const out = join(scratch(), 'tasks');
  await importInstances(fileOf(instances), { out });
  return out;
}

describe('instances', () => {
  it('are the same from an array, JSON Lines and Parquet, with lists as arrays or as text', async () => {
    const asText = { ...SECOND, FAIL_TO_PASS: JSON.stringify(SECOND.FAIL_TO_PASS), PASS_TO_PASS: '[]' };
    const paths = [
      fileOf([INSTANCE, SECOND]),
      fileOf(`\ufeff${linesOf(INSTANCE, asText)}`),
      join(REPOSITORY, 'tests/fixtures/instances.parquet'),
    ];
    for (const path of paths) expect(await readInstances(path)).toEqual([INSTANCE, SECOND]);
  });

  it("name the benchmark's image and one shared address, and leave the hints behind", async () => {
    const folder = join(await imported({ ...INSTANCE, hints_text: 'marker-of-hints' }), INSTANCE.instance_id);
    const { task, source } = await loadTask(folder);
    expect(task.terms.suite?.environment.image).toBe('swebench/sweb.eval.x86_64.acme_1776_shop-1:latest');
    expect(task.terms.suite?.command).toContain('tests/test_a.py');
    expect(source).toBe('https://github.com/acme/shop');
    for (const name of readdirSync(folder)) expect(readFileSync(join(folder, name), 'utf8')).not.toContain('marker');
  });

  it('are refused together, each with its place, and nothing is written', async () => {
    const out = join(scratch(), 'tasks');
    const path = fileOf(
      linesOf(INSTANCE, { ...SECOND, instance_id: '../up' }, { ...SECOND, patch: undefined }, INSTANCE),
    );
    await expect(importInstances(path, { out })).rejects.toThrow(
      /:2: instance_id .*\n.*:3: patch is missing.*\n.*:4: .* stands twice/,
    );
    expect(existsSync(out)).toBe(false);
  });
});

it('reads predictions in three shapes, and keeps a task that has none', async () => {
  const selection = await selectTasks([await imported(INSTANCE, SECOND)]);
  const own = { model_name_or_path: 'model', model_patch: PATCH };
  const both = [INSTANCE.instance_id, 'other'].map((instance_id) => ({ instance_id, ...own }));
  for (const content of [both, linesOf(...both), { [INSTANCE.instance_id]: own, other: own }]) {
    const { orders, skipped } = readAnswers(fileOf(content), selection, 'unknown');
    expect([skipped, ...orders.map(({ model, answers }) => [model, answers])]).toEqual([
      1,
      ['model', [{ patch: PATCH }]],
      ['model', []],
    ]);
  }
});

it("gives predictions their runs in the file's order, and then those that have none", async () => {
  const selection = await selectTasks([await imported(INSTANCE, SECOND)]);
  const lines = [
    [SECOND, 'b'],
    [SECOND, 'a'],
    [INSTANCE, 'b'],
  ] as const;
  const given = lines.map(([{ instance_id }, name]) => ({ instance_id, model_name_or_path: name, model_patch: PATCH }));
  const { orders } = readAnswers(fileOf(given), selection, 'unknown');
  expect(orders.map(({ loaded, model }) => `${model}${loaded.task.id.at(-1)}`)).toEqual(['b2', 'a2', 'b1', 'a1']);
});

it('reads published verdicts in each shape', () => {
  const shapes = [
    { a: true, b: false },
    { a: { resolved: true }, b: { resolved: false } },
    { submitted_ids: ['a', 'b'], resolved_ids: ['a'] },
    linesOf({ instance_id: 'a', resolved: true }, { instance_id: 'b', resolved: false }),
  ];
  for (const shape of shapes)
    expect(readPublished(fileOf(shape))).toEqual({
      verdicts: new Map([
        ['a', true],
        ['b', false],
      ]),
    });
  expect(readPublished(fileOf({ resolved: ['a'], no_logs: [] }))).toEqual({
    verdicts: new Map([['a', true]]),
    otherwise: false,
  });
  expect(() => readPublished(fileOf({ a: { resolved: 'false' } }))).toThrow(/resolved must be true or false/);
});

it("turns listed ids into the runner's, by what the reference reports", () => {
  const passed = ['a.py::test_x', 'b.py::test_x', 'a.py::C::test_y[p q]', 'app.tests.T.test_z', 'app.tests.T.test_w'];
  const described = [{ id: 'app.tests.T.test_w', text: 'It works.' }];
  const reference = testsOf({ files: [{ path: 'a.py', ms: 0, passed, failed: ['a.py::test_bad'], described }] });
  const passToPass = ['a.py::C::()::test_y[p', 'test_z (app.tests.T)', 'It works.', '[100%]', 'test_bad'];
  expect(resolveListed({ failToPass: ['test_x'], passToPass }, reference)).toEqual({
    ...{ required: passed, failToPass: passed.slice(0, 2), dropped: ['[100%]'], failing: ['test_bad'] },
    skipped: [],
  });
});
