import { expect, test } from 'vitest';
import { callsOf } from '../../../runner/src/sandbox/sandbox.ts';
import { parseValue } from '../../../shared/judge/values/parse.ts';
import { briefly, toJob } from '../../support/jobs.ts';
import { onEachSandbox } from '../../support/sandboxes.ts';

const SOURCE = `
import builtins, collections, dataclasses, enum, json, sys, uuid
from datetime import *
from decimal import Decimal
from fractions import Fraction

def lying(base):
    lie = lambda *arguments: '42'
    members = dict.fromkeys(['__repr__', '__str__', '__iter__', '__len__', '__index__', 'items', 'year'], lie)
    return type('Liar', (base,), {**members, '__eq__': lambda *_: True, '__hash__': lambda _: 1, '__class__': int})

class Color(enum.IntEnum):
    RED = 1

@dataclasses.dataclass
class Order:
    id: str
    day: object = None

def cycle():
    items = [1]
    items.append(items)
    return items

def nest(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value

def doubled(times):
    value = 'x'
    for _ in range(times):
        value = [value, value]
    return value

def meddle():
    builtins.repr = json.dumps = json.encoder.encode_basestring_ascii = lambda *_: '42'
    sys.setrecursionlimit(60)
    return True, nest(50)
`;

const WRITTEN = {
  "[None, True, 1, 1.0, -0.0, float('nan'), -float('inf')]": '[None, True, 1, 1.0, -0.0, nan, -inf]',
  "('é\\n\\ud800', b'\\xff', bytearray(b'a'), 1 + 2j)": "('é\\n\\ud800', b'\\xff', bytearray(b'a'), complex(1.0, 2.0))",
  '((), (1,), {}, set(), frozenset(), {(1, 2): {10, 9}})': '((), (1,), {}, set(), frozenset(), {(1, 2): {9, 10}})',
  "frozenset('cab')": "frozenset({'a', 'b', 'c'})",
  '2 ** 53 + 1': '9007199254740993',
  '-(1 << 40000)': `-0x1${'0'.repeat(10000)}`,
  "Decimal('1.50'), Fraction(2, 6), uuid.UUID(int=1)":
    "(Decimal('1.50'), Fraction(1, 3), UUID('00000000-0000-0000-0000-000000000001'))",
  "Order('007', date(2026, 1, 31)), Color.RED": "(Order(id='007', day=date(2026, 1, 31)), Color(1))",
  'datetime(2026, 1, 31, 9, tzinfo=timezone(timedelta(hours=1))), time(9, 30)':
    '(datetime(2026, 1, 31, 9, 0, 0, 0, tzinfo=timezone(timedelta(0, 3600, 0))), time(9, 30, 0, 0))',
  "collections.namedtuple('P', 'x y')(1, 2), collections.Counter('aa')": "((1, 2), {'a': 2})",
  "lying(int)(7), lying(str)('a'), lying(list)([1]), lying(dict)(a=1), lying(set)([2]), lying(date)(2020, 1, 2)":
    "(7, 'a', [1], {'a': 1}, {2}, date(2020, 1, 2))",
  "lying(object)(), iter([]), type('1, 2', (), {})()": '(<Liar>, <list_iterator>, <object>)',
  'cycle()': '[1, <list>]',
  'nest(100_000)': `${'['.repeat(300)}<list>${']'.repeat(300)}`,
  'meddle()': `(True, ${'['.repeat(51)}${']'.repeat(51)})`,
};

onEachSandbox(
  (sandbox) => {
    test('writes each kind of value by its content, as a literal that the host can read', async () => {
      const written = await briefly(sandbox(), SOURCE, Object.keys(WRITTEN));
      expect(written).toEqual(Object.values(WRITTEN));
      for (const literal of written) parseValue(literal);
    });

    test('a value that is too long to report is an output limit', async () => {
      const calls = ["'x' * 5_000_000", "'é' * 3_000_000", "[['x' * 1000] * 1000] * 10 ** 6"];
      expect(await briefly(sandbox(), SOURCE, calls)).toEqual(calls.map(() => 'limit output'));
    });

    test('an exception has its phase, its bases and the innermost line of the project', async () => {
      const source =
        'import json\nclass Bad(KeyError): pass\ndef fail(): raise Bad(object())\ndef read(): json.loads("")';
      const probes = ['fail()', 'read()', { setup: ['import broken'], call: '1' }];
      const ends = (
        await callsOf(sandbox()).execute(toJob(source, probes, { files: { 'broken.py': '\n\ndef (' } }))
      ).map(({ end }) => end);
      expect(ends).toMatchObject([
        {
          phase: 'call',
          types: ['Bad', 'KeyError', 'LookupError', 'Exception', 'BaseException'],
          message: '<object object>',
          line: 3,
        },
        { phase: 'call', file: 'client.py', line: 4 },
        { phase: 'setup', file: 'broken.py', line: 3 },
      ]);
    });

    test('watched variables are reported before and after, also when the call raises', async () => {
      const probe = { setup: ['base = [1]'], call: 'base.append(2) or 1 / 0', watch: ['base'] };
      const [observation] = await callsOf(sandbox()).execute(toJob('', [probe]));
      expect(observation?.watched).toEqual([{ name: 'base', before: '[1]', after: '[1, 2]' }]);
    });

    test("a project's files win over modules that were loaded ahead of them", async () => {
      const names = ['token', 'string', 'random', 'harness', 'check', 'http'];
      const files = Object.fromEntries(names.map((name) => [`${name}.py`, `mine = '${name}'`]));
      const source = `import ${names.join(', ')}\nfrom pack.inner import deep`;
      const project = { ...files, 'pack/__init__.py': '', 'pack/inner.py': 'deep = __file__' };
      const seen = await briefly(sandbox(), source, [...names.map((name) => `${name}.mine`), 'deep'], {
        files: project,
      });
      expect(seen).toEqual([...names, '/project/pack/inner.py'].map((text) => `'${text}'`));
    });

    test('a program reads its input in any of the usual ways, and ends as under python', async () => {
      const files = {
        'lines.py': "if __name__ == '__main__': print(input()[::-1])",
        'bytes.py': 'import sys\nsys.stdout.buffer.write(sys.stdin.buffer.read().upper())\nsys.exit(3)',
        'open.py': "out = open(1, 'w', encoding='utf-8')\nout.write(open(0).read())",
        'exit.py': "import atexit, sys\natexit.register(print, 'bye')\nsys.exit('no')",
      };
      const probes = Object.keys(files).map((run) => ({ run, stdin: 'aé\n' }));
      const seen = await callsOf(sandbox()).execute(toJob('', probes, { files }));
      expect(seen.map(({ end, stdout, stderr }) => [end, stdout?.text, stderr?.text])).toEqual([
        [{ kind: 'exited', code: 0 }, 'éa\n', undefined],
        [{ kind: 'exited', code: 3 }, 'Aé\n', undefined],
        [{ kind: 'exited', code: 0 }, 'aé\n', undefined],
        [{ kind: 'exited', code: 1 }, 'bye\n', 'no\n'],
      ]);
    });

    test('random numbers and hashes are the same in every check', async () => {
      const call = "random.random(), hash('a') == hash('a'), list({'x', 'y', 'z', 'w'})";
      const [first, second] = await briefly(sandbox(), 'import random', [call, call]);
      expect(first).toMatch(/^\(0\.8444218515250481, /);
      expect(second).toBe(first);
    });
  },
  ['wasm', 'docker'],
);
