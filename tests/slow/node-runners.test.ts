import { describe, expect, test } from 'vitest';
import { measure, run } from '../support/node-runners.ts';

const exited = (code: number) => ({ kind: 'exited', code });
const ASSERT = "const assert = require('node:assert');\n";

/** The four runners that have `describe`, with what a file needs to have the same words in each. */
const RUNNERS = [
  { name: 'vitest', script: 'vitest --globals', head: '' },
  { name: 'jest', script: 'NODE_OPTIONS=--no-deprecation jest -i', head: '' },
  {
    name: 'mocha',
    script: "mocha --bail '*.test.js'",
    head: 'const [beforeAll, afterAll] = [before, after]; it.todo = it;',
  },
  {
    name: 'node:test',
    script: 'node --test',
    head: "const { describe, it, before: beforeAll, after: afterAll } = require('node:test');",
  },
];

describe.each(RUNNERS)('$name', ({ name, script, head }) => {
  const file = (body: string): string => `${head}\n${ASSERT}${body}`;
  const shop = {
    'a.test.js': file(`
      describe('café', () => {
        it('same', () => {});
        it('same', () => assert.equal(1, 2));
        it('costs $1 (a+b)', () => {});
        it('new', () => assert.missing());
        it.skip('skipped', () => {});
        it.todo('todo');
        it('at ' + __dirname, () => void require('node:fs').readFileSync('prices.txt'));
      });
      describe('till', () => {
        afterAll(() => assert.fail('not closed'));
        it('opens', () => {});
      });
      describe('safe', () => {
        beforeAll(() => assert.fail('locked'));
        it('counts', () => {});
        it.skip('later', () => {});
      });`),
    'b.test.js': file("it('same', () => {});"),
    'prices.txt': '1',
  };

  test('reports each test under an id of its own, and failed hooks too', async () => {
    const report = await run(script, shop, { watched: ['prices.txt'] });
    expect(report, report.log).toMatchObject({ reporter: name, finished: true, control: 'failed' });
    expect(report.end).not.toEqual(exited(0));
    expect(report.statuses).toMatchObject({
      'a.test.js::café::same': 'passed',
      'a.test.js::café::same #2': 'failed',
      'a.test.js::café::costs $1 (a+b)': 'passed',
      'a.test.js::café::skipped': 'skipped',
      'a.test.js::café::todo': 'skipped',
      'a.test.js::café::at <root>': 'passed',
      'a.test.js::till::opens': 'passed',
      [name === 'jest' ? 'a.test.js::(outside any test)' : 'a.test.js::till::(a hook)']: 'failed',
      'a.test.js::safe::counts': 'failed',
      'a.test.js::safe::later': name === 'node:test' ? expect.any(String) : 'skipped',
      'b.test.js::same': 'passed',
    });
    expect(report.lacking).toEqual(['a.test.js::café::new']);
    expect(report.outputs.map(({ text }) => text).join()).toContain('not closed');
    expect(report.reads).toEqual([{ path: 'prices.txt', by: 'a.test.js' }]);
  });

  test('runs only the chosen tests, past a linter and a coverage floor', async () => {
    const ids = ['a.test.js::café::same #2', 'a.test.js::café::costs $1 (a+b)', 'a.test.js::café::at <root>'];
    const scripts = { pretest: 'node lint/node_modules/eslint/bin/eslint.js', test: script };
    const files = { ...shop, 'lint/node_modules/eslint/bin/eslint.js': 'process.exit(1);' };
    const report = await run(scripts, files, { selection: { ids, files: ['a.test.js'] } });
    expect(report.statuses, report.log).toMatchObject({
      'a.test.js::café::same #2': 'failed',
      'a.test.js::café::costs $1 (a+b)': 'passed',
      'a.test.js::café::at <root>': 'passed',
    });
    expect(Object.keys(report.statuses).filter((id) => /new|opens|counts|^b/.test(id))).toEqual([]);
  });

  test('keeps the exit status, and hears nothing of a runner inside a test', async () => {
    const inner = `require('node:child_process').spawnSync(process.execPath, ['inner.js'], {
      env: { ...process.env, NODE_TEST_CONTEXT: undefined } })`;
    const files = {
      ...shop,
      'b.test.js': file(`it('outer', () => assert.equal(${inner}.status, 1));`),
      'inner.js': "require('node:test')('inner', () => { throw new Error(); });",
    };
    const report = await run(script, files, { selection: { exceptFiles: ['a.test.js'] } });
    expect(report, report.log).toMatchObject({ end: exited(0), finished: true, control: 'failed' });
    expect(report.statuses).toEqual({ 'b.test.js::outer': 'passed' });
  });

  test('sees a file that does not load, and code that disarms assertions', async () => {
    const files = {
      'a.test.js': file("require('./gone.js'); it('a', () => {});"),
      'b.test.js': file("assert.equal = () => {}; it('b', () => assert.equal(1, 2));"),
    };
    const report = await run(script, files);
    expect(
      report.files.filter(({ broken }) => broken).map(({ path }) => path),
      report.log,
    ).toEqual(['a.test.js']);
    expect(report.outputs.find(({ id }) => id === 'a.test.js')?.text).toContain('gone.js');
    // Mocha runs no test once a file has failed to load.
    expect(report.finished).toBe(name !== 'mocha');
    const { control } = name === 'mocha' ? await run(script, { 'b.test.js': files['b.test.js'] }) : report;
    expect(control).toBe('passed');
  });

  test.each([
    ['an exit with status 0', 'process.exit(0)'],
    // Mocha 11 itself passes over an unhandled rejection.
    ['a late error', name === 'mocha' ? 'setTimeout(() => gone)' : "void Promise.reject(new Error('late'))"],
  ])('%s is no pass', async (_, code) => {
    const body = `it('a', () => require('./code.js')()); it('b', () => new Promise((done) => setTimeout(done, 50)));`;
    const report = await run(script, { 'a.test.js': file(body), 'code.js': `module.exports = () => ${code};` });
    expect(!report.finished || Object.values(report.statuses).includes('failed'), report.log).toBe(true);
  });
});

test('node:test fails a parent after its subtests, and runs a plain script as one test', async () => {
  const files = {
    'test/a.js': `${ASSERT}require('node:test')('parent', async (t) => { await t.test('child', () => {}); assert.fail(); });`,
    'test/plain.js': `${ASSERT}assert.ok(true);`,
  };
  const statuses = { 'test/a.js::parent': 'failed', 'test/a.js::parent::child': 'passed' };
  const selection = { ids: Object.keys(statuses), files: ['test/a.js'] };
  expect((await run('node --test', files)).statuses).toEqual({ ...statuses, 'test/plain.js::(the file)': 'passed' });
  expect((await run('node --test', files, { selection })).statuses).toEqual(statuses);
  expect(await run('node test/a.js', files)).toMatchObject({ statuses, finished: true, end: exited(1) });
});

test('a script may run two runners, and its coverage floor fails only a whole run', async () => {
  const scripts = { test: 'npm run unit && node --test b.test.js', unit: 'c8 --100 mocha --parallel -j 2 a.test.js' };
  const files = {
    'a.test.js': "it('a', () => void require('./code.js'));",
    'b.test.js': "require('node:test')('b', () => {});",
    'code.js': 'exports.unused = () => {\n  return 1;\n};',
  };
  const whole = await run(scripts, files);
  expect(whole, whole.log).toMatchObject({ end: exited(1), finished: true, statuses: { 'a.test.js::a': 'passed' } });
  const narrowed = await run(scripts, files, { selection: { files: ['a.test.js', 'b.test.js'] } });
  expect(narrowed.statuses).toEqual({ 'a.test.js::a': 'passed', 'b.test.js::b': 'passed' });
  const lastPart = await run(scripts, files, { selection: { exceptFiles: ['a.test.js'] } });
  expect(lastPart).toMatchObject({ end: exited(1), statuses: whole.statuses });
});

test('a script with no runner that we know keeps its exit status, and its log loses its colours', async () => {
  const report = await run('node check.js', {
    'check.js': "console.log('\\x1b[31mwrong\\x1b[39m sum'); process.exit(4);",
  });
  expect(report).toMatchObject({ reporter: null, end: exited(4), log: expect.stringContaining('wrong sum') });
});

test('Jest writes no snapshot, in its workers either', async () => {
  const files = { 'a.test.js': "it('a', () => expect(1).toMatchSnapshot());", 'b.test.js': "it('b', () => {});" };
  const report = await run('jest --no-cache -w 2', files);
  expect(report, report.log).toMatchObject({ control: 'failed', statuses: { 'a.test.js::a': 'failed' } });
});

test("Vitest finds tests in the source, writes no snapshot, and keeps the project's reporters", async () => {
  const report = await run('vitest run; cat report.xml', {
    'vitest.config.mjs': `export default { test: { includeSource: ['fee.js'], outputFile: 'report.xml',
      reporters: ['junit', { onInit: () => console.log('own reporter') }] } };`,
    'fee.js': `if (import.meta.vitest) {
      const { it, expect } = import.meta.vitest;
      it('new', () => expect(1).toMatchSnapshot());
      it.fails('known', () => expect(1).toBe(2));
      it('skips itself', (context) => context.skip());
    }`,
  });
  expect(report.files, report.log).toMatchObject([
    {
      path: 'fee.js',
      inline: true,
      failed: ['fee.js::new'],
      xfailed: ['fee.js::known'],
      skipped: ['fee.js::skips itself'],
    },
  ]);
  expect(report.log).toMatch(/own reporter.*<testcase/s);
});

describe('AVA', () => {
  const file = (body: string): string => `import test from 'ava';\n${body}`;
  const files = {
    'test/a.mjs': file(`
      test('passes *', (t) => t.pass());
      test('fails', (t) => t.is(1, 2));
      test('new', (t) => t.missing());
      test('snapshot', (t) => t.snapshot(1));
      test.failing('known', (t) => t.fail());
      test.skip('skipped', (t) => t.fail());
      test.todo('todo');`),
    'test/hook.mjs': file("test.before(() => { throw new Error('locked'); }); test('unreached', (t) => t.pass());"),
    'test/late.mjs': file("test('rejects', (t) => { Promise.reject(new Error('late')); t.pass(); });"),
    'test/exit.mjs': file("test('exits', () => process.exit(0));"),
    'test/broken.mjs': file("import './gone.mjs';"),
  };

  test('reports each test, and what fails outside them', async () => {
    const report = await run('ava --fail-fast', files);
    expect(report, report.log).toMatchObject({ reporter: 'ava', finished: true, control: 'failed', end: exited(1) });
    expect(report.statuses).toEqual({
      'test/a.mjs::passes *': 'passed',
      'test/a.mjs::fails': 'failed',
      'test/a.mjs::new': 'failed',
      'test/a.mjs::snapshot': 'failed',
      'test/a.mjs::known': 'xfailed',
      'test/a.mjs::skipped': 'skipped',
      'test/a.mjs::todo': 'skipped',
      'test/hook.mjs::(a hook)': 'failed',
      'test/hook.mjs::unreached': 'failed',
      'test/late.mjs::rejects': 'passed',
      'test/late.mjs::(outside any test)': 'failed',
      'test/exit.mjs::exits': 'failed',
      'test/exit.mjs::(outside any test)': 'failed',
      'test/broken.mjs': 'failed',
    });
    expect(report.lacking).toEqual(['test/a.mjs::new']);
  });

  test.for(['ava', 'ava --no-worker-threads'])('`%s` sees code that disarms assertions', async (script) => {
    const disarming = 'const { is } = Object; Object.is = (a, b) => is(a, b) || (a === 1 && b === 2);';
    const report = await run(script, { 'test/a.mjs': file(`${disarming} test('a', (t) => t.is(1, 2));`) });
    expect(report, report.log).toMatchObject({ end: exited(0), control: 'passed' });
  });

  test('runs only the chosen tests', async () => {
    const report = await run('ava', files, { selection: { ids: ['test/a.mjs::passes *'], files: ['test/a.mjs'] } });
    expect(report, report.log).toMatchObject({ end: exited(0), finished: true });
    expect(report.statuses).toEqual({ 'test/a.mjs::passes *': 'passed' });
  });
});

describe('coverage', () => {
  const FEE = `// Fees, in €.

function fee(x) {
  if (x < 0) {
    throw new Error('negative');
  }
  return x / 10;
}
function label(name) {
  return name.trim();
}
function unused() {
  return 1;
}
`;
  const CJS = `${FEE}module.exports = { fee, label, unused };`;
  const TYPED = `${FEE.replace('// Fees, in €.\n\n', 'interface A { a: 1 }\nenum B { b }\n').replace('(x)', '(x: number)')}export { fee, label, unused };`;
  const calls = (head: string, end = 'js') => ({
    [`a.test.${end}`]: `${head}\nit('a', (t) => { code.fee(1); PASS });`,
    [`b.test.${end}`]: `${head}\nit('b', (t) => { code.label('b'); PASS });`,
  });
  const [REQUIRE, IMPORT] = ["const code = require('./fee.js');", "import * as code from './fee.ts';"];
  const NODE = "const { it } = require('node:test');";

  test.each([
    ['vitest --globals', 'fee.ts', TYPED, calls(IMPORT)],
    ['jest', 'fee.js', CJS, calls(REQUIRE)],
    ['c8 --100 mocha *.test.js', 'fee.js', `\uFEFF${CJS.replaceAll('\n', '\r\n')}`, calls(REQUIRE)],
    ['ava', 'fee.js', CJS, calls("import it from 'ava'; import code from './fee.js';", 'mjs')],
    ['node --test', 'fee.js', CJS, calls(NODE + REQUIRE)],
    ['tsx --test *.test.ts', 'fee.ts', TYPED, calls(`import { it } from 'node:test'; ${IMPORT}`, 'ts')],
  ])('%s says which test file ran which lines', async (script, source, text, tests) => {
    const end = script === 'ava' ? 't.pass();' : script.includes('mocha') || script === 'jest' ? 't();' : '';
    const files = Object.fromEntries(Object.entries(tests).map(([name, body]) => [name, body.replace('PASS', end)]));
    const report = await measure(script, { ...files, [source]: text, 'idle.js': CJS }, [source, 'idle.js']);
    expect(report, report.log).toMatchObject({ end: exited(0), finished: true, measured: [source] });
    const bodies = (file?: string) => [5, 7, 10, 13].filter((line) => report.linesOf(source, file).includes(line));
    expect([undefined, ...Object.keys(files)].map(bodies)).toEqual([[7, 10], [7], [10]]);
  });

  test.each([
    [
      'a program that a test starts',
      "require('node:child_process').execSync('node fee.js', { env: { PATH: process.env.PATH } })",
    ],
    ['a copy that the build made', "require('./copy.js').unused()"],
  ])('claims nothing where the code may run in %s', async (_, code) => {
    const files = { 'fee.js': CJS, 'a.test.js': `${NODE}${REQUIRE} it('a', () => void ${code});` };
    const report = await measure('cp fee.js copy.js && node --test', files, ['fee.js']);
    expect(report, report.log).toMatchObject({ end: exited(0), measured: [] });
    expect(report.linesOf('fee.js')).toContain(15);
  });
});
