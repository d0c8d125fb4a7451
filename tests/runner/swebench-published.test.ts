import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { describeImport, importInstances } from '../../runner/src/authoring/swebench/import.ts';
import { addedRequirements } from '../../runner/src/authoring/swebench/requirements.ts';
import { loadTask } from '../../runner/src/tasks/load.ts';
import { BENCHMARK_RULES } from '../../shared/formats/suite.ts';
import { resolveListed } from '../../shared/judge/suite/listed.ts';
import { testsOf } from '../../shared/judge/suite/tries.ts';
import { judgeSuite } from '../../shared/judge/suite/verdict.ts';
import { scratch } from '../support/cli.ts';
import { evalScript, toJsonLines } from '../support/swebench.ts';

const patchTo = (path: string, hunk = '@@ -1 +1 @@\n-a\n+b\n') =>
  `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n${hunk}`;
const INSTANCE = {
  ...{ instance_id: 'shop-1', repo: 'acme/shop', base_commit: 'a'.repeat(40), problem_statement: 'Mend it.' },
  ...{ patch: patchTo('shop.py'), test_patch: patchTo('test_a.py'), image: 'shop:1' },
  ...{ FAIL_TO_PASS: ['test_a.py::test_a'], PASS_TO_PASS: [] },
};

async function importing(...changes: object[]) {
  const instances = changes.map((change, at) => ({ ...INSTANCE, instance_id: `shop-${at + 1}`, ...change }));
  const folder = scratch({ 'all.jsonl': toJsonLines(instances) });
  const out = join(folder, 'tasks');
  const imported = await importInstances(join(folder, 'all.jsonl'), { out });
  const suiteOf = async (id = 'shop-1') => (await loadTask(join(out, id))).task.terms.suite;
  return { out, imported, said: describeImport(imported).join('\n'), suiteOf };
}

describe("an instance's script", () => {
  const SET_UP = [
    'export MODE=old',
    'python -m pip install -e .[test] --verbose',
    "python -m pip install -q 'pytest<7.2'",
  ];

  it.each(['\n', '\r\n'])('gives variables to each command, and packages to the image (%j)', async (end) => {
    const eval_script = evalScript([...SET_UP, 'make data'], 'tox -- test_a.py').replaceAll('\n', end);
    const suite = await (await importing({ eval_script })).suiteOf();
    expect(suite?.environment).toEqual({
      base: 'shop:1',
      install: [expect.stringMatching(/testbed\/bin.*; export MODE=old; python -m pip install -q 'pytest<7.2'$/)],
    });
    for (const command of [suite?.command, suite?.whole?.command]) {
      expect(command).toMatch(/^export MODE=old\n.*build_ext --inplace\nmake data\n/m);
      expect(command).not.toMatch(/tox|pip|conda activate|git (apply|checkout)|of the patch/);
    }
  });

  it('leaves the image as it is when it asks for nothing', async () => {
    const suite = await (await importing({ eval_script: evalScript([], 'pytest') })).suiteOf();
    expect(suite?.environment).toEqual({ image: 'shop:1' });
    expect(suite?.command).toBe((await (await importing({})).suiteOf())?.command);
  });
});

it.each([
  [
    'setup.cfg',
    '@@ -1,2 +1,3 @@ urls =\n install_requires =\n+    dirs>=1.4\n     six\n@@ -9 +10,2 @@ markers =\n     slow\n+    fast\n',
    ['dirs>=1.4'],
  ],
  ['setup.cfg', '@@ -5 +5,2 @@ install_requires =\n     six\n+    toml>=0.7 # Why.\n', ['toml>=0.7']],
  ['setup.cfg', '@@ -5 +5,3 @@ install_requires =\n     six\n+packages =\n+    shop\n', []],
  [
    'setup.py',
    `@@ -1,3 +1,5 @@\n install_requires = [\n+    'a[b]; python_version < "3.8"',\n ]\n names = [\n+    'c',\n`,
    ['a[b]; python_version < "3.8"'],
  ],
  ['pyproject.toml', '@@ -1 +1,2 @@\n dependencies = [\n+  "rich==13.0",\n', ['rich==13.0']],
  ['docs/setup.py', "@@ -1 +1,2 @@\n install_requires = [\n+    'a',\n", []],
])('finds the requirements that a reference adds to %s', (path, hunk, added) => {
  expect(addedRequirements(patchTo(path, hunk))).toEqual(added);
});

it('names the instances that need an outside host, and imports them', async () => {
  const requests = (id: string) => ({ repo: 'psf/requests', PASS_TO_PASS: [`test_requests.py::${id}`] });
  const { imported, said } = await importing(
    requests('RequestsTestCase::test_HTTP_200_OK_GET'),
    requests('TestRequests::test_HTTP_200_OK_GET'),
    requests('TestTimeout::test_connect_timeout[timeout0]'),
  );
  expect(imported.tasks.map(({ outsideHosts }) => outsideHosts?.length)).toEqual([1, undefined, 1]);
  expect(said).toMatch(/outside host.*\n {2}httpbin.org: shop-1\n.*never answers: shop-3$/);
});

it('takes lists that are empty, however that is written', async () => {
  const { imported, said } = await importing(...[[], '[]', '', null].map((FAIL_TO_PASS) => ({ FAIL_TO_PASS })), {});
  expect(imported.tasks).toHaveLength(5);
  expect(said).toMatch(/FAIL_TO_PASS is empty: shop-1, shop-2, shop-3, shop-4$/);
});

describe('an instance in another language', () => {
  const JAVA = { patch: patchTo('Shop.java'), FAIL_TO_PASS: ['org.acme.ShopTest > testNet'] };

  it('is left out by name where no runner reads its tests, and is never a pytest task', async () => {
    const inC = { patch: patchTo('vm.c'), test_patch: patchTo('basics/fun.py'), FAIL_TO_PASS: ['basics/fun.py'] };
    const { out, said } = await importing({}, { ...JAVA, log_parser: 'parse_log_gradle_custom' }, JAVA, inC);
    expect(readdirSync(out)).toEqual(['shop-1']);
    expect(said).toMatch(/^Left out \(3\):\n.*parse_log_gradle_custom: shop-2\n.*not Python.*: shop-3, shop-4$/);
  });

  it.each([
    ['cargo', 'cargo', 'RUSTFLAGS=-Awarnings cargo test --lib slash', 'RUSTFLAGS=-Awarnings cargo test --lib slash'],
    ['gotest', 'go', 'go test -v . -run "^(TestA|TestB)"', 'go test -v . -run "^(TestA|TestB)"'],
    ['maven', 'maven', 'mvnd test -Dtest=A#a && mvnd test -Dtest=A#b', 'mvn test -Dtest=A#a\nmvn test -Dtest=A#b'],
    ['tap', 'node', 'npx mocha -R tap test/a.js', 'npx mocha -R tap test/a.js'],
  ])("with the parser %s runs its script's command under the runner %s", async (parser, runner, tests, command) => {
    const eval_script = evalScript(['make build'], `(${tests}) | cat`);
    const { suiteOf } = await importing({ ...JAVA, log_parser: `parse_log_${parser}`, eval_script });
    expect(await suiteOf()).toMatchObject({ runner, command: `make build\n${command}` });
  });

  it.each([
    ['go', 'fmt/a_test.go', 'TestFmt/data', ['TestFmt/data'], ['TestFmt', 'data']],
    ['cargo', 'src/a.rs', 'routing::tests::slash', ['routing::tests::slash'], ['slash']],
    ['maven', 'm/src/test/java/org/ATest.java', 'net(int)[1]', ['org.ATest#net', 'ATest'], ['com.ATest#net', 'net']],
    ['node', 'a.spec.ts', 'Set::#has::works', ['works', 'Set has works', 'a.spec.ts > Set > #has > works'], ['Set']],
  ])('finds a test of %s by the names that the benchmark gives it', (runner, path, name, names, others) => {
    const reference = testsOf({ files: [{ path, ms: 0, passed: [`${path}::${name}`] }] });
    const resolved = resolveListed({ failToPass: names, passToPass: others }, reference, runner);
    expect(resolved).toMatchObject({ required: [`${path}::${name}`], dropped: others });
  });

  it('is no reason to write an empty folder', async () => {
    const folder = scratch({ 'all.jsonl': toJsonLines([{ ...INSTANCE, ...JAVA }]) });
    const out = join(folder, 'tasks');
    await expect(importInstances(join(folder, 'all.jsonl'), { out })).rejects.toThrow(/none of its.*shop-1/s);
    expect(existsSync(out)).toBe(false);
  });
});

describe('grading', () => {
  const tried = (tree: string, file: object) => ({
    ...{ tree, end: { kind: 'exited', code: 0 }, reporter: 'pytest', finished: true, control: 'failed' },
    ...{ files: [{ path: 't.py', ms: 1, ...file }], outputs: [], log: '', ms: 1 },
  });
  const REFERENCE = { passed: ['old', 'other', 'new'], skipped: ['rare'], failed: ['bad'] };
  const START = { passed: ['old', 'other'], skipped: ['rare'], failed: ['new', 'bad'] };

  function judge(
    lists: string[][],
    patched: object,
    { start = START, more = { rules: BENCHMARK_RULES } as object } = {},
  ) {
    const task = {
      terms: { suite: {} },
      hidden: { suite: { listed: { failToPass: lists[0], passToPass: lists[1] } } },
    };
    const trees = { start: 's', patched: 's', reference: 'r' };
    const before = { trees, tries: [tried('s', start), tried('r', REFERENCE)], ...more };
    const { findings, results } = judgeSuite(task, before, {
      trees: { start: 's', patched: 'p' },
      tries: [tried('p', patched)],
    });
    return `${findings.reason}: ${results.map(({ id }) => id)}`;
  }

  it('accepts a skip in PASS_TO_PASS only where the reference skips, and no failure there', () => {
    const lists = [['new'], ['old', 'rare']];
    expect(judge(lists, REFERENCE)).toBe('all-passed: new,old');
    expect(judge(lists, { passed: ['new', 'old', 'rare'] })).toBe('all-passed: new,old');
    expect(judge(lists, { passed: ['new'], skipped: ['old', 'rare'] })).toBe('test-skipped: new,old');
    expect(judge(lists, { passed: ['new', 'old'], failed: ['rare'] })).toBe('test-failed: new,old,rare');
    expect(judge(lists, { passed: ['new', 'old'] })).toBe('test-missing: new,old,rare');
  });

  it('keeps the verdict of a record that names no rules', () => {
    const patched = { passed: ['new', 'old'], failed: ['rare'] };
    expect(judge([['new'], ['old', 'rare']], patched, { more: {} })).toBe('all-passed: new,old');
  });

  it('works empty lists out from the reference', () => {
    expect(judge([[], []], REFERENCE)).toBe('all-passed: new,old,other');
    expect(judge([[], ['old']], REFERENCE)).toBe('all-passed: new,old');
    expect(judge([[], ['old']], START)).toBe('test-failed: new,old');
    expect(judge([[], ['old']], REFERENCE, { start: REFERENCE })).toBe('start-passes: ');
  });
});
