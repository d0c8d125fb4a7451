import { symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { gate } from '../../runner/src/gate/gate.ts';
import { openHost } from '../../runner/src/sandbox/host/open.ts';
import { environmentsOf } from '../../runner/src/sandbox/sandbox.ts';
import { Residents } from '../../runner/src/suites/residents.ts';
import { SuiteRunner } from '../../runner/src/suites/tries.ts';
import { Repository } from '../../runner/src/system/repository.ts';
import type { Selection } from '../../shared/formats/suite.ts';
import { testsOf } from '../../shared/judge/suite/tries.ts';
import { repositoryOf } from '../support/repository.ts';
import { hasSuites } from '../support/suites.ts';

/** This repository's own Vitest, unless a folder with another is named. */
const PACKAGES = resolve(process.env.PATCHDESK_TEST_NODE_RUNNERS ?? '.', 'node_modules');

const fee = (value: number | string, before = '') => ({ 'fee.js': `${before}\nexport const fee = () => ${value};\n` });
const HEAD = "import { expect, test } from 'vitest';\n";
/** Containers number their processes alike, so the start time tells two runners apart. */
const RUNNER = `import { readFileSync } from 'node:fs';
  const runner = process.ppid + readFileSync('/proc/' + process.ppid + '/stat', 'utf8').split(') ')[1].split(' ')[19];`;
const FILES = {
  'package.json': JSON.stringify({ type: 'module', scripts: { test: 'vitest run' } }),
  '.gitignore': 'node_modules\n',
  ...fee(1),
  'fee.test.js': `${HEAD}import { fee } from './fee.js';
    ${RUNNER}
    test('is one', () => { console.log('runner', runner, 'fee', fee()); expect(fee()).toBe(1); });
    test('is a number', () => { console.log('runner', runner); expect(fee()).toBeTypeOf('number'); });`,
  'other.test.js': `${HEAD}test('sees no offer', () => expect(process.env.PATCHDESK_OFFER).toBeUndefined());`,
};

function withVitest(files: Record<string, string>) {
  const made = repositoryOf({ ...FILES, ...files });
  symlinkSync(PACKAGES, join(made.folder, 'node_modules'));
  return made;
}

/** Gives a function that tries the project with some files edited, and tells which process ran the tests. */
async function project(files: Record<string, string> = {}, command = 'npx vitest run') {
  const { folder, first } = withVitest(files);
  const repository = await Repository.open(folder);
  const start = await repository.treeOf(first);
  const [sandbox, residents] = [openHost({ jobs: 1 }), new Residents(1)];
  onTestFinished(() => residents.close().then(sandbox.close));
  const suite = { command, runner: 'node', seconds: 120, environment: {} };
  const runner = await SuiteRunner.open(suite, repository, start, environmentsOf(sandbox), { isDistinct: true });
  return async (edits: Record<string, string> = {}, options: { selection?: Selection; seconds?: number } = {}) => {
    const stored = await Promise.all(Object.entries(edits).map(([path, text]) => repository.store(path, text)));
    const report = await runner.run(await repository.edit(start, [], stored), { label: '', residents, ...options });
    const tests = [...testsOf(report).values()];
    const failed = tests.flatMap(({ id, status }) => (status === 'failed' ? id : []));
    return { ...report, count: tests.length, failed, process: /runner (\d+)/.exec(report.log)?.[1] };
  };
}

async function expectSharedReruns(repo: string, base: string, sandbox: 'host' | 'docker') {
  const { change, outcome } = await gate({ repo, base, head: 'HEAD', sandbox, jobs: 1 });
  expect(outcome).toBe('failed');
  const reruns = change?.tries.filter(({ selection }) => selection?.ids) ?? [];
  const heard = reruns.map(({ log }) => /runner (\d+) fee (\d)/.exec(log)?.slice(1));
  const runner = heard[0]?.[0];
  expect(heard).toEqual([
    [runner, '1'],
    [runner, '2'],
  ]);
}

describe.runIf(process.platform === 'linux')('a Vitest that stays for further tries', { timeout: 300_000 }, () => {
  test('gives each try its own code, selection, status, log and control test', async () => {
    const run = await project({}, 'npm test');
    const first = await run();
    expect(first).toMatchObject({ count: 3, failed: [], end: { code: 0 }, finished: true, control: 'failed' });
    const same = { process: first.process ?? 'none', finished: true, control: 'failed' };

    const broken = await run(fee(2));
    expect(broken).toMatchObject({ ...same, count: 3, failed: ['fee.test.js::is one'], end: { code: 1 } });
    expect(broken.log).toContain('fee 2');
    expect(broken.log).not.toContain('fee 1');

    const selection = { files: ['fee.test.js'], ids: ['fee.test.js::is a number'] };
    expect(await run(fee(3), { selection })).toMatchObject({ ...same, count: 1, failed: [], end: { code: 0 } });
    const unparsed = await run(fee('('));
    expect(unparsed.files).toContainEqual(expect.objectContaining({ path: 'fee.test.js', broken: true }));
    expect(await run()).toMatchObject({ ...same, count: 3, failed: [], end: { code: 0 } });
  });

  test('ends once a try has left a file or a process, or has hung', async () => {
    const run = await project();
    const leavings = [
      "import fs from 'node:fs'; fs.writeFileSync('left.txt', '');",
      "import fs from 'node:fs'; fs.writeFileSync('.gitignore', 'node_moduleX\\n');",
      "import { spawn } from 'node:child_process'; spawn('sleep', ['60'], { stdio: 'ignore' }).unref();",
    ];
    let last = await run();
    for (const leaving of leavings) {
      expect(await run(fee(1, leaving))).toMatchObject({ process: last.process, failed: [], end: { code: 0 } });
      const next = await run();
      expect(next.process, leaving).not.toBe(last.process);
      last = next;
    }
    expect((await run(fee(1, 'for (;;);'), { seconds: 1 })).end).toEqual({ kind: 'limit', limit: 'time' });
    expect(await run()).toMatchObject({ count: 3, failed: [] });
  });

  const config = (text: string, head = '') => ({ 'vitest.config.js': `${head}\nexport default ${text};` });
  test.each([
    ['its settings import', config('{ define: { FEE: fee() } }', "import { fee } from './fee.js';")],
    [
      'a global setup may have read',
      { ...config("{ test: { globalSetup: 'up.js' } }"), 'up.js': 'export default () => {};' },
    ],
    ['its settings may have read', config('{}', "import 'node:fs';")],
    ['a plugin may have read', config("{ plugins: [{ name: 'own' }] }")],
    [
      'an earlier step may have built from',
      { 'package.json': '{"type":"module","scripts":{"pretest":"true","test":"vitest run"}}' },
    ],
  ])('is not given an edit to a file that %s', async (_, files) => {
    const run = await project(files, 'package.json' in files ? 'npm test' : undefined);
    const [first, second] = [await run(), await run(fee(2))];
    expect([first.failed, second.failed]).toEqual([[], ['fee.test.js::is one']]);
    expect(second.process).not.toBe(first.process);
  });

  test("reruns a regression after the base's test, and never before it", async () => {
    const { folder, first, commit } = withVitest({});
    commit(fee(2));
    await expectSharedReruns(folder, first, 'host');
  });

  test.runIf(hasSuites)(
    'on Docker with Vitest 5, analyses a change, and ends once a try has left a file outside the project',
    async () => {
      const manifest = { type: 'module', scripts: { test: 'vitest run' }, devDependencies: { vitest: '^5' } };
      const { folder, first, commit } = repositoryOf({
        ...FILES,
        ...config("{ test: { reporters: ['dot'] } }"),
        'package.json': JSON.stringify(manifest),
      });
      const analysed = async (base: string) => {
        const { change } = await gate({
          repo: folder,
          base,
          head: 'HEAD',
          sandbox: 'docker',
          jobs: 1,
          analysisSeconds: 600,
        });
        return change?.analysis?.changes;
      };
      const base = commit(fee('5 - 3'));
      await expectSharedReruns(folder, first, 'docker');
      commit(fee('Math.max(0, 3 - 2)'));
      expect(await analysed(base)).toMatchObject([{ status: 'tested', survivors: [{ from: '0' }] }]);

      const warned = 'const warnings = [];';
      const strict =
        '{ test: { onConsoleLog: (log) => void warnings.push(log), reporters: ["default", { onTestRunEnd() { if (/WARN/.test(warnings)) process.exitCode = 1; } }] } }';
      const watched = commit(config(strict, warned));
      commit(fee(1, "console.warn('WARN');"));
      const { reason } = await gate({ repo: folder, base: watched, head: 'HEAD', sandbox: 'docker' });
      expect(reason, "the project's own reporter fails the run").toBe('command-failed');
      commit({ 'vitest.config.js': null });

      // In a container that was used again, this would fail the second time, and a refactoring would read as tested.
      const once = "import fs from 'node:fs'; fs.mkdirSync('/tmp/once');";
      const before = commit(fee(1, `export function idle() {\n  return 1;\n}\n${once}`));
      commit(fee('+1', `export function idle() {\n  return 2;\n}\n${once}`));
      expect(await analysed(before)).toMatchObject([{ status: 'not-run' }, { status: 'untested' }]);
    },
  );
});
