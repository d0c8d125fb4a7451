import { expect, test } from 'vitest';
import { executeChecks } from '../../runner/src/checking/execute.ts';
import { withSandbox } from '../../runner/src/sandbox/open.ts';
import { firstDifference } from '../../shared/judge/values/compare.ts';
import { formatValue } from '../../shared/judge/values/format.ts';
import { parseValue } from '../../shared/judge/values/parse.ts';
import { TOY_TOML, toyTask } from '../support/toy-task.ts';

// CPython draws the values, and its own repr and == are the oracle.
const GENERATOR = `
import json, random, struct
from decimal import Decimal

rng = random.Random(20261225)
TEXT = ["a", "'", '"', "\\\\", "\\n", "\\t", "\\x00", "\\x7f", "é", "漢", "\\U0001f600", "\\ud83d", "\\ude00", "\\u2028", " "]

def scalar():
    small = rng.choice([0, 1, -1, 2, 2 ** 53, 2 ** 53 + 1])
    return rng.choice([
        None, bool(small), small, float(small), Decimal(small), small / 2, Decimal(small) / 2, -0.0, float("inf"),
        rng.getrandbits(200) - 2 ** 199, struct.unpack("d", rng.randbytes(8))[0], float("nan"), 10.0 ** rng.randint(-8, 24),
        Decimal(rng.randint(-99, 99)).scaleb(rng.randint(-9, 9)),
        "".join(rng.choices(TEXT, k=rng.randint(0, 4))), rng.randbytes(rng.randint(0, 3)),
    ])

def key():
    found = scalar()
    return key() if found != found else found

def value(depth=3):
    count = range(rng.randint(0, 3))
    kind = rng.randrange(8) if depth else 9
    if kind < 2: return (list, tuple)[kind](value(depth - 1) for _ in count)
    if kind < 4: return (set, frozenset)[kind - 2](key() for _ in count)
    return {key(): value(depth - 1) for _ in count} if kind == 4 else scalar()

def near(v):
    """A copy that is often equal, in other types or another order."""
    if rng.random() < 0.08: return value(1)
    if isinstance(v, (list, tuple)): return type(v)(near(x) for x in v)
    if isinstance(v, (set, frozenset)): return rng.choice([set, frozenset])(v)
    if isinstance(v, dict): return {k: near(v[k]) for k in reversed(v)}
    if isinstance(v, (int, float, Decimal)): return rng.choice([Decimal, float, type(v)])(v) if v == v else float("nan")
    return v

def total(amounts):
    values = [value() for _ in range(4000)]
    return json.dumps([[repr(a), repr(b), a == b] for a in values for b in [near(a)]])
`;

test("values read back as CPython's repr wrote them, and compare as its == does", async () => {
  const toml = TOY_TOML.replace('[requirements]', '[limits]\nseconds = 60\n[requirements]');
  const task = await toyTask({ 'task.toml': toml, 'start/money.py': GENERATOR });
  const { results } = await withSandbox({ sandbox: 'wasm', jobs: 1 }, (sandbox) =>
    executeChecks(task, {}, sandbox, { checks: task.terms.examples }),
  );
  expect(results[0].observation.end.kind).toBe('returned');
  const rows = JSON.parse(parseValue(results[0].observation.end.value).value);
  for (const [a, b, equal] of rows) {
    expect(formatValue(parseValue(a))).toBe(a);
    expect(firstDifference(parseValue(a), parseValue(a)), a).toBeNull();
    expect(firstDifference(parseValue(a), parseValue(b), { match: 'equal' }) === null, `${a} == ${b}`).toBe(equal);
  }
  const equalPairs = rows.filter(([a, b, equal]) => equal && a !== b);
  expect(equalPairs.length).toBeGreaterThan(500);
  expect(rows.filter(([, , equal]) => !equal).length).toBeGreaterThan(500);
});
