import { expect, test } from 'vitest';
import { executeChecks } from '../../../runner/src/checking/execute.ts';
import { onEachSandbox, taskOf } from '../../support/sandboxes.ts';

const SETUP = `
import array, functools, io, logging, pathlib, queue, random, re, threading, types
from collections import OrderedDict, deque

class Cart:
    def __init__(self, *items):
        self.items, self.me, self.key = list(items), self, lambda item: item
        self.lock, self.log = threading.Lock(), logging.getLogger('cart')
    @functools.cached_property
    def total(self): return sum(self.items)

class Link:
    __slots__ = ('value', 'next', 'unset')
    def __init__(self, value, next): self.value, self.next = value, next

class date:
    def __init__(self): self.day = 1

last = Link(0, None)
def chain(): return functools.reduce(lambda rest, n: Link(n, rest), range(500), last)
def diamonds(): return functools.reduce(lambda rest, _: Link(rest, rest), range(40), last)
`;

/** A value, a use that leaves it as it is, and one that changes it. */
const VALUES = [
  ['Cart(1, 2)', "a.total, a.log.info('read')", 'a.items.reverse()'],
  ['Cart()', 'a.key(1)', "setattr(a, 'key', len)"],
  ['[Cart(1)]', 'a[0].total', "setattr(a[0], 'a b', 1)"],
  ['chain()', 'a.next', "setattr(last, 'value', 1)"],
  ['diamonds()', 'a.next', "setattr(last, 'unset', 1)"],
  ['date()', 'a.day', "setattr(a, 'day', 2)"],
  ['deque([1, 2])', 'a[0]', 'a.rotate()'],
  ["[pathlib.Path('a/b')]", 'str(a[0]), a[0].parts, hash(a[0])', 'a.append(a.pop().parent)'],
  ['OrderedDict(x=1, y=2)', "a['x']", "a.move_to_end('x')"],
  ['dict(x=1, y=2)', "a.update(x=a.pop('x'))", 'a.clear()'],
  ["array.array('i', [1])", 'a[0]', 'a.append(2)'],
  ["io.StringIO('text')", 'a.getvalue()', "a.write('b')"],
  [
    "types.SimpleNamespace(pattern=re.compile('a'), span=range(3))",
    "a.pattern.match('a')",
    "setattr(a, 'span', range(4))",
  ],
  ['queue.Queue()', 'a.empty()', 'a.put(1)'],
  ['random.Random(1)', 'a.getstate()', 'a.random()'],
  ['iter([1, 2])', 'a', 'next(a)'],
  ['(n for n in [1, 2])', 'a', 'next(a)'],
];

onEachSandbox((sandbox) => {
  test('unchanged tells a use from a change, on any kind of object', async () => {
    const checks = VALUES.flatMap(([value, ...uses]) =>
      uses.map((use) => ({
        id: `${value}: ${use}`,
        setup: `a = ${value}`,
        call: `[${use}] and 0`,
        returns: '0',
        unchanged: ['a'],
      })),
    );
    const { results } = await executeChecks(await taskOf({ setup: SETUP, checks }), {}, sandbox());
    expect(results.map(({ id, reason }) => [id, reason])).toEqual(
      checks.map(({ id }, at) => [id, at % 2 ? 'input-changed' : 'as-expected']),
    );
  });
});
