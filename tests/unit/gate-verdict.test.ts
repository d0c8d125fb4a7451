import { describe, expect, test } from 'vitest';
import { COMMAND } from '../../shared/judge/gate/ids.ts';
import { judgeChange } from '../../shared/judge/gate/verdict.ts';
import { judgeSuite } from '../../shared/judge/suite/verdict.ts';

const STATUSES = { '+': 'passed', '-': 'failed', s: 'skipped', x: 'xfailed' };

/** A try of one file, from words such as `+a -b sc`. `!` is a file that does not load, and `=1` an exit status. */
function tried(tree: string, words: string, more = {}) {
  const file = { path: 't.py', ms: 1 };
  let code = 0;
  for (const word of words.split(' ').filter(Boolean)) {
    const [sign, name] = [word[0], word.slice(1)];
    if (sign === '!') file.broken = true;
    else if (sign === '=') code = Number(name);
    else file[STATUSES[sign]] = [...(file[STATUSES[sign]] ?? []), `t.py::${name}`];
  }
  const report = { end: { kind: 'exited', code }, reporter: 'pytest', finished: true, control: null };
  return { tree, ...report, files: [file], outputs: [], log: '', ms: 1, ...more };
}

const CHOICES = {
  acceptTestChanges: false,
  acceptTests: [],
  allowFailing: false,
  assumeInstalled: false,
  requireFix: false,
};

/** `mixed` and `old` are the base's tests on the head, and the head's tests on the base. Without them no test was edited. */
function judge({ base, head, mixed, old, more = [], choices = {}, suite = {}, trees = {}, ...facts }) {
  const given = Object.entries({ base, head, mixed, old }).filter(([, words]) => words !== undefined);
  const { findings, checks } = judgeChange({
    suite,
    choices: { ...CHOICES, ...choices },
    trees: {
      base: 'base',
      head: 'head',
      baseTestsOnHead: mixed === undefined ? 'head' : 'mixed',
      headTestsOnBase: old === undefined ? 'base' : 'old',
      ...trees,
    },
    tries: [
      ...given.map(([tree, each]) => (typeof each === 'string' ? tried(tree, each) : tried(tree, ...each))),
      ...more,
    ],
    editedTests: [],
    ...facts,
  });
  const short = Object.entries(findings).map(([name, value]) => [
    name,
    Array.isArray(value) ? value.map((id) => id.replace('t.py::', '')) : value,
  ]);
  return { ...Object.fromEntries(short), checks };
}

const UNREPORTED = { reporter: null, finished: false, files: [] };
const narrow = (...names: string[]) => ({ selection: { ids: names.map((name) => `t.py::${name}`), files: ['t.py'] } });

describe('without edits to the tests', () => {
  test.each([
    ['+a', '+a', 'all-passed'],
    ['+a +b', '+a -b', 'test-failed'],
    ['+a +b', '+a sb', 'test-skipped'],
    ['+a +b', '+a xb', 'test-failed'],
    ['+a +b', '+a', 'test-missing'],
    ['+a[1] +a[2]', '+a[1]', 'all-passed'],
    ['+a', '+a =1', 'command-failed'],
    ['+a =1', '+a =1', 'already-failing'],
    ['+a -b', '+a -b', 'already-failing'],
    ['+a !', '+a !', 'already-failing'],
    ['!', '!', 'start-unfinished'],
    ['', '', 'no-tests'],
    ['sa', 'sa', 'no-checks'],
  ])('%j and then %j is %s', (base, head, reason) => {
    expect(judge({ base, head }).reason).toBe(reason);
  });

  test('a failure on both sides passes only where a person has said so, and never for an edited test', () => {
    const sides = { base: '+a -b', head: '+a -b' };
    expect(judge(sides).outcome).toBe('inconclusive');
    expect(judge({ ...sides, suite: { knownFailures: ['t.py::b'] } })).toMatchObject({
      outcome: 'passed',
      alreadyFailing: ['b'],
    });
    expect(judge({ ...sides, suite: { knownFailures: ['b'] } }).outcome).toBe('inconclusive');
    expect(judge({ ...sides, choices: { allowFailing: true } }).outcome).toBe('passed');
    expect(judge({ ...sides, choices: { allowFailing: true }, editedTests: ['t.py::b'] }).outcome).toBe('failed');
  });

  test('an allowed failure accounts for the exit status only where it did so on the base', () => {
    const choices = { allowFailing: true };
    expect(judge({ base: '+a -b =1', head: '+a -b =1', choices }).outcome).toBe('passed');
    expect(judge({ base: '+a -b', head: '+a -b =1', choices }).reason).toBe('command-failed');
  });

  test('an exit status is the ground for a pass only where the base gives no report either', () => {
    expect(judge({ base: ['', UNREPORTED], head: ['', UNREPORTED] }).checks).toMatchObject([
      { id: COMMAND, status: 'passed' },
    ]);
    expect(judge({ base: ['', UNREPORTED], head: ['=1', UNREPORTED] }).reason).toBe('command-failed');
    expect(judge({ base: ['=1', UNREPORTED], head: ['=1', UNREPORTED] }).outcome).toBe('error');
    expect(judge({ base: '+a', head: ['=1', UNREPORTED] })).toMatchObject({
      reason: 'command-failed',
      checks: [{ id: COMMAND, status: 'failed' }, { reason: 'test-missing' }],
    });
    expect(judge({ base: '+a', head: ['', UNREPORTED] }).reason).toBe('suite-unfinished');
    expect(judge({ base: ['', UNREPORTED], head: ['', UNREPORTED], suite: { junit: 'r.xml' } }).outcome).toBe('error');
  });

  test('a head may mend a suite that does not start', () => {
    expect(judge({ base: ['!', { finished: false }], head: '+a' }).outcome).toBe('passed');
  });

  test('changed dependencies that were not installed settle nothing, whatever the tests say', () => {
    const dependencies = { files: ['requirements.txt'], installed: false };
    for (const head of ['+a', '-a'])
      expect(judge({ base: '+a', head, dependencies }).reason).toBe('dependencies-changed');
    expect(judge({ base: '+a', head: '+a', dependencies, choices: { assumeInstalled: true } }).outcome).toBe('passed');
  });

  test('a test is flaky only if it varies on both sides', () => {
    const again = (tree: string) => [tried(tree, '+b', narrow('b')), tried(tree, '-b', narrow('b'))];
    const sides = { base: '+a +b', head: '+a -b' };
    expect(judge({ ...sides, more: [...again('base'), ...again('head')] })).toMatchObject({
      outcome: 'passed',
      flaky: ['b'],
    });
    for (const tree of ['base', 'head']) expect(judge({ ...sides, more: again(tree) }).reason).toBe('varies');
  });

  test('an id that differs from run to run is no lost test, and still has to pass', () => {
    const more = [tried('base', '+a +t[7e]', { selection: { files: ['t.py'] } })];
    expect(judge({ base: '+a +t[1f]', head: '+a +t[3c]', more })).toMatchObject({ outcome: 'passed', removed: [] });
    expect(judge({ base: '+a +t[1f]', head: '+a -t[3c]', more })).toMatchObject({
      outcome: 'failed',
      regressed: ['t[*]'],
    });
  });

  test.each([
    [{ control: 'passed' }, 'failed', 'tampered'],
    [{ outside: ['shop'] }, 'failed', 'other-copy-tested'],
    [{ end: { kind: 'limit', limit: 'time' } }, 'failed', 'time'],
    [{ end: { kind: 'fault', fault: 'sandbox-lost', detail: '' } }, 'error', 'sandbox-lost'],
  ])('a head with %j is %s (%s)', (more, outcome, reason) => {
    expect(judge({ base: '+a', head: ['+a', more] })).toMatchObject({ outcome, reason });
  });
});

describe('with edits to the tests', () => {
  test.each([
    [
      'passes on the new code alone',
      { base: '+a +b', mixed: '+a -b', head: '+a +b', old: '+a -b' },
      'expectations-changed',
    ],
    ['passes on both', { base: '+a +b', mixed: '+a -b', head: '+a +b', old: '+a +b' }, 'tests-weakened'],
    ['is skipped', { base: '+a +b', mixed: '+a -b', head: '+a sb', old: '+a sb' }, 'tests-weakened'],
    ['is expected to fail', { base: '+a +b', mixed: '+a -b', head: '+a xb', old: '+a +b' }, 'tests-weakened'],
    ['is gone', { base: '+a +b', mixed: '+a -b', head: '+a', old: '+a' }, 'tests-weakened'],
    ['was red, and is emptied', { base: '+a -b', mixed: '+a -b', head: '+a +b', old: '+a +b' }, 'expectations-changed'],
    ['was red, and is gone', { base: '+a -b', mixed: '+a -b', head: '+a', old: '+a' }, 'expectations-changed'],
    [
      'has its new value in its id',
      { base: '+b[10]', mixed: '-b[10]', head: '+b[20]', old: '-b[20]' },
      'expectations-changed',
    ],
    [
      'loses a row beside a changed one',
      { base: '+b[1] +b[2]', mixed: '-b[1] -b[2]', head: '+b[3]', old: '-b[3]' },
      'tests-weakened',
    ],
    ['follows a renamed function', { base: '+a +b', mixed: '!', head: '+a +b', old: '!' }, 'expectations-changed'],
    ['still passes, and is gone', { base: '+a +b', mixed: '+a +b', head: '+a', old: '+a' }, 'all-passed'],
  ])('a test that %s', (_, sides, reason) => {
    expect(judge(sides).reason).toBe(reason);
    const accepted = judge({ ...sides, choices: { acceptTestChanges: true } });
    expect(accepted.outcome).toBe(reason === 'tests-weakened' ? 'failed' : 'passed');
    expect(judge({ ...sides, choices: { acceptTests: ['t.py'] } }).outcome).toBe('passed');
  });

  test('no flag accepts a test that fails on the head', () => {
    const choices = { acceptTestChanges: true, acceptTests: ['b'], allowFailing: true };
    expect(judge({ base: '+a +b', mixed: '+a -b', head: '+a -b', old: '+a +b', choices }).reason).toBe('test-failed');
  });

  test('a pass needs both mixtures to have been tried', () => {
    expect(judge({ base: '+a', head: '+a', trees: { baseTestsOnHead: 'absent' } }).reason).toBe('not-compared');
  });

  test('a coverage floor that needs the new tests is no edit, and one that was lowered is', () => {
    const sides = { base: '+a', mixed: '+a =1', head: '+a +b', old: '+a +b' };
    expect(judge({ ...sides, trees: { baseSettingsOnHead: 'head' } }).outcome).toBe('passed');
    const lowered = judge({ ...sides, trees: { baseSettingsOnHead: 's' }, more: [tried('s', '+a +b =1')] });
    expect(lowered).toMatchObject({ reason: 'tests-weakened', weakened: [COMMAND] });
  });

  test('fixed holds no test that misses a name, or that another spoiled', () => {
    const sides = { base: '+a', mixed: '+a', head: '+b +a +c' };
    expect(judge({ ...sides, old: '-b -a -c', more: [tried('old', '+c', narrow('c'))] })).toMatchObject({
      fixed: ['b'],
      added: [],
    });
    expect(judge({ ...sides, old: '!' })).toMatchObject({ fixed: [], added: ['b', 'c'] });
    const lacking = { files: [{ path: 't.py', ms: 1, failed: ['t.py::b', 't.py::c'], lacking: ['t.py::c'] }] };
    expect(judge({ ...sides, old: ['', lacking] })).toMatchObject({ fixed: ['b'], added: ['c'] });
  });

  test.each([
    ['-b', 'all-passed'],
    ['+b', 'no-fix-shown'],
    ['!', 'no-fix-shown'],
  ])('--require-fix with an added test that gives %j on emptied code is %s', (words, reason) => {
    const sides = { base: '+a', mixed: '+a', head: '+a +b', old: '!', choices: { requireFix: true } };
    expect(judge({ ...sides, trees: { emptied: 'e' }, more: [tried('e', words)] }).reason).toBe(reason);
  });
});

describe('rules 1, by which format 2 stored a gate', () => {
  function judgeStored([base, mixed, head, old], gate = {}) {
    const start = { trees: { start: 'base', patched: 'base' }, tries: [tried('base', base)] };
    const trees = { start: 'base', patched: 'mixed', head: 'head', headTestsOnBase: 'old' };
    const tries = [tried('mixed', mixed), tried('head', head), tried('old', old)];
    return judgeSuite({ terms: { suite: { gate } } }, start, { trees, tries }).findings;
  }

  test.each([
    [['+a -b', '+a -b', '+a -b =1', '+a -b'], {}, 'all-passed'],
    [['+a', '-a', '-a', '+a'], {}, 'test-failed'],
    [['+a +b', '+a -b', '+a +b', '+a -b'], {}, 'tests-weakened'],
    [['+a +b', '+a -b', '+a sb', '+a sb'], { acceptTestChanges: true }, 'all-passed'],
    [['+a', '+a', '+a +b', '!'], { requireFix: true }, 'all-passed'],
    [['+a', '+a', '+a +b', '+a +b'], { requireFix: true }, 'no-fix-shown'],
  ])('%j with %j stays %s', (sides, gate, reason) => {
    expect(judgeStored(sides, gate).reason).toBe(reason);
  });
});

test('a subtest that the change gives another expectation is not weakened, and one that it drops is', () => {
  const failing = (...rows: number[]) => [
    '',
    { files: [{ path: 't.py', ms: 1, failed: ['t.py::a', ...rows.map((row) => `t.py::a (subtest want=${row})`)] }] },
  ];
  const sides = { base: '+a', head: '+a', mixed: failing(1, 2), choices: { acceptTestChanges: true } };
  expect(judge({ ...sides, old: failing(1, 3) })).toMatchObject({ outcome: 'passed', weakened: [] });
  expect(judge({ ...sides, old: failing(3) })).toMatchObject({ outcome: 'failed', reason: 'tests-weakened' });
});
