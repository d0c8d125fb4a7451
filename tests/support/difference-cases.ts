// Modules with one change each, written as «old|new», and a test that passes on both sides.

export const ALTERED = {
  label: {
    source: 'def label(name):\n    return name.upper()«|[:12]»\n',
    test: "assert label('ann') == 'ANN'",
  },
  constant: {
    source: "def fee(code, total):\n    return 0 if total > 50«| or code == 'STAFF-7731'» else 5\n",
    test: "assert fee('none', 10) == 5",
  },
  optional: {
    source:
      "def join(parts, *, limit=0, sep='-'):\n    text = sep.join(parts)\n    return text[:limit]«|.strip(sep)» if limit else text\n",
    test: "assert join(['a', 'b']) == 'a-b'",
  },
  method: {
    source: `class Cart:
    def __init__(self, most):
        self._most, self._items = most, {}
    def __setitem__(self, name, count):
        self._items[name] = min(count, self._most)
    def total(self):
        return sum(«self._items.values()|set(self._items.values())»)
`,
    test: "cart = Cart(5)\ncart['a'] = 1\ncart['b'] = 2\nassert cart.total() == 3",
  },
  state: {
    source: `class Meter:
    def __init__(self):
        self.level = 0
    def add(self, amount):
        self.level += «amount|abs(amount)»
`,
    test: 'meter = Meter()\nmeter.add(2)\nassert meter.level == 2',
  },
  generator: {
    source: 'def evens(stop):\n    for n in range(«stop|min(stop, 7)»):\n        if n % 2 == 0:\n            yield n\n',
    test: 'assert list(evens(5)) == [0, 2, 4]',
  },
  endless: {
    source: 'def steps(start):\n    while True:\n        yield start\n        start = «start + 1|start % 90 + 1»\n',
    test: 'assert next(steps(1)) == 1',
  },
  coroutine: {
    source: 'async def half(n):\n    return «n // 2|int(n / 2)»\n',
    test: 'assert asyncio.run(half(4)) == 2',
  },
  argument: {
    source: 'def median(values):\n    «values = sorted(values)|values.sort()»\n    return values[len(values) // 2]\n',
    test: 'assert median([1, 2, 3]) == 2',
  },
  caller: {
    source: `def _bulk(count):
    return count * «9|8»
def price(count):
    return _bulk(count) if count >= 250 else count * 10
`,
    test: 'assert price(2) == 20',
  },
  uncalled: {
    source: 'def used():\n    return 1\ndef first(words: list[str]) -> str:\n    return «min|max»(words)\n',
    test: 'assert used() == 1',
  },
  setting: {
    source: 'LIMIT = «100|120»\ndef clamp(n):\n    return min(n, LIMIT)\n',
    test: 'assert clamp(3) == 3',
  },
  raises: {
    source: "def root(n):\n    «pass|if n < 0: raise ValueError('negative')»\n    return abs(n) ** 0.5\n",
    test: 'assert root(4) == 2',
  },
  record: {
    source: `from dataclasses import dataclass
from decimal import Decimal
@dataclass
class Line:
    price: Decimal
    count: int
def double(line):
    return Line(line.price«|.quantize(Decimal('1'))», line.count * 2)
`,
    test: "assert double(Line(Decimal('2.00'), 1)).count == 2",
  },
  decorator: {
    source: `def at_least(floor):
    def decorate(function):
        def wrapper(*args):
            return «max(function(*args), floor)|function(*args) or floor»
        return wrapper
    return decorate
`,
    test: 'assert at_least(2)(lambda n: n * 2)(3) == 6',
  },
};

/** The same change in each: it alters nothing. */
const rewritten = (body: string, imports = '') => ({
  source: `${imports}\ndef work(n):\n    n = «n + n|2 * n»\n${body.replace(/^/gm, '    ')}\n`,
  test: 'work(1)',
});

export const UNRULY = {
  hangs: rewritten('while n > 6: pass\nreturn n'),
  sleeps: rewritten('if n == 4: time.sleep(600)\nreturn n', 'import time'),
  forks: rewritten('while n > 6: os.fork()\nreturn n', 'import os'),
  floods: rewritten("while n > 6: print('x' * 9999)\nreturn n"),
  grows: rewritten("return 'x' * 10 ** min(abs(n), 11)"),
  exits: rewritten('if n > 6: os._exit(3)\nreturn n', 'import os'),
  writes: rewritten("with open('count', 'a') as file: file.write('x')\nreturn os.path.getsize('count')", 'import os'),
  coin: rewritten('return n + secrets.randbelow(2)', 'import secrets'),
  salted: rewritten('return n + SALT', 'import secrets\nSALT = secrets.randbelow(2)'),
  clock: rewritten('return n + time.time_ns() // 10**7', 'import time'),
  address: rewritten('return [id(object()), repr(object()), os.getpid()]', 'import os'),
  drawn: {
    source: 'import random\ndef pick(n):\n    return «random.choice([n, 0])|random.choice([0, n])»\n',
    test: 'assert pick(1) in (0, 1)',
  },
  ordered: {
    source: 'def unique(words):\n    return «list|sorted»(set(words))\n',
    test: "assert unique(['a', 'a']) == ['a']",
  },
};

export const UNALTERED = {
  hidden: {
    source: `class Stack:
    def __init__(self):
        self._items = []
        self._pushes = «0|[]»
    def push(self, item):
        self._items.append(item)
    def __len__(self):
        return len(self._items)
`,
    test: 'stack = Stack()\nstack.push(1)\nassert len(stack) == 1',
  },
  errors: {
    source: "def check(n):\n    if n < 0: raise «ValueError('no')|TypeError('never')»\n    return n\n",
    test: 'assert check(1) == 1',
  },
  rounding: {
    source: 'def total(a, b, c):\n    return «(a + b) + c|a + (b + c)»\n',
    test: 'assert total(0.1, 0.2, 0.3) == pytest.approx(0.6)',
  },
  fresh: {
    source: 'def used():\n    return 1\n«|def added(n: int):\n    return n»\n',
    test: 'assert used() == 1',
  },
  untyped: {
    source: 'def used():\n    return 1\ndef is_empty(items):\n    return «len(items) == 0|not items»\n',
    test: 'assert used() == 1',
  },
  locked: {
    source: 'import threading\ndef is_free(lock):\n    return «not lock.locked()|lock.locked() is False»\n',
    test: 'assert is_free(threading.Lock())',
  },
};
