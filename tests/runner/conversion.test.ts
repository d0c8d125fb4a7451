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
`;

let sandbox: Sandbox;
beforeAll(async () => {
  sandbox = await openSandbox({ sandbox: 'wasm', jobs: 1 });
});
afterAll(() => sandbox.close());

/** Converts, and runs the checks on the source that they came from. */
async function convert(source: string) {
  const project = scratch({ 'shop.py': source });
  const folder = join(scratch(), 'task');
  const created = await createTask(folder, { from: join(project, 'shop.py') }, sandbox);
  const { task } = await loadTask(folder);
  const failing = async (files = {}) =>
    (await executeChecks(task, files, sandbox)).results.filter(({ status }) => status !== 'passed').map(({ id }) => id);
  const skipped = created.skipped.map(({ line, reason }) => `${line} ${reason}`);
  return { checks: knownChecks(task), skipped, failing };
}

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

  it('catch a fault that shows only on a second call', async () => {
    const examples = `>>> tag('a')\n    ['a']\n    >>> tag('b')\n    ['b']`;
    const { failing } = await convert(
      `def tag(name, tags=[]):\n    """\n    ${examples}\n    """\n    tags.append(name)\n    return tags\n`,
    );
    expect(await failing()).toEqual(['tag-2']);
  });

  it('build an expected object in the sandbox, and list an example that needs an absent package', async () => {
    const { checks, skipped, failing } = await convert(
      `"""\n>>> Order('07')\nOrder('07')\n>>> import absent_package\n>>> price(1)\n10\n"""\n${SHOP}`,
    );
    expect([checks.map(({ returns }) => returns), await failing()]).toEqual([["Order(id='07', count=1)"], []]);
    expect(skipped).toEqual(['5 shop: it imports absent_package, which is in neither the task nor the sandbox']);
  });

  it('convert where the module imports a name only for type checkers', async () => {
    const guarded = 'TYPE_CHECKING = False\nif TYPE_CHECKING:\n    import datetime as dt\n';
    const example = '>>> import datetime as dt\n    >>> days(dt.timedelta(2))\n    2';
    const { checks, failing } = await convert(
      `${guarded}def days(d):\n    """\n    ${example}\n    """\n    return d.days\n`,
    );
    expect(checks.map(({ id }) => id)).not.toContain('imports');
    expect(await failing()).toEqual([]);
  });
});
