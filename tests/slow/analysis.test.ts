import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { type GateResult, gate } from '../../runner/src/gate/gate.ts';
import type { AnalysedChange } from '../../shared/formats/analysis.ts';
import type { Change } from '../../shared/formats/change.ts';
import { patchdesk, scratch } from '../support/cli.ts';
import { repositoryOf } from '../support/repository.ts';
import { ON_DOCKER, ON_HOST, PYTEST, SUITE_ENV } from '../support/shop.ts';
import { hasSuites } from '../support/suites.ts';

const shop = ({ fee = 'x // 10', label = 'name.upper()', refund = 'x', more = '' } = {}) =>
  `def fee(x):\n    return ${fee}\n\n\ndef label(name):\n    return ${label}\n\n\ndef refund(x):\n    return ${refund}\n${more}`;
const TESTS =
  'import shop\n\n\ndef test_fee():\n    assert shop.fee(100) == 10\n\n\ndef test_label():\n    assert shop.label("ann") == "ANN"\n';
const FLOOR = '\n\ndef test_floor():\n    assert shop.fee(-50) == 0\n';
const BASE = { 'shop.py': shop(), 'tests/test_shop.py': TESTS, 'README.md': 'A shop.\n' };
const FIX = { 'shop.py': shop({ fee: '0 if x < 0 else x // 10' }), 'tests/test_shop.py': TESTS + FLOOR };
/** A busy machine must not turn a status into `unknown`. */
const AMPLE = ['--analysis-seconds', '600'];

function project(head: Record<string, string | null>, base = {}) {
  const repository = repositoryOf({ ...BASE, ...base });
  repository.commit(head);
  const run = (...args: string[]) => patchdesk(args, { cwd: repository.folder, env: SUITE_ENV });
  const check = (...flags: string[]) =>
    run('check', '--base', repository.first, '--head', 'HEAD', '--suite', PYTEST, ...AMPLE, ...flags);
  return { ...repository, run, check };
}

const statuses = (changes: AnalysedChange[]) =>
  changes.map(({ path, lines, status }) => `${path}:${lines[0]} ${status}`);

describe.runIf(hasSuites)('the analysis of a pass', { timeout: 900_000 }, () => {
  test('tells each kind of change, reuses what an edit leaves alone, and verifies and replays', async () => {
    const mixed = { fee: '0 if x < 0 else x // 10', label: 'name.upper()[:12]', refund: '-x' };
    const { check, commit, run, folder } = project({ ...FIX, 'shop.py': shop(mixed), 'README.md': 'The shop.\n' });
    const first = await check(...ON_DOCKER);
    expect(first.code, first.stderr).toBe(0);
    expect(first.stdout).toMatch(/^Passed: 3 of 3 tests passed\.\n\n4 changes: 1 tested, .*1 cosmetic\.\n/);
    expect(first.stdout).toContain('No test notices line 2 with `<=` in place of `<`.');

    commit({ 'shop.py': shop({ ...mixed, refund: '-x - 1' }) });
    const markdown = join(scratch(), 'summary.md');
    const {
      changes,
      analysis,
      run: id,
    } = (await check(...ON_DOCKER, '--json', '--save', '--markdown', markdown)).json();
    expect(statuses(changes)).toEqual([
      'README.md:1 cosmetic',
      'shop.py:2 tested',
      'shop.py:6 untested',
      'shop.py:10 not-run',
    ]);
    expect(changes[1]).toMatchObject({ tests: ['tests/test_shop.py::test_floor'], noticedBy: 'own' });
    expect(changes[2].difference.call).toMatch(/label\(/);
    // Only coverage, the two controls and the undoing of the edited function are made again.
    expect(analysis.tries - analysis.cached).toBe(4);
    expect(readFileSync(markdown, 'utf8')).toContain('**Changes behaviour with no test:** shop.py:6.');

    const json = async (...args: string[]) => (await run(...args, '--json')).json();
    expect(await json('publish')).toMatchObject({ changes: [{ id, state: 'published' }] });
    expect(await json('verify')).toMatchObject({ problems: [] });
    const { runs } = await json('replay', 'evidence', '--repo', folder, '--sandbox', 'docker', '--yes');
    expect(runs).toMatchObject([{ result: 'agrees', differences: [] }]);
    // Three tests and the suite, four statuses, and the survivors.
    expect(runs[0].compared).toBe(8 + changes.flatMap(({ survivors = [] }: AnalysedChange) => survivors).length);
  });

  test('--require-tested fails a new function whose test asserts nothing, and passes one that is checked', async () => {
    const more = '\n\ndef clamp(x):\n    return math.floor(x)\n';
    const head = (body: string) => ({
      'shop.py': `import math\n${shop({ more })}`,
      'tests/test_shop.py': `${TESTS}\n\ndef test_clamp():\n    ${body}\n`,
    });
    const idle = await project(head('shop.clamp(1.5)')).check(...ON_HOST, '--require-tested', '--json');
    expect([idle.code, idle.json().reason]).toEqual([1, 'untested-change']);
    expect(statuses(idle.json().changes)).toEqual(['shop.py:1 untested', 'shop.py:14 untested']);
    const real = await project(head('assert shop.clamp(1.5) == 1')).check(...ON_HOST, '--require-tested', '--json');
    expect(real.code).toBe(0);
    expect(real.json().changes[1]).toMatchObject({ status: 'tested', emptied: true });
  });

  test('a mutant is no survivor where a test notices it through a result that another has cached', async () => {
    const rates = (value: string) => ({
      'rates.py': `import functools\n\n\n@functools.cache\ndef rates():\n    return ${value}\n`,
    });
    const { check } = project(rates('dict(vat=19)'), {
      ...rates('{"vat": 19}'),
      'tests/test_a.py': 'from rates import rates\n\n\ndef test_has():\n    assert "vat" in rates()\n',
      'tests/test_b.py':
        'import time\nfrom rates import rates\n\n\ndef test_value():\n    time.sleep(1.5)\n    assert rates()["vat"] == 19\n',
    });
    const [change] = (await check(...ON_HOST, '--json')).json().changes;
    expect([change.status, change.survivors, change.caught > 0]).toEqual(['untested', undefined, true]);
  });

  test('a mended test gives its change a status though tracing makes the suite hang', async () => {
    const slow =
      '\n\ndef test_slow():\n    import sys, time\n    time.sleep(600 if sys.gettrace() or hasattr(sys, "monitoring") and any(map(sys.monitoring.get_tool, range(6))) else 4)\n';
    const tests = { 'tests/test_shop.py': TESTS + FLOOR + slow };
    const { folder, first } = project({ ...FIX, ...tests }, { 'tests/test_shop.py': TESTS + slow });
    Object.assign(process.env, SUITE_ENV);
    const { change } = await gate({ repo: folder, base: first, head: 'HEAD', sandbox: 'host', suite: PYTEST });
    const kinds = change?.analysis?.tries.map(({ kind }) => kind) ?? [];
    expect(change?.analysis?.changes).toMatchObject([{ status: 'tested' }]);
    expect(kinds.slice(0, kinds.indexOf('undo'))).not.toContain('coverage');
  });

  test('two changes that need each other are not tested by that, and their difference is found', async () => {
    const fee = (first: string, last: string) => ({
      'shop.py': shop().replace('return x // 10', `y = ${first}\n    assert y is not None\n    return ${last}`),
    });
    const { changes } = (
      await project(fee('min(x, 500) * 2', 'y // 20'), fee('x', 'y // 10')).check(...ON_DOCKER, '--json')
    ).json();
    expect(changes).toMatchObject([
      { status: 'untested', together: [1], difference: { call: expect.stringMatching(/^fee\(/) } },
      { status: 'untested', together: [0] },
    ]);
  });

  test('half of a refactoring gets no difference on an input where the old code agrees with the head', async () => {
    const take = (checks: string[]) => ({
      'shop.py': shop({
        more: `\n\ndef take(have, x):\n${checks.map((check) => `    if ${check}:\n        raise ValueError\n`).join('')}    return have - x\n`,
      }),
    });
    const base = {
      ...take(['x <= 0', 'x > have']),
      'tests/test_take.py': 'import shop\ndef test_take():\n    assert shop.take(10, 3) == 7\n',
    };
    const { changes } = (await project(take(['not 0 < x < have']), base).check(...ON_DOCKER, '--json')).json();
    // The first change alone differs for every `x > have` too.
    expect(changes[0].difference.call).toMatch(/^take\((\d+), \1\)$/);
  });

  test('two statements that nothing executes, and that changed places, share their difference and name each other', async () => {
    const sign = (first: number, second: number) => ({
      'shop.py': shop({
        more: `\n\ndef sign(x: int):\n    if x > 0:\n        y = ${first}\n    else:\n        y = ${second}\n    return y\n`,
      }),
    });
    const { changes } = (await project(sign(-1, 1), sign(1, -1)).check(...ON_DOCKER, '--json')).json();
    expect(changes).toMatchObject([
      { status: 'not-run', together: [1], difference: { call: expect.stringMatching(/^sign\(/) } },
      { status: 'not-run', together: [0] },
    ]);
  });

  test('without coverage, a change is made to raise', async () => {
    const { check } = project({ 'shop.py': shop({ fee: 'int(x / 10)', refund: '+x' }) });
    const suite = ['--suite', `${PYTEST} --junitxml=out.xml`, '--junit-from', 'out.xml'];
    const { changes } = (await check(...ON_HOST, ...suite, '--json')).json();
    expect(statuses(changes)).toEqual(['shop.py:2 untested', 'shop.py:10 not-run']);
  });

  test('a mutant that hangs is unknown, as is a file that does not parse, and the verdict stands', async () => {
    const more = (step: string) => `\n\ndef drain(x):\n    while x > 0:\n        ${step}\n    return x\n`;
    const tests = `${TESTS}\n\ndef test_drain():\n    assert shop.drain(1) == 0\n`;
    const base = { 'shop.py': shop({ more: more('x = 0') }), 'tests/test_shop.py': tests, 'old.py': 'x = (1\n' };
    const result = await project({ 'shop.py': shop({ more: more('x -= 1') }), 'old.py': 'x = (2\n' }, base).check(
      ...ON_HOST,
      '--json',
    );
    const { outcome, changes } = result.json();
    expect(outcome).toBe('passed');
    expect(changes[0]).toMatchObject({ path: 'old.py', status: 'unknown', cause: 'does-not-parse' });
    expect(changes[1].undecided).toContainEqual({ line: 15, from: '-=', to: '+=', cause: 'time-limit' });
  });

  test.each([
    ['forks', 'os.posix_spawnp("sleep", ["sleep", "600"], {})', 'process-limit'],
    ['floods', 'open("/dev/patchdesk-channel", "w").write("x" * 2**20 + "\\n")', 'output-limit'],
  ])('code that %s once it is undone or mutated is never tested or caught', async (_, step, cause) => {
    const more = (test: string) =>
      `\n\ndef guard(x):\n    import os\n    while ${test}:\n        ${step}\n    return x\n`;
    const tests = `${TESTS}\n\ndef test_guard():\n    assert shop.guard(0) == 0\n`;
    const gated = async (head, base) => (await project(head, base).check(...ON_DOCKER, '--json')).json();
    const undone = await gated(
      { 'shop.py': shop({ more: more('x > 0') }), 'tests/test_shop.py': tests },
      { 'shop.py': shop({ more: more('x >= 0') }) },
    );
    expect(undone).toMatchObject({ outcome: 'passed', changes: [{ status: 'unknown', cause }] });
    const mutated = await gated(
      { 'shop.py': shop({ more: more('x > 0') }) },
      { 'shop.py': shop({ more: more('False') }), 'tests/test_shop.py': tests },
    );
    expect(mutated).toMatchObject({ outcome: 'passed', changes: [{ status: 'untested' }] });
    // A mutant has only a few seconds, which a busy machine may use up first.
    const ended = expect.stringMatching(`^(${cause}|time-limit)$`);
    expect(mutated.changes[0].undecided).toContainEqual(expect.objectContaining({ to: '>=', cause: ended }));
  });

  test('a test that fails only at times shows nothing', async () => {
    const counter = join(scratch({ turns: '' }), 'turns');
    const lucky = `import inspect, shop\n\n\ndef test_luck():\n    if "int(" in inspect.getsource(shop.fee) or "+x" not in inspect.getsource(shop.refund):\n        return\n    with open(${JSON.stringify(counter)}, "a") as file:\n        turn = file.tell()\n        file.write("x")\n    assert turn % 3 == 2\n`;
    const { check } = project(
      { 'shop.py': shop({ fee: 'int(x / 10)', refund: '+x' }) },
      { 'tests/test_luck.py': lucky },
    );
    const { outcome, changes } = (await check(...ON_HOST, '--json')).json();
    expect(outcome).toBe('passed');
    expect(changes[0]).toMatchObject({ status: 'unknown', cause: 'flaky' });
  });

  test('a patch of 200 files is unknown where the time does not reach', async () => {
    const files = (value: number) =>
      Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`parts/p${index}.py`, `SIZE = ${value}\n`]));
    const loads =
      'import runpy\n\n\ndef test_loads():\n    for index in range(200):\n        runpy.run_path(f"parts/p{index}.py")\n';
    const { folder, first } = project(files(2), { ...files(1), 'tests/test_parts.py': loads });
    const suite = `PATH=${SUITE_ENV.PATH} ${PYTEST}`;
    const result: GateResult = await gate({
      repo: folder,
      base: first,
      suite,
      sandbox: 'host',
      analysisSeconds: 3,
      requireTested: true,
    });
    const { changes = [] } = (result.change as Change).analysis ?? {};
    expect(changes).toHaveLength(200);
    expect(changes.at(-1)).toMatchObject({ status: 'unknown', cause: 'out-of-time' });
    expect(changes.map(({ status }) => status)).not.toContain('tested');
    expect(result.outcome).not.toBe('passed');
  });

  test("a suite task's pass is analysed, and a campaign's when asked; the analysis is sealed with the tests", async () => {
    const { folder, first, git, run } = project(FIX);
    const cwd = scratch();
    const task = join(cwd, 'floor');
    await run('init', task, '--commit', 'HEAD', '--suite', PYTEST, ...ON_DOCKER);
    const toml = join(task, 'task.toml');
    writeFileSync(toml, readFileSync(toml, 'utf8').replace('private = true', ''));
    const patch = git('diff', first, 'HEAD', '--', 'shop.py');
    writeFileSync(join(cwd, 'answers.jsonl'), JSON.stringify({ task: 'floor', model: 'a script', patch }));
    const json = async (...args: string[]) => (await patchdesk([...args, '--json'], { cwd, env: SUITE_ENV })).json();
    const { changes } = await json('check', 'floor', '--source', folder, ...ON_DOCKER, ...AMPLE);
    expect(changes).toMatchObject([{ path: 'shop.py', status: 'tested', tests: ['tests/test_shop.py::test_floor'] }]);

    await json('run', 'floor', '--answers', 'answers.jsonl', ...ON_DOCKER, ...AMPLE);
    const { runs } = await json('publish', '--seal');
    const stored = (name: string) => readFileSync(join(cwd, 'evidence', runs[0].bundle, name), 'utf8');
    expect(stored('run.json')).not.toContain('"survivors"');
    await json('disclose', '--all');
    expect(stored('hidden.json')).toContain('"survivors"');
    expect(await json('verify')).toMatchObject({ problems: [], answers: { verdicts: 'yes' } });
  });
});
