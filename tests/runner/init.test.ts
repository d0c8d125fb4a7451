import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type CreateOptions, createTask } from '../../runner/src/authoring/create.ts';
import { RECORDED_MARK, recordTask } from '../../runner/src/authoring/record.ts';
import { tryTask } from '../../runner/src/authoring/trial.ts';
import { describeCreated } from '../../runner/src/cli/print/init.ts';
import { openSandbox } from '../../runner/src/sandbox/open.ts';
import type { Sandbox } from '../../runner/src/sandbox/sandbox.ts';
import { loadTask } from '../../runner/src/tasks/load.ts';
import { knownChecks } from '../../shared/formats/task.ts';
import { toPatch } from '../../shared/present/export/patch.ts';
import { patchdesk, scratch } from '../support/cli.ts';

const FAULTY = 'def double(n):\n    """\n    >>> double(3)\n    6\n    """\n    return n + 2\n';
const RIGHT = FAULTY.replace('n + 2', 'n * 2');

let sandbox: Sandbox;
beforeAll(async () => {
  sandbox = await openSandbox({ sandbox: 'wasm', jobs: 1 });
});
afterAll(() => sandbox.close());

async function init(options: CreateOptions) {
  const folder = join(scratch(), 'my täsk');
  const created = await createTask(folder, options, sandbox);
  return { folder, created, ...(await loadTask(folder)), trial: await tryTask(folder, sandbox) };
}

describe('a new task', () => {
  it('is not made of code that holds a key, unless the author says that it is made up', async () => {
    const key = ['ghp', 'Zq8mW3nK7vB2xR5tY9cL4hJ6gF1dS0pQwEuT'].join('_');
    const cwd = scratch({ 'maths.py': `import settings\n${FAULTY}`, 'settings.py': `\nTOKEN = '${key}'\n` });
    const args = ['init', 'task', '--from', 'maths.py', '--sandbox', 'wasm', '--jobs', '1'];
    const { code, stderr } = await patchdesk(args, { cwd });
    expect([code, stderr.includes(key), existsSync(join(cwd, 'task'))]).toEqual([2, false, false]);
    expect(stderr).toContain('a key in settings.py, line 2');
    expect((await patchdesk([...args, '--allow-secrets'], { cwd })).code).toBe(0);
  });

  it('is private and salted, and `check` takes it at once', async () => {
    const cwd = scratch({ 'maths.py': FAULTY, 'right.py': RIGHT });
    const run = (line: string) => patchdesk([...line.split(' '), '--sandbox', 'wasm', '--jobs', '1'], { cwd });
    const made = await run('init task --from maths.py --function double');
    expect(made).toMatchObject({ code: 0, stdout: expect.stringContaining('The starting code passes 0 of 1') });
    const { task } = await loadTask(join(cwd, 'task'));
    expect(task).toMatchObject({ private: true, terms: { editable: ['maths.py'], function: 'double' } });
    expect(task.hidden?.salt).toMatch(/^[0-9a-f]{32}$/);
    expect(task.terms.image).toBeUndefined();
    expect((await run('check task')).code).toBe(1);
    expect((await run('check task --source right.py')).code).toBe(0);
    expect(await run('init task --from maths.py')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('already'),
    });
  });

  it('leaves out secrets, ignored files, links and tests, and says so', async () => {
    const from = scratch({
      'app.py': RIGHT,
      'data/rates.json': '{}',
      'data/.gitignore': '*.json\n!rates.json\n',
      'data/private.json': '{}',
      'data/logo.png': new Uint8Array([137, 80, 78, 71, 0]),
      '.gitignore': 'local_settings.py\nbuild/\n',
      'local_settings.py': 'KEY = 1',
      'build/app.py': '',
      '.env': 'KEY=1',
      'deploy/prod.env': 'KEY=1',
      'env/pyvenv.cfg': '',
      'tests/test_app.py': '',
    });
    symlinkSync(scratch({ 'outside.py': '' }), join(from, 'linked'), 'junction');
    const { task, created } = await init({ from });
    expect(Object.keys(task.terms.files)).toEqual(['app.py', 'data/rates.json']);
    expect(Object.fromEntries(created.leftOut.map(({ path, reason }) => [path, reason]))).toMatchObject({
      '.env': 'it may hold credentials',
      'data/private.json': 'git ignores it',
      'data/logo.png': 'it is not UTF-8 text',
      linked: 'it is a link',
    });
  });

  it("keeps the tree's paths and bytes, so that its patch applies there", async () => {
    const saved = `\ufefffrom .rates import RATE\n${FAULTY}`.trimEnd().replaceAll('\n', '\r\n');
    const tree = scratch({
      'src/shop/__init__.py': 'from . import about\n',
      'src/shop/about.py': '',
      'src/shop/maths.py': saved,
      'src/shop/rates.py': 'RATE = 2\n',
      'src/shop/unrelated.py': '',
    });
    execFileSync('git', ['init', '--quiet'], { cwd: tree });
    const { task, trial } = await init({ from: join(tree, 'src/shop/maths.py') });
    expect(Object.keys(task.terms.files)).toEqual(
      ['__init__', 'about', 'maths', 'rates'].map((n) => `src/shop/${n}.py`),
    );
    expect(trial).toEqual({ total: 1, start: ['double'] });
    const repaired = (task.terms.files['src/shop/maths.py'] ?? '').replace('n + 2', 'n * RATE');
    const input = toPatch(task, { 'src/shop/maths.py': repaired });
    execFileSync('git', ['-c', 'core.autocrlf=false', 'apply'], { cwd: tree, input });
    expect(readFileSync(join(tree, 'src/shop/maths.py'), 'utf8')).toBe(saved.replace('n + 2', 'n * RATE'));
  });

  it("gives checks the package's own names, and warns of a project too large for a model", async () => {
    const tree = scratch({
      'shop/__init__.py': `from .maths import double as twice\n${'# padding\n'.repeat(15_000)}`,
      'shop/maths.py': FAULTY,
      'right.py': RIGHT,
    });
    const options = { reference: join(tree, 'right.py'), record: true, call: ['twice(5)'] };
    const { folder, created, trial } = await init({ from: join(tree, 'shop/maths.py'), ...options });
    expect(created.recorded).toEqual([{ id: 'twice', returns: '10' }]);
    expect(describeCreated(folder, created, trial)).toContain('A model is sent all 147 KiB');
  });

  it('comments out the examples that the reference fails', async () => {
    const shown = 'def shown():\n    """\n    >>> shown()\n    7\n    """\n';
    const tree = scratch({ 'maths.py': FAULTY + shown, 'right.py': RIGHT + shown });
    const { folder, created, trial } = await init({ from: join(tree, 'maths.py'), reference: join(tree, 'right.py') });
    expect([created.disproved, trial]).toEqual([['shown'], { total: 1, start: ['double'], reference: [] }]);
    expect(readFileSync(join(folder, 'task.toml'), 'utf8')).toContain(
      'fails this check.\n# [[checks]]\n# id = "shown"',
    );
  });

  it('is not made of test files: --tests points to --commit and the gate', async () => {
    const cwd = scratch({ 'maths.py': FAULTY, 'test_maths.py': '' });
    const result = await patchdesk(['init', 'task', '--from', 'maths.py', '--tests', 'test_maths.py'], { cwd });
    expect(result).toMatchObject({ code: 2, stderr: expect.stringMatching(/--commit REF.*check --base REF/) });
    expect(existsSync(join(cwd, 'task'))).toBe(false);
  });

  it('runs none of the code on this machine', async () => {
    const marker = join(scratch(), 'ran');
    const source = `import contextlib\nwith contextlib.suppress(OSError):\n    open(${JSON.stringify(marker)}, "w")\n`;
    const { trial } = await init({ from: join(scratch({ 'my-script.py': source }), 'my-script.py') });
    expect(trial).toEqual({ total: 1, start: [] });
    expect(existsSync(marker)).toBe(false);
  });

  it('names a package that the sandbox lacks, with the way out', async () => {
    const { trial } = await init({ from: scratch({ 'client.py': 'import absent_package\n' }) });
    expect(trial.obstacle).toMatch(/absent_package.*patchdesk image/);
  });

  it('says where to put a module that its own package lacks, as no image can supply that', async () => {
    const tree = scratch({
      '.gitignore': '_version.py\n',
      'src/shop/__init__.py': 'from ._version import VERSION\n',
      'src/shop/_version.py': 'VERSION = 1\n',
      'src/shop/maths.py': FAULTY,
    });
    const { folder, trial } = await init({ from: join(tree, 'src/shop/maths.py'), root: tree });
    expect(trial.obstacle).toContain('copy it to start/src/shop/_version.py');
    expect(trial.obstacle).not.toContain('patchdesk image');
    writeFileSync(join(folder, 'start/src/shop/_version.py'), 'VERSION = 1\n');
    expect(await tryTask(folder, sandbox)).toEqual({ total: 1, start: ['double'] });
  });

  it.each([
    [{ function: 'duble' }, 'Did you mean "double"?'],
    [{ function: 'get' }, 'Client.get is a method'],
    [{ editable: ['math.py'] }, 'Did you mean "maths.py"?'],
    [{ reference: 'absent.py' }, 'absent.py: there is no such file'],
    [{ from: 'absent' }, '--from absent: there is no such file'],
  ])('refuses %j and writes nothing', async (options, message) => {
    const from = scratch({ 'maths.py': `${FAULTY}class Client:\n    def get(self): pass\n` });
    const folder = join(scratch(), 'task');
    await expect(createTask(folder, { from, ...options }, sandbox)).rejects.toThrow(message);
    expect(existsSync(folder)).toBe(false);
  });
});

describe('--record', () => {
  const reference = `import time\n${RIGHT}def wait():\n    time.sleep(30)\nif __name__ == "__main__":\n    print(double(input()))\n`;
  const added = `
[[checks]] # my own
id = "large"
setup = '''
text = """
[[checks]]
call = 1
"""
'''
call = "double(2**70)"
[[checks]]
id = "refused"
call = "double(None)"
[[checks]]
id = "waits"
call = "wait()"
[[checks]]
id = "opaque"
call = "object()"
[[checks]]
id = "mistyped"
call = "duble(1)"
[[checks]]
id = "program"
stdin = "ab"
run = "maths.py"`;

  it('fills in what is missing, and changes nothing else in the file', async () => {
    const tree = scratch({ 'maths.py': FAULTY, 'right.py': reference });
    const { folder } = await init({ from: join(tree, 'maths.py'), reference: join(tree, 'right.py') });
    const file = join(folder, 'task.toml');
    const before = (readFileSync(file, 'utf8') + added).replaceAll('\n', '\r\n');
    writeFileSync(file, before);
    const { recorded, unrecorded } = await recordTask(folder, undefined, sandbox);
    expect(recorded).toEqual([
      { id: 'large', returns: '2361183241434822606848' },
      { id: 'refused', raises: 'TypeError' },
      { id: 'waits', returns: 'None', sleeps: [30] },
      { id: 'program', prints: 'abab\n' },
    ]);
    expect(unrecorded).toEqual([
      { id: 'opaque', reason: expect.stringContaining('equals nothing') },
      { id: 'mistyped', reason: expect.stringContaining('NameError') },
    ]);
    const after = readFileSync(file, 'utf8');
    const insertions = new RegExp(
      `${RECORDED_MARK}\r\n((returns|raises|sleeps) = .*\r\n|prints = '''[^']*'''\r\n)+`,
      'g',
    );
    expect(after.replace(insertions, '')).toBe(`${before}\r\n`);
    writeFileSync(file, after.replace('"object()"', '"1"').replace('duble', 'double'));
    await recordTask(folder, undefined, sandbox);
    expect(await tryTask(folder, sandbox)).toMatchObject({ total: 7, reference: [] });
  });

  it('needs a reference', async () => {
    const { folder } = await init({ from: scratch({ 'maths.py': FAULTY }) });
    appendFileSync(join(folder, 'task.toml'), '[[checks]]\nid = "open"\ncall = "double(1)"\n');
    await expect(recordTask(folder, undefined, sandbox)).rejects.toThrow('--reference PATH');
  });
});

describe('--har', () => {
  const client = `import json
from urllib.request import urlopen
def orders(key):
    return json.load(urlopen(f"https://shop.example/orders?api_key={key}"))["orders"]
`;
  const entry = {
    request: { method: 'GET', url: 'https://shop.example/orders?api_key=live-4f9a1c' },
    response: { status: 200, content: { mimeType: 'application/json', text: '{"orders": [9007199254740993]}' } },
  };
  const tree = scratch({
    'client.py': client.replace('["orders"]', '["orders"][1:]'),
    'right.py': client,
    'traffic.json': JSON.stringify({ log: { entries: [entry] } }),
  });
  const options = { from: join(tree, 'client.py'), har: join(tree, 'traffic.json') };
  const recording = { ...options, reference: join(tree, 'right.py'), record: true };

  it('gives a check that the reference passes and the faulty code fails', async () => {
    const { folder, task, trial } = await init({ ...recording, call: ["orders('REDACTED-1')"] });
    expect(knownChecks(task)).toMatchObject([{ returns: '[9007199254740993]', http: [{ status: 200 }] }]);
    expect(trial).toEqual({ total: 1, start: ['orders'], reference: [] });
    expect(readFileSync(join(folder, 'task.toml'), 'utf8')).not.toContain('4f9a1c');
  });

  it('records nothing from a reference that makes another request', async () => {
    const { created, task } = await init({ ...recording, call: ["orders('other')"] });
    expect(created.unrecorded[0]?.reason).toMatch(/api_key=other where the check has .*api_key=REDACTED-1/);
    expect([created.unfinished, knownChecks(task).map(({ id }) => id)]).toEqual([['orders'], ['imports']]);
  });
});
