import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { makeMutants } from '../../../runner/src/authoring/validation/mutation.ts';
import { exitStatusOf } from '../../../runner/src/authoring/validation/summary.ts';
import { type ExplainedValidation, toRecord, validateTask } from '../../../runner/src/authoring/validation/validate.ts';
import { openSandbox } from '../../../runner/src/sandbox/open.ts';
import { callsOf, type Job, type Sandbox } from '../../../runner/src/sandbox/sandbox.ts';
import { InputError } from '../../../runner/src/system/errors.ts';
import { loadTask } from '../../../runner/src/tasks/load.ts';
import { Validation } from '../../../shared/formats/validation.ts';
import { CHECKS, type Changes, check, EXAMPLE, REFERENCE, START, taskFolder } from './fixture.ts';

let sandbox: Sandbox;
beforeAll(async () => {
  sandbox = await openSandbox({ sandbox: 'wasm', jobs: 1 });
});
afterAll(() => sandbox.close());

async function validate(changes: Changes = {}, mutate = false, through = sandbox) {
  return validateTask(await loadTask(taskFolder(changes)), through, { mutate });
}

function rulesThat(result: string, { findings }: ExplainedValidation) {
  return findings.filter((finding) => finding.result === result).map(({ rule }) => rule);
}

function finding(rule: string, { findings }: ExplainedValidation) {
  return findings.find((each) => each.rule === rule);
}

/** The real sandbox, with a look at each job. A job for which `interrupts` is true is stopped before it starts. */
function watched(interrupts: (job: Job) => boolean): Sandbox {
  return {
    name: sandbox.name,
    jobs: sandbox.jobs,
    calls: {
      prepare: (image) => callsOf(sandbox).prepare(image),
      execute: (job) => callsOf(sandbox).execute(job, interrupts(job) ? { signal: AbortSignal.abort() } : {}),
    },
    close: async () => {},
  };
}

describe('each rule', () => {
  test('holds on a sound task', async () => {
    const validation = await validate();
    expect(validation.findings).toEqual([
      { rule: 'reference-passes', result: 'held', passed: 4, total: 4 },
      { rule: 'reference-repeats', result: 'held', passed: 4, total: 4 },
      { rule: 'start-fails', result: 'held', passed: 3, total: 4 },
      { rule: 'near-miss-fails', subject: 'too-early', result: 'held', passed: 3, total: 4 },
      { rule: 'memoriser-fails', result: 'held', passed: 3, total: 4 },
      { rule: 'covered', subject: 'fee', result: 'held' },
    ]);
    expect([validation.valid, validation.mutants, exitStatusOf([validation])]).toEqual([true, null, 0]);
  });

  test.each<[string, Changes, string[], RegExp]>([
    ['a wrong reference', { files: { 'reference/shop.py': START } }, ['reference-passes'], /threshold.*0.*5/s],
    [
      'a correct start',
      { files: { 'start/shop.py': `${REFERENCE}\n` } },
      ['start-fails', 'memoriser-fails'],
      /start\//,
    ],
    [
      'a reference that changes the signature',
      { fields: { function: 'fee' }, files: { 'reference/shop.py': REFERENCE.replaceAll('total', 'amount') } },
      ['reference-passes'],
      /would be rejected/,
    ],
    ['a correct near miss', { files: { 'near-miss/b/shop.py': REFERENCE } }, ['near-miss-fails'], /near-miss\/b/],
    ['an unchecked requirement', { fields: { requirements: { fee: 'A.', tax: 'B.' } } }, ['covered'], /"tax"/],
    [
      'a result that drifts inside its tolerance',
      {
        fields: {
          checks: [...CHECKS, check('noisy', "int.from_bytes(__import__('os').urandom(6))", '0', { tolerance: 1e15 })],
        },
      },
      ['reference-repeats'],
      /differ on noisy\./,
    ],
  ])('is broken by %s', async (_, changes, broken, explanation) => {
    const validation = await validate(changes);
    expect(rulesThat('broken', validation)).toEqual(broken);
    expect(validation.findings.find(({ result }) => result === 'broken')?.detail).toMatch(explanation);
    expect([validation.valid, exitStatusOf([validation])]).toEqual([false, 1]);
  });

  test('a near miss that never loads is pointed out', async () => {
    const validation = await validate({ files: { 'near-miss/too-early/shop.py': 'def fee(:\n' } });
    expect(finding('near-miss-fails', validation)?.detail).toMatch(/during setup/);
  });

  test('what a task does not have is skipped, with the reason', async () => {
    const files = { 'reference/shop.py': null, 'near-miss/too-early/shop.py': null };
    const validation = await validate({ files, fields: { checks: CHECKS.slice(1) } }, true);
    expect(rulesThat('held', validation)).toEqual(['start-fails', 'covered']);
    expect(rulesThat('skipped', validation)).toHaveLength(5);
    expect(finding('reference-passes', validation)?.detail).toMatch(/no reference/);
    expect([validation.valid, validation.mutants]).toEqual([true, null]);
  });

  test('the starting code may pass where the right answer is a question', async () => {
    const validation = await validate({
      fields: { decision: 'clarify' },
      files: { 'start/shop.py': `${REFERENCE}\n` },
    });
    expect(rulesThat('skipped', validation)).toEqual(['start-fails', 'memoriser-fails']);
    expect(validation.valid).toBe(true);
  });

  test('a check that was not observed is never valid, even where failing was wanted', async () => {
    const losesNearMiss = watched(({ files }) => files['shop.py']?.includes('49') === true);
    const validation = await validate({}, false, losesNearMiss);
    expect(rulesThat('inconclusive', validation)).toEqual(['near-miss-fails']);
    expect([validation.valid, exitStatusOf([validation])]).toEqual([false, 3]);
  });

  test.each([
    ['the starting code', { 'start/shop.py': `import pandas\n${START}`, 'reference/shop.py': null }],
    ['the reference alone', { 'reference/shop.py': `import pandas\n${REFERENCE}` }],
  ])('a missing import in %s is named, with the way out', async (_, files) => {
    const attempt = validate({ files });
    await expect(attempt).rejects.toThrow(InputError);
    await expect(attempt).rejects.toThrow(/pandas.*image/s);
  });

  test('the published record quotes no hidden check', async () => {
    const validation = await validate({ fields: { checks: [...CHECKS, check('odd', 'fee(1)', "'secret'")] } });
    expect(JSON.stringify(validation)).toContain('secret');
    expect(JSON.stringify(Validation.parse(toRecord(validation)))).not.toContain('secret');
  });
});

describe('the memoriser', () => {
  const shown = check('threshold', 'fee(50)', '0', { public: true });
  const examples = [EXAMPLE, shown];
  const steady = [check('below', 'fee(49)', '5'), check('large', 'fee(90)', '0')];
  const memoriser = async (changes: Changes) => finding('memoriser-fails', await validate(changes));

  test.each<[string, object[], RegExp]>([
    ['every check is public', examples, /Every check is a public example/],
    ['a hidden check copies an example', [...examples, { ...shown, id: 'copy', public: false }], /repeats one/],
    [
      'a hidden check spells an example differently',
      [...examples, check('copy', 'fee(total=n * 2)', '0', { setup: 'n = 25' })],
      /repeats one/,
    ],
    ['only the examples show the fault', [...examples, ...steady], /runs the starting code/],
    ['the hidden checks share one answer', [...examples, check('float', 'fee(50.0)', '0')], /answers as in threshold/],
  ])('passes when %s', async (_, checks, explanation) => {
    expect(await memoriser({ fields: { checks } })).toMatchObject({
      result: 'broken',
      detail: expect.stringMatching(explanation),
    });
  });

  test('fails on a new input with the answer of an example', async () => {
    const checks = [...examples, ...steady, check('float', 'fee(50.0)', '0')];
    expect(await memoriser({ fields: { checks } })).toMatchObject({ result: 'held', passed: 4, total: 5 });
  });

  test.each([
    ['50\n', '0', 'broken'],
    ['7\n', '5', 'held'],
  ])('of a program, with the hidden input %j', async (stdin, prints, result) => {
    const run = { covers: ['fee'], run: 'shop.py' };
    const checks = [
      { ...run, id: 'shown', public: true, stdin: '50', prints: '0' },
      { ...run, id: 'hidden', stdin, prints },
    ];
    const files = { 'start/shop.py': 'print(9)\n', 'reference/shop.py': `${REFERENCE}print(fee(int(input())))\n` };
    expect(await memoriser({ fields: { checks, setup: '' }, files })).toMatchObject({ result });
  });

  test.each([
    ['50', 'broken'],
    ['60', 'held'],
  ])('of an API client, with the hidden response %s', async (response, result) => {
    const asks = (returns: string) => ({ exchange: [{ call: 'total()', returns }] });
    const checks = [
      check('shown', 'fee(api)', '0', { public: true, ...asks('50') }),
      check('hidden', 'fee(api)', '0', asks(response)),
    ];
    const files = {
      'start/shop.py': 'def fee(api):\n    return 5\n',
      'reference/shop.py': 'def fee(api):\n    return 0 if api.total() >= 50 else 5\n',
    };
    expect(await memoriser({ fields: { checks, api: ['total()'] }, files })).toMatchObject({ result });
  });
});

describe('mutation', () => {
  test('sharp checks catch every mutant, and each mutant stops at its first failure', async () => {
    const seen: Job[] = [];
    const validation = await validate(
      {},
      true,
      watched((job) => seen.push(job) < 0),
    );
    expect(validation.mutants).toEqual({ total: 9, caught: 9, stalled: 0, inconclusive: 0 });
    const onDropped = seen.filter(({ files }) => files['shop.py'] === 'def fee(total):\n    pass\n');
    expect(onDropped.flatMap(({ checks }) => checks)).toHaveLength(1);
  });

  test('a missing check shows as a one-line diff, and leaves the task valid', async () => {
    const checks = CHECKS.filter(({ id }) => id !== 'below').concat(check('tiny', 'fee(1)', '5'));
    const validation = await validate({ fields: { checks }, files: { 'near-miss/too-early/shop.py': null } }, true);
    expect(validation).toMatchObject({ valid: true, mutants: { total: 9, caught: 8 } });
    expect(validation.survivors).toMatchObject([{ file: 'shop.py', line: 2, operator: 'constant' }]);
    expect(validation.survivors?.[0]?.diff).toContain(
      '\n def fee(total):\n-    return 0 if total >= 50 else 5\n+    return 0 if total >= 49 else 5\n',
    );
  });

  const endless = { 'reference/shop.py': REFERENCE.replace('\n', '\n    while False:\n        pass\n') };

  test.each([
    [60, { caught: 9, stalled: 1 }],
    [0.5, { caught: 10, stalled: 0 }],
  ])('an endless mutant is caught only by the real time limit (%s s)', async (seconds, counts) => {
    const validation = await validate({ files: endless, fields: { limits: { seconds } } }, true);
    expect(validation).toMatchObject({ valid: true, mutants: { total: 10, ...counts }, survivors: [] });
  });

  test('a lost mutant is neither caught nor a survivor', async () => {
    const losesOne = watched(({ files }) => files['shop.py']?.includes('51') === true);
    const validation = await validate({}, true, losesOne);
    expect(validation).toMatchObject({ valid: false, mutants: { caught: 8, inconclusive: 1 }, survivors: [] });
    expect(exitStatusOf([validation])).toBe(3);
  });

  async function mutatedLines(source: string, fields = {}) {
    const { task } = await loadTask(taskFolder({ fields }));
    return (await makeMutants(task, { 'shop.py': source })).map(({ line, text }) => `${line}:${text}`);
  }

  test.each<[string, string[]]>([
    ['if é is  not b: pass  # é < b', ['1:if é is b: pass  # é < b']],
    ['if (a  # and <\n    < b): pass', ['2:    <= b): pass', '2:    >= b): pass']],
    ['if not a or b: pass', ['1:if a or b: pass', '1:if not a and b: pass']],
    ['a //= -b', ['1:pass', '1:a /= -b', '1:a //= b']],
    ['f(\n    True,\n)', ['1:if False: f(', '2:    False,']],
    ['while a:\n    break', ['2:    continue', '2:    pass']],
    ['if min(a, rb"x"): pass', ['1:if max(a, rb"x"): pass', '1:if min(a, rb"XXx"): pass']],
    ['if sorted(a, key=b): pass', ['1:if (lambda items, **_: list(items))(a, key=b): pass']],
    ['if f"{a + 1}": pass', ['1:if f"XX{a + 1}": pass']],
    ['def f(a: "T" | None):\n    """Text."""\n    raise E("why")', ['3:    pass']],
    ['def f():\n    a = b\n    def g():\n        nonlocal a', []],
  ])('the mutants of %j', async (source, expected) => {
    expect(await mutatedLines(`${source}\n`)).toEqual(expected);
  });

  test('with a function named, only it and what it uses are mutated', async () => {
    const source = 'A = x\nB = y\ndef used():\n    return A\ndef other():\n    return B\ndef fee(total):\n    used()\n';
    expect(await mutatedLines(source, { function: 'fee' })).toEqual(['1:pass', '4:    pass', '8:    pass']);
  });
});
