import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { executeChecks } from '../../runner/src/checking/execute.ts';
import { connect } from '../../runner/src/sandbox/docker/engine.ts';
import { openDocker } from '../../runner/src/sandbox/docker/open.ts';
import { callsOf, type Sandbox } from '../../runner/src/sandbox/sandbox.ts';
import { patchdesk, scratch } from '../support/cli.ts';
import { BASE_IMAGE, clientImage, hasDocker } from '../support/docker.ts';
import { briefly } from '../support/jobs.ts';
import { taskOf } from '../support/sandboxes.ts';

const SOURCE = `
import asyncio, httpx, pydantic, requests, time
from urllib3.util import Retry
URL = 'https://shop.example/orders'

def patient():
    session = requests.Session()
    session.mount('https://', requests.adapters.HTTPAdapter(max_retries=Retry(3, status_forcelist=[503])))
    return session

async def later():
    async with httpx.AsyncClient(follow_redirects=True) as client:
        return (await client.get(URL)).json()

def retrying(get):
    while (response := get(URL)).status_code == 429:
        time.sleep(int(response.headers['Retry-After']))
    return response.json()

async def retrying_later():
    async with httpx.AsyncClient() as client:
        while (response := await client.get(URL)).status_code == 429:
            await asyncio.sleep(int(response.headers['Retry-After']))
    return response.json()

class Order(pydantic.BaseModel):
    id: str
    lines: list[int] = []
`;
const GET = 'GET https://shop.example/orders';

describe.skipIf(!hasDocker)('an image with packages', () => {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await openDocker({ image: await clientImage(), jobs: 1 });
  });
  afterAll(() => sandbox.close());

  test('requests and httpx speak to the host, with their own retries and redirects', async () => {
    const post = { request: 'POST https://shop.example/orders?page=2', request_json: '{"a": 1}', json: '[1]' };
    const page = { request: GET, json: '[2]' };
    const probes = [
      { call: "requests.post(URL, params={'page': 2}, json={'a': 1}).json()", http: [post] },
      { call: "httpx.post(URL, params={'page': 2}, json={'a': 1}).json()", http: [post] },
      {
        call: 'patient().get(URL).json(), round(__import__("time").monotonic(), 3)',
        freeSleep: true,
        http: [{ request: GET, status: 503, headers: { 'Retry-After': '30' } }, page],
      },
      { call: 'await later()', http: [{ request: GET, status: 307, headers: { Location: '/orders' } }, page] },
      { call: "Order(id='007', lines=['1'])" },
    ];
    expect(await briefly(sandbox, SOURCE, probes)).toEqual([
      '[1]',
      '[1]',
      '([2], 1030.0)',
      '[2]',
      "Order(id='007', lines=[1])",
    ]);
  });

  test.each(['retrying(requests.get)', 'retrying(httpx.get)', 'await retrying_later()'])(
    '%s is held to its requests and its sleeps',
    async (call) => {
      const busy = { request: GET, status: 429, headers: { 'Retry-After': '600' } };
      const check = { call, returns: '[2]', sleeps: [600], http: [busy, { request: GET, json: '[2]' }] };
      const checks = [check, { ...check, sleeps: [60] }, { ...check, http: [busy, { request: `${GET}?page=2` }] }];
      const task = await taskOf({ files: { 'client.py': SOURCE }, setup: 'from client import *', checks });
      const { results } = await executeChecks(task, {}, sandbox);
      expect(results.map(({ reason }) => reason)).toEqual(['as-expected', 'wrong-sleep', 'wrong-api-call']);
    },
  );

  test("a step's error arrives as the library's own", async () => {
    const errors = ['ConnectionResetError()', 'TimeoutError()', 'ConnectionRefusedError()'];
    const probes = ['requests.get(URL)', 'httpx.get(URL)', 'await later()'].flatMap((call) =>
      errors.map((raises) => ({ call, http: [{ request: GET, raises }] })),
    );
    const fromHttpx = ['ReadError', 'ReadTimeout', 'ConnectError'];
    const classes = ['ConnectionError', 'ReadTimeout', 'ConnectionError', ...fromHttpx, ...fromHttpx];
    expect(await briefly(sandbox, SOURCE, probes)).toEqual(classes.map((name) => `raised ${name}`));
  });

  test('the command builds an image that has the packages', async () => {
    const tag = `patchdesk-test-image:${randomUUID()}`;
    const cwd = scratch({ 'my needs.txt': '\ufeffsix==1.16.0\r\nidna; sys_platform == "win32"\r\n' });
    const built = await patchdesk(
      ['image', '--requirements', 'my needs.txt', '--base', BASE_IMAGE, '--tag', tag, '--json'],
      { cwd },
    );
    expect(built.code, built.stderr).toBe(0);
    try {
      expect(built.json()).toMatchObject({ image: tag, digest: (await callsOf(sandbox).prepare(tag)).imageDigest });
      const calls = ['six.__version__', '__import__("idna")'];
      expect(await briefly(sandbox, 'import six', calls, { image: tag })).toEqual([
        "'1.16.0'",
        'raised ModuleNotFoundError',
      ]);
    } finally {
      await sandbox.close();
      await (await connect()).getImage(tag).remove();
    }
  });

  test.each([
    [['--requirements', 'absent.txt'], 'absent.txt'],
    [['--requirements', 'empty.txt'], 'empty.txt names no package'],
    [['--requirements', 'bad.txt', '--tag', 'Not A Tag'], '--tag'],
    [['--requirements', 'bad.txt', '--base', 'a\nRUN b'], 'not the name of an image'],
    [['--requirements', 'bad.txt', '--base', BASE_IMAGE, '--wheels'], 'bad.txt: pip could not fetch'],
  ])('bad input is refused: %j', async (flags, message) => {
    const cwd = scratch({ 'empty.txt': '# nothing\n', 'bad.txt': 'six ==== what\n' });
    const { code, stderr } = await patchdesk(['image', ...flags], { cwd });
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});
