import { expect, test } from 'vitest';
import { callsOf } from '../../../runner/src/sandbox/sandbox.ts';
import { brief, briefly, toJob } from '../../support/jobs.ts';
import { onEachSandbox } from '../../support/sandboxes.ts';

const CLOCK = `
import asyncio, time
from datetime import date, datetime, timezone

def nap():
    started = time.monotonic()
    time.sleep(86400.5)
    return time.monotonic() - started, time.time(), datetime.now(timezone.utc).isoformat(), str(date.today())

async def together():
    started = asyncio.get_running_loop().time()
    await asyncio.gather(asyncio.sleep(30), asyncio.sleep(10))
    return asyncio.get_running_loop().time() - started

def spin():
    deadline = time.time() + 1
    while time.time() < deadline:
        pass

def stubborn():
    while True:
        try:
            time.sleep(1)
        except BaseException:
            pass
`;

const WEB = `
import http.client, json, urllib.request
from urllib.request import Request, urlopen

def post():
    request = Request('https://shop.example/orders?b=2&a=1', b'{"id": 7}', {'X-Key': 'k'})
    with urlopen(request, timeout=3) as response:
        return response.status, response.headers['content-type'], json.load(response)

def status():
    try:
        urlopen('http://shop.example:8080/')
    except urllib.error.HTTPError as error:
        return error.code, error.headers['Retry-After'], error.read()

def twice():
    connection = http.client.HTTPSConnection('shop.example')
    bodies = []
    for body in (None, iter([b'a', b'bc'])):
        connection.request('PUT', '/x', body)
        bodies.append(connection.getresponse().read())
    return bodies
`;

onEachSandbox((sandbox) => {
  test('sleep takes no real time and moves every clock', async () => {
    const calls = ['nap()', 'await together()', 'asyncio.run(together())', 'spin()'];
    const probes = calls.map((call) => ({ call, freeSleep: true, clock: 'still' as const }));
    const seen = await callsOf(sandbox()).execute(toJob(CLOCK, probes));
    expect(seen.map((each) => [brief(each), each.sleeps])).toEqual([
      ["(86400.5, 1767312000.5, '2026-01-02T00:00:00.500000+00:00', '2026-01-02')", [86400.5]],
      ['30.0', [30, 10]],
      ['30.0', [30, 10]],
      ['None', undefined],
    ]);
  });

  test('sleep that is not free counts against the limit, and endless sleep always does', async () => {
    const probes = [
      'time.sleep(4)',
      'time.sleep(6)',
      'stubborn()',
      { call: 'stubborn()', freeSleep: true },
      'await asyncio.wait_for(asyncio.sleep(3600), 1)',
      'time.sleep(-1)',
    ];
    const limited = Array(3).fill('limit time');
    expect(await briefly(sandbox(), CLOCK, probes)).toEqual([
      'None',
      ...limited,
      'raised TimeoutError',
      'raised ValueError',
    ]);
  });

  test('api answers the next expected call and no other', async () => {
    const api = ['fetch(cursor, size=10)', 'async send(*, amount)'];
    const first = { call: 'fetch(None)', returns: "[nan, Decimal('1.0'), time(9, 0)]" };
    const large = { call: 'fetch(1)', returns: `'${'é'.repeat(200_000)}'` };
    const probes = [
      { call: 'api.fetch(size=10, cursor=None)', exchange: [first] },
      { call: 'await api.send(amount=5)', exchange: [{ call: 'send(amount=5)', raises: 'Busy(30)' }] },
      { call: 'api.fetch(None), print("asked"), api.fetch(None), print("answered")', exchange: [first] },
      { call: 'api.fetch(1.0)', exchange: [large] },
      { call: 'len(api.fetch(1))', exchange: [large] },
      { call: 'api.fetch()', exchange: [first] },
      { call: 'api.fetch(None)' },
      { call: 'swallow(api)', exchange: [{ call: 'fetch(1)', raises: 'Missing()' }] },
    ].map((probe) => ({ api, ...probe }));
    const source =
      'import time\nclass Busy(Exception): pass\ndef swallow(api):\n try: api.fetch(1)\n except Exception: pass';
    const seen = await callsOf(sandbox()).execute(toJob(source, probes));
    expect(seen.map((each) => [brief(each), each.calls])).toEqual([
      ["[nan, Decimal('1.0'), time(9, 0, 0, 0)]", ['fetch(size=10, cursor=None)']],
      ['raised Busy', ['send(amount=5)']],
      ['stopped', ['fetch(None)', 'fetch(None)']],
      ['stopped', ['fetch(1.0)']],
      ['200000', ['fetch(1)']],
      ['raised TypeError', undefined],
      ['stopped', ['fetch(None)']],
      ['raised NameError', ['fetch(1)']],
    ]);
    expect(seen[2]?.stdout?.text).toBe('asked\n');
  });

  test('urllib and http.client speak to the host', async () => {
    const home = 'GET https://shop.example/';
    const get = "urlopen('https://shop.example').read()";
    const put = { request: 'PUT https://shop.example/x' };
    const order = { request: 'POST https://shop.example/orders?a=1&b=2', request_headers: { 'x-key': 'k' } };
    const probes = [
      { call: 'post()', http: [{ ...order, request_json: '{"id":7}', status: 201, json: '["é"]' }] },
      {
        call: 'status()',
        http: [
          { request: 'GET http://shop.example:8080/', status: 429, headers: { 'Retry-After': '3' }, body: 'wait' },
        ],
      },
      {
        call: 'twice()',
        http: [
          { ...put, body: '1' },
          { ...put, request_body: 'abc', body: '2' },
        ],
      },
      {
        call: get,
        http: [
          { request: home, status: 302, headers: { Location: '/new' } },
          { request: `${home}new`, body: 'moved' },
        ],
      },
      { call: get, http: [{ request: home, raises: 'ConnectionRefusedError()' }] },
      { call: get, http: [{ request: home, raises: 'ConnectionResetError()' }] },
      { call: get, http: [{ request: `${home}other` }] },
      { call: get, http: [] },
    ];
    const seen = await callsOf(sandbox()).execute(toJob(WEB, probes));
    expect(seen.map(brief)).toEqual([
      "(201, 'application/json', ['é'])",
      "(429, '3', b'wait')",
      "[b'1', b'2']",
      "b'moved'",
      'raised URLError',
      'raised ConnectionResetError',
      'stopped',
      'stopped',
    ]);
    expect(seen[7]?.requests).toMatchObject([{ method: 'GET', url: 'https://shop.example/', body: '' }]);
  });
});
