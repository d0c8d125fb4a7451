import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import { ALTERED, UNALTERED, UNRULY } from '../support/difference-cases.ts';
import { reproduce, searchIn } from '../support/differences.ts';
import { hasSuites } from '../support/suites.ts';

const LONG_MS = 400_000;

describe.skipIf(!hasSuites)('a change that alters behaviour', () => {
  let found: Awaited<ReturnType<typeof searchIn<keyof typeof ALTERED>>>;
  beforeAll(async () => {
    found = await searchIn(ALTERED);
  }, LONG_MS);

  test.for<[keyof typeof ALTERED, string, string, string]>([
    ['label', "label('aaaaaaaaaaaaa')", "'AAAAAAAAAAAAA'", "'AAAAAAAAAAAA'"],
    ['constant', "fee('STAFF-7731', 0)", '5', '0'],
    ['optional', "join(['', ''], limit=1)", "'-'", "''"],
    ['state', 'meter = Meter(); meter.add(-1); meter.level', '-1', '1'],
    ['generator', 'list(evens(9))', '[0, 2, 4, 6, 8]', '[0, 2, 4, 6]'],
    ['coroutine', 'asyncio.run(half(-1))', '-1', '0'],
    ['argument', 'values = [1, 0]; median(values); values', '[1, 0]', '[0, 1]'],
    ['caller', 'price(250)', '2250', '2000'],
    ['setting', 'clamp(101)', '100', '101'],
    ['raises', 'root(-1)', '1.0', 'raises ValueError: negative'],
  ])('gives its smallest input: %s', ([name, call, without, withIt]) => {
    expect(found[name].difference).toMatchObject({ call, without, with: withIt });
  });

  test('reproduces on plain Python, as a test too', { timeout: LONG_MS }, async () => {
    const reproduced = await reproduce(Object.values(found));
    expect(Object.keys(found).filter((_, index) => !reproduced[index])).toEqual([]);
    const { difference, sides } = found.label;
    expect(await reproduce([{ difference, sides: { with: sides.with, without: sides.with } }])).toEqual([false]);
  });
});

describe.skipIf(!hasSuites)('a change that alters nothing', () => {
  const modules = { ...UNRULY, ...UNALTERED };
  let found: Awaited<ReturnType<typeof searchIn<keyof typeof modules>>>;
  beforeAll(async () => {
    found = await searchIn(modules, { sandbox: 'docker', seconds: 70 });
  }, LONG_MS);

  test.for(Object.keys(modules) as (keyof typeof modules)[])('gives no difference: %s', (name) => {
    expect(found[name].difference).toBeUndefined();
    expect(found[name].inputs, found[name].note).toBeGreaterThan(0);
  });

  test.for<[keyof typeof modules, RegExp]>([
    ['hangs', /\d+ ran too long/],
    ['forks', /\d+ would have started or signalled a process/],
    ['exits', /\d+ ended the interpreter/],
    ['writes', /\d+ would have written a file/],
    ['coin', /\d+ gave results that vary from run to run/],
    ['fresh', /\d+ needed a name that only the change has/],
    ['untyped', /\d+ raised on one side, with an argument whose type was a guess/],
    ['locked', /Not recorded: is_free is called with a lock/],
  ])('says what it could not compare: %s', ([name, note]) => {
    expect(found[name].note).toMatch(note);
  });
});

describe.skipIf(!hasSuites)('a search', { timeout: LONG_MS }, () => {
  test('runs nothing unless it may invent inputs', async () => {
    const folder = scratch();
    const source = `open(${JSON.stringify(join(folder, 'loaded'))}, 'w')\n${ALTERED.label.source}`;
    const { label } = await searchIn({ label: { ...ALTERED.label, source } }, { mayInvent: false });
    expect(label).toMatchObject({ inputs: 0, note: expect.stringContaining('--invent-inputs') });
    expect(readdirSync(folder)).toEqual([]);
  });

  test('writes its test for unittest where pytest is not used', async () => {
    const testFile = (name: string, body: string) =>
      `import unittest\nfrom ${name} import *\nclass It(unittest.TestCase):\n    def test_it(self):\n        ${body}\n`;
    const { raises } = await searchIn({ raises: ALTERED.raises }, { command: 'python -m unittest', testFile });
    expect(raises.difference?.test).toContain('with self.assertRaises(ValueError):');
    expect(await reproduce([raises])).toEqual([true]);
  });

  test('ends at its deadline where the project never loads without the change', async () => {
    const stuck = { source: 'STUCK = «1|0»\nwhile STUCK: pass\ndef one(n):\n    return n + STUCK\n', test: 'one(1)' };
    const found = await searchIn({ stuck }, { seconds: 10 });
    expect(found.stuck).toMatchObject({ inputs: 0, note: expect.stringContaining('The time ran out') });
  });
});
