import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createTask } from '../../runner/src/authoring/create.ts';
import { executeChecks } from '../../runner/src/checking/execute.ts';
import { openSandbox } from '../../runner/src/sandbox/open.ts';
import type { Sandbox } from '../../runner/src/sandbox/sandbox.ts';
import { loadTask } from '../../runner/src/tasks/load.ts';
import { knownChecks } from '../../shared/formats/task.ts';
import { scratch } from '../support/cli.ts';

const SHOP = `from dataclasses import dataclass
from datetime import date
from enum import Enum

class Size(Enum):
    BIG = 2

@dataclass
class Order:
    id: str
    count: int = 1

class Refused(ValueError):
    pass

def price(count):
    if count < 0:
        raise Refused("negative")
    return count * 10

def push(items, item):
    items.append(item)
    return len(items)

def _opening():
    return date(2026, 1, 2)

async def stock():
    return 4
`;

let sandbox: Sandbox;
beforeAll(async () => {
  sandbox = await openSandbox({ sandbox: 'wasm', jobs: 1 });
});
afterAll(() => sandbox.close());

/** Converts, and runs the checks on the source that they came from. */
async function convert(source: string, tests?: string) {
  const project = scratch({ 'shop.py': source, 'test_shop.py': tests ?? '' });
  const folder = join(scratch(), 'task');
  const options = { from: join(project, 'shop.py'), tests: [join(project, 'test_shop.py')] };
  const created = await createTask(folder, options, sandbox);
  const { task } = await loadTask(folder);
  const failing = async (files = {}) =>
    (await executeChecks(task, files, sandbox)).results.filter(({ status }) => status !== 'passed').map(({ id }) => id);
  const skipped = created.skipped.map(({ line, reason }) => `${line} ${reason}`);
  return { checks: knownChecks(task), skipped, failing };
}

describe('a test file', () => {
  it('gives a hidden check for each plain assert, which tells right code from wrong', async () => {
    const { checks, skipped, failing } = await convert(
      SHOP,
      `import pytest
import shop
from shop import Order, Size, price
def test_values():
    assert price(1) == 10.0
    assert 20 == shop.price(2) and not price(0)
    assert price(0.11) == pytest.approx(1.1)
    assert Order("07") == Order("07")
    assert Size(2) is Size.BIG
@pytest.mark.asyncio
async def test_stock():
    assert await shop.stock() == 4
`,
    );
    expect(checks.map(({ call, returns }) => `${call} -> ${returns}`)).toEqual([
      'price(1) -> 10.0',
      'shop.price(2) -> 20',
      'bool(price(0)) -> False',
      'price(0.11) -> 1.1',
      "Order('07') -> Order(id='07', count=1)",
      'Size(2) -> Size(2)',
      'await shop.stock() -> 4',
    ]);
    expect(checks.some((check) => check.public)).toBe(false);
    expect([skipped, await failing()]).toEqual([[], []]);
    expect(await failing({ 'shop.py': SHOP.replace('* 10', '* 11') })).toEqual(['values', 'values-2', 'values-4']);
  });

  it('multiplies out parametrize, and keeps expected values out of what the candidate is given', async () => {
    const { checks, failing } = await convert(
      SHOP,
      `import pytest
from shop import price
ROWS = [(1, [7710]), pytest.param(2, [7720], id="two")]
@pytest.mark.parametrize("count, expected", ROWS)
@pytest.mark.parametrize("base", [7700.0, 7700])
def test_price(count, expected, base):
    result = [base + price(count)]
    assert result == expected
`,
    );
    expect(checks.map(({ returns }) => returns)).toEqual(['[7710]', '[7710]', '[7720]', '[7720]']);
    expect(checks.map(({ setup, call }) => `${setup} ${call}`).join()).not.toMatch(/7710|7720/);
    expect(await failing()).toEqual([]);
  });

  it('reads raises with its alias and message, in pytest and unittest', async () => {
    const { checks, failing } = await convert(
      SHOP,
      `import unittest, pytest
from shop import Refused as No, price
def test_negative():
    with pytest.raises(No) as caught:
        price(-1)
    assert str(caught.value) == "negative"
class Prices(unittest.TestCase):
    def test_negative(self):
        self.assertRaises(ValueError, price, -2)
`,
    );
    expect(checks).toMatchObject([
      { id: 'negative', call: 'price(-1)', raises: 'Refused', message: 'negative' },
      { id: 'negative-2', call: 'price(-2)', raises: 'ValueError' },
    ]);
    expect(await failing()).toEqual([]);
  });

  it('repeats the earlier calls of a test, so that each check meets the same state', async () => {
    const { checks, failing } = await convert(
      SHOP,
      `import unittest
from shop import push
queue = []
push(queue, 0)
assert push(queue, 1) == 2
class Stack(unittest.TestCase):
    def setUp(self):
        self.items = []
    def test_push(self):
        self.assertEqual(push(self.items, "a"), 1)
        self.assertGreater(push(self.items, "b"), 1)
        self.assertEqual(self.items, ["a", "b"])
`,
    );
    expect(checks.map(({ returns }) => returns)).toEqual(['2', '1', "['a', 'b']"]);
    expect(await failing()).toEqual([]);
  });

  it('still catches a fault that shows only on a second call', async () => {
    const { failing } = await convert(
      'def tag(name, tags=[]):\n    tags.append(name)\n    return tags\n',
      'from shop import tag\ndef test_tag():\n    assert tag("a") == ["a"]\n    assert tag("b") == ["b"]\n',
    );
    expect(await failing()).toEqual(['tag-2']);
  });

  it('lists all that it cannot convert, each with its line', async () => {
    const { checks, skipped } = await convert(
      SHOP,
      `import pytest, absent_package
from shop import price
def test_fixture(tmp_path):
    assert price(1) == 10
def test_forms():
    assert price(1) > 4
    assert price(1) == price(1)
    assert absent_package.double(price(1)) == 20
    with pytest.raises(ValueError, match="neg"):
        price(-1)
def test_loop():
    for count in (1, 2):
        assert price(count) == count * 10
    assert price(count) == 20
@pytest.mark.skip
def test_skipped():
    assert price(1) == 0
@pytest.mark.parametrize("count", range(3))
def test_computed(count):
    assert price(count) == 0
@pytest.mark.parametrize("count", [pytest.param(1, marks=pytest.mark.xfail)])
def test_marked(count):
    assert price(count) == 0
def test_smoke():
    price(1)
def test_opaque():
    assert price(1) == Missing(1)
`,
    );
    expect(skipped).toEqual([
      '3 test_fixture: it uses the fixture tmp_path',
      '6 test_forms: only ==, is and the truth of a call become checks',
      '7 test_forms: neither side is a fixed value',
      '8 test_forms: it imports absent_package, which is in neither the task nor the sandbox',
      "9 test_forms: the class is checked, but not the message's pattern",
      expect.stringMatching(/^12 test_loop: it asserts inside a block/),
      '14 test_loop: it depends on line 12',
      '16 test_skipped: it is decorated with pytest.mark.skip',
      '19 test_computed: its parameters are not written out as a list',
      '21 this row of parameters is marked, or is not written out',
      '24 test_smoke: it asserts nothing itself',
      expect.stringMatching(/^27 test_opaque: making its expected value raises NameError/),
    ]);
    expect(checks.map(({ id }) => id)).toEqual(['forms']);
  });

  it('takes a date as the expected value after the code was handed it', async () => {
    const { checks, skipped } = await convert(
      SHOP,
      `import pytest, shop
from datetime import date
@pytest.mark.parametrize("day", [date(2026, 1, 2)])
def test_day(day):
    assert str(day) == "2026-01-02"
    assert shop._opening() == day
`,
    );
    expect([checks.map(({ returns }) => returns), skipped]).toEqual([["'2026-01-02'", 'date(2026, 1, 2)'], []]);
  });

  it('names the line of bad syntax', async () => {
    const { skipped } = await convert(SHOP, 'x = 1\ndef test_(:\n');
    expect(skipped).toEqual([expect.stringMatching(/^2 the file is not valid Python/)]);
  });
});

describe('doctests', () => {
  it('become public checks, and those that cannot are listed', async () => {
    const { checks, skipped, failing } = await convert(`"""
>>> items = []
>>> push(items, "it's")
1
>>> items
["it's"]
>>> price(-1)
Traceback (most recent call last):
shop.Refused: negative
>>> print(price(1))
10
>>> _opening()
datetime.date(2026, 1, 2)
>>> Size.BIG
<Size.BIG: 2>
>>> price(1)  # doctest: +SKIP
0
>>> list(range(9))  # doctest: +ELLIPSIS
[0, ..., 8]
"""
${SHOP}`);
    expect(checks).toMatchObject([
      { public: true, returns: '1' },
      { call: 'items', returns: `["it's"]` },
      { raises: 'Refused', message: 'negative' },
      { call: 'str(price(1))', returns: "'10'" },
      { call: '_opening()', returns: 'date(2026, 1, 2)' },
    ]);
    expect(skipped.map((each) => Number.parseInt(each, 10))).toEqual([14, 16, 18]);
    expect(await failing()).toEqual([]);
  });

  it('that only illustrate are listed, and do not spoil the examples after them', async () => {
    const { checks, skipped, failing } = await convert(`"""
>>> order = client.order(7)
>>> order.id
'007'
>>> [price(n) for n in map(lambda x: x, [1])]
[10]
>>> _ + [double(2)]
[10, 4]
"""
${SHOP}
if True:
    def double(n):
        return 2 * n
`);
    expect(skipped).toEqual([
      '2 shop: it uses client, which neither the module nor an earlier example defines',
      '3 shop: it uses order, which neither the module nor an earlier example defines',
    ]);
    expect([checks.map(({ returns }) => returns), await failing()]).toEqual([['[10]', '[10, 4]'], []]);
  });
});

describe('tests whose meaning a check would change', () => {
  it.each([
    ['import pytest\ndef test_a():\n    with pytest.raises(TypeError):\n        ()[0] = 4', 'plain call'],
    [
      'def test_a():\n    n = 0\n    def add():\n        nonlocal n\n        n += 1\n    add()\n    assert n == 1',
      'nonlocal',
    ],
    ['import unittest\nfrom . import Mixin\nclass T(unittest.TestCase, Mixin):\n    pass', 'inherits from Mixin'],
    [
      'class T:\n    def test_a(self):\n        class Bag:\n            def __init__(self):\n                self.items = [1]\n        assert Bag().items == [1]',
      'cannot run outside its test',
    ],
  ])('are listed, and not converted (%#)', async (tests, reason) => {
    const { checks, skipped } = await convert(SHOP, tests);
    expect(checks.map(({ id }) => id)).toEqual(['imports']);
    expect(skipped.join('\n')).toContain(reason);
  });

  it('do not include a doctest whose module imports a name only for type checkers', async () => {
    const guarded = 'TYPE_CHECKING = False\nif TYPE_CHECKING:\n    import datetime as dt\n';
    const example = '>>> import datetime as dt\n    >>> days(dt.timedelta(2))\n    2';
    const { checks, failing } = await convert(
      `${guarded}def days(d):\n    """\n    ${example}\n    """\n    return d.days\n`,
    );
    expect(checks.map(({ id }) => id)).not.toContain('imports');
    expect(await failing()).toEqual([]);
  });
});
