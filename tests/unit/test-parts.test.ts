import { describe, expect, test } from 'vitest';
import { hasLaterSteps, scriptsOf, withTestSettingsOf } from '../../runner/src/runners/manifests.ts';
import { editedTestsIn } from '../../runner/src/runners/syntax/edited.ts';
import { withNewFunctionsEmptied } from '../../runner/src/runners/syntax/emptied.ts';
import { withInlineTestsOf } from '../../runner/src/runners/syntax/inline-tests.ts';
import { withNewNames } from '../../runner/src/runners/syntax/new-names.ts';
import { changesOf } from '../../runner/src/suites/changes.ts';
import { TestChanges } from '../../runner/src/suites/protection.ts';
import { Repository } from '../../runner/src/system/repository.ts';
import { repositoryOf } from '../support/repository.ts';

describe('tests among the code', () => {
  const python = (doc: string, body: string) =>
    `# é\nclass Till:\n    def fee(self, x):\n${doc && `        """${doc}"""\n`}        return ${body}\n`;
  const rust = (doc: string, body: string, tests: string) => `${doc}pub fn fee(x: i32) -> i32 { ${body} }\n${tests}`;
  const module = (value: number) =>
    `#[cfg(test)]\nmod tests {\n    #[test]\n    fn fee() { assert_eq!(super::fee(100), ${value}); }\n}\n`;
  const vitest = (code: string, value: number) =>
    `export const fee = ${code};\nif (import.meta.vitest) {\n  it('fee', () => expect(fee).toBe(${value}));\n}\n`;
  const example = (value: number) => `/// \`\`\`\n/// assert_eq!(shop::fee(100), ${value});\n/// \`\`\`\n`;

  test.each([
    ['a.py', python('>>> 20', 'new'), python('>>> 10', 'old'), python('>>> 10', 'new')],
    ['a.py', python('', 'new'), python('>>> 10', 'old'), python('>>> 10', 'new')],
    ['a.py', python('Fees.', 'new'), python('Old words.', 'old'), python('Fees.', 'new')],
    ['a.rs', rust('', 'new', module(20)), rust('', 'old', module(10)), rust('', 'new', module(10))],
    ['a.rs', rust('', 'new', ''), rust('', 'old', module(10)), rust('', 'new', module(10))],
    ['a.rs', rust('', 'new', module(20)), rust('', 'old', ''), rust('', 'new', '')],
    ['a.rs', rust(example(20), 'new', ''), rust(example(10), 'old', ''), rust(example(10), 'new', '')],
    ['a.rs', rust('', 'new', ''), rust(example(10), 'old', ''), rust(example(10), 'new', '')],
    ['a.js', vitest('5', 20), vitest('10', 10), vitest('5', 10)],
    ['a.ts', 'export const fee = 5;\n', vitest('10', 10), vitest('5', 10)],
  ])('%s takes the old tests and keeps the new code (%#)', async (path, code, tests, expected) => {
    const tidy = (text: string) => text.replace(/\n+/g, '\n').trim();
    expect(tidy(await withInlineTestsOf(path, code, tests))).toBe(tidy(expected));
  });
});

test.each([
  [
    't.py',
    'class A:\n  def test_a(s): f(1)\nclass B:\n  def test_a(s): f(2)\n',
    ['f(2)', 'f(3)'],
    't.py::B::test_a[x]',
    't.py::A::test_a',
  ],
  ['t.py', 'def test_a(): f(1)\n@p(2)\ndef test_b(): pass\n', ['p(2)', 'p(3)'], 't.py::test_b', 't.py::test_a'],
  [
    't.js',
    "describe('d', () => { it('a', () => f(1)); it('a b', () => f(2)); });",
    ['f(2)', 'f(3)'],
    't.js::d::a b',
    't.js::d::a',
  ],
  [
    't_test.go',
    'package t\nfunc TestA(t T) { f(1) }\nfunc TestB(t T) { f(2) }\n',
    ['f(2)', 'f(3)'],
    't_test.go::TestB/row',
    't_test.go::TestA',
  ],
  [
    'T.java',
    'class T { @Test void a() { f(1); } @Test void b() { f(2); } }',
    ['f(2)', 'f(3)'],
    'T.java::T::b',
    'T.java::T::a',
  ],
])('an edit in %s is laid on the one test that it changes', async (path, text, [from, to], edited, other) => {
  const isEdited = await editedTestsIn(path, text, text.replace(from, to).replace('f(1)', 'f( 1 )'));
  expect([isEdited(edited), isEdited(other)]).toEqual([true, false]);
});

test.each([
  ['a.py', 'def old(): return 1\n', 'def new(x):\n    return x\n', 'def new(x):\n    return\n    return x\n'],
  ['a.js', 'function old() { return 1; }\n', 'exports.add = (x) => x + 1;\n', 'exports.add = (x) => undefined;\n'],
  [
    'a.go',
    'package a\n',
    'func (s *S) New() int { return 1 }\n',
    'func (s *S) New() int { if true { return *new(int) }; return 1 }\n',
  ],
  [
    'a.rs',
    'fn old() {}\n',
    'fn new() -> i32 { 1 }\n#[test]\nfn t() { new(); }\n',
    'fn new() -> i32 { if true { return Default::default(); } 1 }\n#[test]\nfn t() { new(); }\n',
  ],
])('only the new functions of %s are emptied', async (path, before, added, emptied) => {
  expect(await withNewFunctionsEmptied(path, before, before + added)).toBe(before + emptied);
});

test('old code gains the new names, with nothing that they do', async () => {
  const before = 'def fee(x):\n    return x // 10\n';
  const after = 'import os\nRATE = 5\ndef fee(x):\n    return x // RATE\ndef tax(x):\n    return x\n';
  expect(await withNewNames('a.py', before, after)).toBe(
    `import os\nRATE = 5\n${before}def tax(x):\n    return\n    return x\n`,
  );
});

test("a manifest takes the runner's settings of another, and keeps its own others", () => {
  const toml = (version: number, options: string) =>
    `[tool.pytest.ini_options]\naddopts = "${options}"\n[project]\nversion = "${version}"\n`;
  expect(withTestSettingsOf('pyproject.toml', toml(2, '-q'), `\ufeff${toml(1, '-q').replaceAll('\n', '\r\n')}`)).toBe(
    toml(2, '-q'),
  );
  expect(withTestSettingsOf('pyproject.toml', toml(2, '-k a'), toml(1, '-q'))).toMatch(/"2"[\s\S]*"-q"/);
  const json = (version: number, test: string) => JSON.stringify({ version, scripts: { test, build: `b${version}` } });
  expect(JSON.parse(withTestSettingsOf('package.json', json(2, 'true'), json(1, 'jest')))).toEqual(
    JSON.parse(json(2, 'jest')),
  );
});

test.each([
  [{ test: 'jest && node smoke.js' }, true],
  [{ test: 'npm run unit && tsd', unit: 'ava' }, true],
  [{ test: 'mocha', posttest: 'eslint .' }, true],
  [{ test: 'tsc && mocha' }, false],
])('a step follows the runner of %j: %s', (scripts, follows) => {
  expect(hasLaterSteps('cd app && npm test', JSON.stringify({ scripts }))).toBe(follows);
});

test('a comment among the scripts hides no edit to the test script', () => {
  const json = (test: string) => JSON.stringify({ scripts: { '//': ['a', 'b'], test } });
  expect(JSON.parse(withTestSettingsOf('package.json', json('true'), json('jest')))).toEqual(JSON.parse(json('jest')));
});

test('a command runs its scripts, and only names the code', () => {
  const found = scriptsOf('eslint index.js && A=1 node --require ./setup.js check.js; ./run.sh shop.py | make test');
  expect(found).toEqual(expect.arrayContaining(['setup.js', 'check.js', 'run.sh', 'Makefile']));
  for (const code of ['index.js', 'shop.py']) expect(found).not.toContain(code);
});

test.each([
  ['a golden file', 'golden/a.txt', {}, [], true],
  ['a file that a test names', 'data/want.json', { 'test_a.py': 'open("data/want.json")' }, [], true],
  ['a file that only a test opened', 'data/7.json', {}, [{ path: 'data/7.json', by: 'test_a.py' }], true],
  ['fixtures that the code names', 'shop/fixtures/rates.json', { 'shop/a.py': 'HERE / "fixtures"' }, [], false],
  ['fixtures that only the code opened', 'fixtures/a.json', {}, [{ path: 'fixtures/a.json', by: 'shop.py' }], false],
  [
    'a file that the code and a test name',
    'VERSION',
    { 'a.py': 'open("VERSION")', 'test_a.py': 'open("VERSION")' },
    [],
    false,
  ],
  ['a case in a folder that a test names', 'cases/a.json', { 'test_a.py': 'glob("cases/*.json")' }, [], true],
  ['a program that a test names', 'bin/fee.sh', { 'test_a.py': 'run("bin/fee.sh")' }, [], false],
  [
    "Jest's setup file",
    'config/setup.js',
    { 'package.json': '{"jest": {"setupFiles": ["<rootDir>/config/setup"]}}' },
    [],
    true,
  ],
  ["Mocha's", 'lib/start.js', { '.mocharc.yml': 'require: ./lib/start.js' }, [], true],
  [
    'a module that the package exports',
    'lib/start.js',
    { 'package.json': '{"exports": {"require": "./lib/start.js"}}' },
    [],
    false,
  ],
  ['a Rust module that only tests build', 'src/aid/mod.rs', { 'src/lib.rs': '#[cfg(test)]\npub mod aid;' }, [], true],
  ['any other Rust module', 'src/aid.rs', { 'src/lib.rs': 'mod aid;\n#[cfg(test)]\nmod tests;' }, [], false],
  ['a helper beside collected tests', 'packages/a/test/helper.js', {}, [], true],
  ["a library's own test package", 'django/test/client.py', {}, [], false],
])('%s belongs to the tests: %s', async (_, path, files, reads, isTest) => {
  const project = repositoryOf({ 'test_a.py': '', [path]: 'old', ...files });
  const repository = await Repository.open(project.folder);
  const [from, to] = await Promise.all(
    [project.first, project.commit({ [path]: 'new' })].map((each) => repository.treeOf(each)),
  );
  const tries = [{ files: [{ path: 'packages/a/test/fee.js', passed: ['a'] }], reads }];
  const found = await TestChanges.find(
    repository,
    { command: 'true' },
    { from, to, changes: await changesOf(repository, from, to), tries },
  );
  expect(found.paths).toEqual(isTest ? [path] : []);
});
