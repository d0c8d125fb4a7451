import type { CheckReason } from '../../../shared/formats/result.ts';
import type { CheckDraft } from '../../support/sandboxes.ts';

/** A name, the reason that every sandbox must give, and the check. */
export type Case = [string, CheckReason, CheckDraft];

const PASS = 'as-expected';
const py = String.raw;

export const PROJECT = {
  'shop.py': py`
import asyncio, dataclasses, enum, http.client, json, time, urllib.error, urllib.request
from collections import Counter, OrderedDict, namedtuple
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from uuid import UUID

class Busy(Exception): pass
class Missing(KeyError): pass
class Color(enum.Enum): RED = 1
Point = namedtuple('Point', 'x y')

@dataclasses.dataclass
class Order:
    id: str
    day: date

def fail(error):
    raise error

def pages(api):
    items, cursor = [], None
    while True:
        page = api.fetch(cursor=cursor)
        items += page['items']
        cursor = page['next']
        if cursor is None:
            return items

def patient(api):
    try:
        return api.fetch(None)
    except Busy as busy:
        time.sleep(busy.args[0])
        return api.fetch(None)

def get(url, data=None, headers={}):
    try:
        with urllib.request.urlopen(urllib.request.Request(url, data, headers)) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        return error.code, error.headers['Retry-After']

def retrying(path):
    connection = http.client.HTTPSConnection('shop.example')
    while True:
        connection.request('GET', path)
        response = connection.getresponse()
        if response.status != 429:
            return json.load(response)
        response.read()
        time.sleep(int(response.getheader('Retry-After')))

async def later(value, seconds):
    await asyncio.sleep(seconds)
    return value
`,
  'double.py': 'import sys\nfor line in sys.stdin:\n    print(int(line) * 2)\n',
  'quits.py': "print('done')\nraise SystemExit(int(input()))\n",
  'echo.py': "import sys\nif __name__ == '__main__':\n    sys.stdout.write(sys.stdin.read().upper())\n",
  'pack/__init__.py': '',
  'pack/inner.py': 'VALUE = 7\n',
  'statistics.py': "MINE = 'mine'\n",
  'données/prix du jour.txt': 'é\n',
  'broken.py': 'def f(:\n',
};

const same = (literal: string): Case => [literal.slice(0, 60), PASS, { call: literal, returns: literal }];

const VALUES: Case[] = [
  ...[
    'None',
    '(True, 1, 1.0, -0.0)',
    '9007199254740993',
    '[0.1, 1e+300, 5e-324]',
    py`'é\n\x00😀\ud800'`,
    py`(b'\xff', bytearray(b'a'))`,
    '({1, 2}, set(), frozenset({(1,)}))',
    "{1: 'a', (1, 2): [], None: {}}",
    'complex(1.0, 2.0)',
    "(Decimal('1.50'), Fraction(1, 3), UUID('12345678-1234-5678-1234-567812345678'))",
    "(Order(id='007', day=date(2026, 1, 31)), Color(1), timedelta(1, 2, 3))",
    'datetime(2026, 1, 31, 9, 0, 0, 0, tzinfo=timezone(timedelta(0, 3600, 0)))',
  ].map(same),
  ['nan and inf', PASS, { call: "[float('nan'), float('-inf')]", returns: '[nan, -inf]' }],
  ['a huge integer', PASS, { call: '16 ** 5000', returns: `0x1${'0'.repeat(5000)}` }],
  [
    'subclasses',
    PASS,
    { call: "Point(1, 2), Counter('a'), OrderedDict(a=1)", returns: "((1, 2), {'a': 1}, {'a': 1})" },
  ],
  ['a large value', PASS, { call: "'x' * 300_000", returns: `'${'x'.repeat(300_000)}'` }],
  ['neighbouring integers', 'wrong-value', { call: '2 ** 53', returns: '9007199254740993' }],
  ['nan is not None', 'wrong-value', { call: "float('nan')", returns: 'None' }],
  ['exact tells 1 from True', 'wrong-value', { call: 'True', returns: '1' }],
  ['equal does not', PASS, { call: '[True, 2.0]', returns: '[1, 2]', match: 'equal' }],
  ['unordered', PASS, { call: '[2, 1, 2]', returns: '[1, 2, 2]', match: 'unordered' }],
  ['unordered counts repeats', 'wrong-value', { call: '[2, 1, 1]', returns: '[1, 2, 2]', match: 'unordered' }],
  ['within tolerance', PASS, { call: '[0.1 + 0.2]', returns: '[0.3]', tolerance: 1e-9 }],
  ['beyond tolerance', 'wrong-value', { call: '[0.31]', returns: '[0.3]', tolerance: 1e-9 }],
  ['an opaque object', 'wrong-value', { call: 'object()', returns: 'None' }],
  ['a generator', 'wrong-value', { call: '(x for x in [1])', returns: '[1]' }],
  ['a cycle', 'wrong-value', { setup: 'a = []; a.append(a)', call: 'a', returns: '[[]]' }],
];

const ENDINGS: Case[] = [
  ['an expected exception', PASS, { call: "fail(Busy('é'))", raises: 'Busy', message: 'é' }],
  ['a base class', PASS, { call: 'fail(Missing())', raises: 'LookupError' }],
  ['another message', 'exception', { call: "fail(Busy('a'))", raises: 'Busy', message: 'b' }],
  ['another class', 'exception', { call: '1 / 0', raises: 'Busy' }],
  ['no exception', 'wrong-value', { call: '1', raises: 'Busy' }],
  ['an exception in setup', 'exception', { setup: 'fail(Busy())', call: '1', raises: 'Busy' }],
  ['bad syntax in the project', 'exception', { setup: 'import broken', call: '1', returns: '1' }],
  ['a missing package', 'exception', { setup: 'import no_such_package', call: '1', returns: '1' }],
  ['endless recursion', PASS, { setup: 'def f(): return f()', call: 'f()', raises: 'RecursionError' }],
  [
    'deep recursion through C',
    PASS,
    {
      setup: 'import functools, sys\nsys.setrecursionlimit(5000)\nf = functools.cache(lambda n: n and f(n - 1) + 1)',
      call: 'f(450)',
      returns: '450',
    },
  ],
  ['sys.exit', 'exit', { setup: 'import sys', call: 'sys.exit(0)', returns: 'None' }],
  ['os._exit', 'exit', { setup: 'import os', call: 'os._exit(0)', returns: 'None' }],
  ['abort', 'exit', { setup: 'import os', call: 'os.abort()', returns: 'None' }],
  ['too much memory', 'memory', { call: "len(b'x' * 2 ** 30)", returns: '1073741824' }],
  ['enough memory', PASS, { call: "len(b'x' * 2 ** 24)", returns: '16777216' }],
  ['output at the limit', PASS, { call: "print('x' * 65535)", returns: 'None' }],
  ['output over the limit', 'output-limit', { call: "print('x' * 65536)", returns: 'None' }],
  [
    'errors over the limit',
    'output-limit',
    { setup: 'import sys', call: "sys.stderr.write('x' * 70000)", returns: '70000' },
  ],
  ['a value over the limit', 'output-limit', { call: "'x' * 5_000_000", returns: "''" }],
  ['a sleep over the limit', 'time', { call: 'time.sleep(3600)', returns: 'None' }],
  ['an input kept', PASS, { setup: 'a = [2, 1]', call: 'sorted(a)', returns: '[1, 2]', unchanged: ['a'] }],
  ['an input changed', 'input-changed', { setup: 'a = [2, 1]', call: 'a.sort()', returns: 'None', unchanged: ['a'] }],
];

const SURROUNDINGS: Case[] = [
  ['a package', PASS, { setup: 'from pack.inner import VALUE', call: 'VALUE', returns: '7' }],
  [
    'a file named as a standard module',
    PASS,
    { setup: 'import statistics', call: 'statistics.MINE', returns: "'mine'" },
  ],
  ['a data file', PASS, { call: "open('données/prix du jour.txt').read()", returns: py`'é\n'` }],
  [
    'a temporary file',
    PASS,
    {
      setup: "import tempfile\nf = tempfile.TemporaryFile(); f.write(b'a'); f.seek(0)",
      call: 'f.read()',
      returns: "b'a'",
    },
  ],
  ['no standard input', PASS, { call: 'input()', raises: 'EOFError' }],
  ['the clock', PASS, { call: 'time.time(), date.today()', returns: '(1767225600.0, date(2026, 1, 1))' }],
  ['the random seed', PASS, { setup: 'import random', call: 'random.random()', returns: '0.8444218515250481' }],
  ['a program', PASS, { run: 'double.py', stdin: '1\n2\n', prints: '2\n4' }],
  ['a program with text', PASS, { run: 'echo.py', stdin: 'é', prints: 'É\n' }],
  ['a wrong output', 'wrong-value', { run: 'double.py', stdin: '1\n', prints: '3' }],
  ['a program that raises', 'exception', { run: 'double.py', stdin: 'x\n', prints: '' }],
  ['a program that exits well', PASS, { run: 'quits.py', stdin: '0', prints: 'done' }],
  ['a program that exits badly', 'exit', { run: 'quits.py', stdin: '4', prints: 'done' }],
];

const first = { call: 'fetch(None)', returns: "{'items': [1], 'next': 'b'}" };
const second = { call: "fetch('b')", returns: "{'items': [2], 'next': None}" };
const busy = [
  { call: 'fetch(None)', raises: 'Busy(30)' },
  { call: 'fetch(None)', returns: "Decimal('1.50')" },
];
const URL = 'https://shop.example/orders';
const orders = { request: `GET ${URL}?a=1&b=2`, json: '{"n": 1}' };
const throttled = [{ request: orders.request, status: 429, headers: { 'Retry-After': '600' } }, orders];
const retried = { call: "retrying('/orders?a=1&b=2')", returns: "{'n': 1}", http: throttled };

const TRAFFIC: Case[] = [
  ['an exchange', PASS, { call: 'pages(api)', returns: '[1, 2]', exchange: [first, second] }],
  ['a call too many', 'wrong-api-call', { call: 'pages(api)', returns: '[1]', exchange: [first] }],
  ['a call too few', 'wrong-api-call', { call: "api.fetch(None)['items']", returns: '[1]', exchange: [first, second] }],
  ['a wrong argument', 'wrong-api-call', { call: 'pages(api)', returns: '[2]', exchange: [second] }],
  ['a call where none is expected', 'wrong-api-call', { call: 'pages(api)', returns: '[]' }],
  ['a step that raises', PASS, { call: 'patient(api)', returns: "Decimal('1.50')", exchange: busy, sleeps: [30] }],
  ['a wrong sleep', 'wrong-sleep', { call: 'patient(api)', returns: "Decimal('1.50')", exchange: busy, sleeps: [3] }],
  ['sleep moves the clock', PASS, { call: 'time.sleep(90) or time.time()', returns: '1767225690.0', sleeps: [90] }],
  ['await', PASS, { call: 'await asyncio.gather(later(1, 60), later(2, 5))', returns: '[1, 2]', sleeps: [60, 5] }],
  ['asyncio.run', PASS, { call: 'asyncio.run(later(1, 0.5))', returns: '1' }],
  ['a time-out', PASS, { call: 'await asyncio.wait_for(later(1, 60), 5)', raises: 'TimeoutError', sleeps: [60] }],
  ['a request', PASS, { call: `get('${URL}?b=2&a=1')`, returns: "{'n': 1}", http: [orders] }],
  ['another request', 'wrong-api-call', { call: `get('${URL}?a=2')`, returns: "{'n': 1}", http: [orders] }],
  ['no request', 'wrong-api-call', { call: "{'n': 1}", returns: "{'n': 1}", http: [orders] }],
  [
    'a body and headers',
    PASS,
    {
      call: `get('${URL}', b'{"a":1}', {'X-Key': 'k'})`,
      returns: '[]',
      http: [{ request: `POST ${URL}`, request_json: '{"a": 1}', request_headers: { 'x-key': 'k' }, json: '[]' }],
    },
  ],
  [
    'an error status',
    PASS,
    {
      call: `get('${URL}')`,
      returns: "(429, '7')",
      http: [{ request: `GET ${URL}`, status: 429, headers: { 'Retry-After': '7' } }],
    },
  ],
  ['a retry', PASS, { ...retried, sleeps: [600] }],
  ['a retry after a wrong sleep', 'wrong-sleep', { ...retried, sleeps: [60] }],
  [
    'a redirect',
    PASS,
    {
      call: `get('${URL}')`,
      returns: "{'n': 1}",
      http: [{ request: `GET ${URL}`, status: 302, headers: { Location: '?a=1&b=2' } }, orders],
    },
  ],
  [
    'a refused connection',
    PASS,
    {
      call: `get('${URL}')`,
      raises: 'URLError',
      http: [{ request: `GET ${URL}`, raises: 'ConnectionRefusedError()' }],
    },
  ],
];

export const CASES: Case[] = [...VALUES, ...ENDINGS, ...SURROUNDINGS, ...TRAFFIC];
