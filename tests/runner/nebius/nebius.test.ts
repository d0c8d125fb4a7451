import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { openNebius } from '../../../runner/src/sandbox/nebius/open.ts';
import { callsOf, type OperationLog, type Sandbox } from '../../../runner/src/sandbox/sandbox.ts';
import { BASE_IMAGE, hasDocker } from '../../support/docker.ts';
import { brief, briefly, toJob } from '../../support/jobs.ts';
import { type Answer, startNebiusServer } from '../../support/nebius-server.ts';

const server = await startNebiusServer();
const open = () => openNebius({ image: BASE_IMAGE, jobs: 1, allowPaid: true });
const countSpawns = () => server.routes.filter((route) => route === 'POST /instances').length;

function answerOn(prefix: string, answer: (serve: () => Promise<Answer>) => Promise<Answer | 'drop'>) {
  server.interfere = (route, serve) => (route.startsWith(prefix) ? answer(serve) : serve());
}

function openLog(stored: ReturnType<OperationLog['recall']> = null): OperationLog {
  let state = stored;
  return {
    recall: () => state,
    sending: () => {
      state = 'unknown';
    },
    started: (id) => {
      state = { id };
    },
  };
}

beforeAll(() => void Object.assign(process.env, server.env));
afterAll(() => server.close());
afterEach(() => {
  vi.unstubAllEnvs();
  server.interfere = (_, serve) => serve();
  server.hasAccess = true;
  server.routes.length = 0;
});

test('nothing is sent without --allow-paid, a project, or a safe address', async () => {
  await expect(openNebius({ jobs: 1 })).rejects.toThrow('--allow-paid');
  vi.stubEnv('NEBIUS_PROJECT_ID', '');
  await expect(open()).rejects.toThrow('NEBIUS_PROJECT_ID');
  vi.stubEnv('NEBIUS_SANDBOX_URL', 'not an address');
  await expect(open()).rejects.toThrow('NEBIUS_SANDBOX_URL');
  expect(server.routes).toEqual([]);
});

test("the key's own limit on instances is kept", async () => {
  const body = { permissions: { spawn: true }, limits: { instance_max_concurrency: 3 } };
  server.interfere = async (route) => (route === 'GET /whoami' ? { status: 200, body } : { status: 403 });
  const sandbox = await openNebius({ image: BASE_IMAGE, jobs: 40, allowPaid: true });
  await expect(callsOf(sandbox).prepare()).rejects.toMatchObject({ reason: 'service-refused' });
  expect(sandbox.jobs).toBe(3);
});

test('a key without access is found out before any spawn', async () => {
  server.hasAccess = false;
  await expect(callsOf(await open()).prepare()).rejects.toMatchObject({ reason: 'no-permission' });
  expect(server.routes).toEqual(['GET /whoami']);
});

test('a key that the service echoes stays out of the message', async () => {
  vi.stubEnv('NEBIUS_API_KEY', 'a-wrong-key-123');
  await expect(callsOf(await open()).prepare()).rejects.toThrow(/status 401, .*Bearer \[key removed\]/);
});

test.each([{ size: 1 }, { sha256: '0'.repeat(64) }])('an upload that comes back with %j is not run', async (change) => {
  answerOn('POST /files', async (serve) => ({ status: 201, body: { ...(await serve()).body, ...change } }));
  server.files.clear();
  await expect(callsOf(await open()).prepare()).rejects.toMatchObject({ reason: 'upload-mismatch' });
  expect(countSpawns()).toBe(0);
});

describe.skipIf(!hasDocker)('with instances that really run', () => {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await open();
    await callsOf(sandbox).prepare();
    server.routes.length = 0;
  });
  afterAll(() => sandbox.close());

  test('a spawn is confined and pinned, and no upload holds anything of the task', async () => {
    const calls = [
      'os.getuid()',
      'os.getuid()',
      "'NEBIUS_API_KEY' in os.environ",
      "open('/proc/%d/mem' % os.getppid())",
    ];
    const seen = await briefly(sandbox, 'import os # private-source', calls);
    expect(seen).toEqual(['20000', '20001', 'False', 'raised PermissionError']);
    const image = (await callsOf(sandbox).prepare()).imageDigest;
    expect(server.spawns.at(-1)).toMatchObject({
      image,
      networking: { enabled: false },
      disposable: true,
      shell: false,
      timeout: 20,
    });
    expect([...server.files.values()].join()).not.toContain('private-source');
  });

  test('the instance answers only the expected step, and the host has the last word', async () => {
    const api = ['get(key, size=10)'];
    const page = (call: string) => [{ call, returns: "'secret'" }];
    const http = [{ request: 'GET https://shop.example/?a=1&b=2', body: 'secret' }];
    const probes = [
      { api, call: "api.get(size=10, key={'b': 1, 'a': -2.0})", exchange: page("get({'a': -2.0, 'b': 1})") },
      { call: "urlopen('https://SHOP.example:443?b=2&a=1').read()", http },
      { api, call: 'print(api.get(True))', exchange: page('get(1)') },
      { api, call: 'print(api.get(date(2026, 1, 2)))', exchange: page('get(date(2026, 1, 1))') },
      { call: "print(urlopen('https://shop.example/?a=1').read())", http },
    ];
    const seen = await callsOf(sandbox).execute(
      toJob('from datetime import date\nfrom urllib.request import urlopen', probes),
    );
    expect(seen.map(brief)).toEqual(["'secret'", "b'secret'", 'stopped', 'stopped', 'stopped']);
    expect(JSON.stringify(seen.slice(2))).not.toContain('secret');
  });

  test('after a doubtful check, the rest run in another instance', async () => {
    const calls = ['libc.shmget(7, 4096, 0o1666) >= 0', 'libc.shmget(7, 0, 0)'];
    expect(await briefly(sandbox, 'import ctypes\nlibc = ctypes.CDLL(None)', calls)).toEqual(['True', '-1']);
    expect(countSpawns()).toBe(2);
  });

  test.each(['drop' as const, { status: 502 }])(
    'a spawn whose reply is %j is uncertain, and never repeated',
    async (reply) => {
      answerOn('POST /instances', async () => reply);
      const operation = openLog();
      for (const _ of ['first', 'resumed']) {
        expect((await callsOf(sandbox).execute(toJob('', ['1']), { operation })).map(brief)).toEqual([
          'fault spawn-uncertain',
        ]);
      }
      expect(countSpawns()).toBe(1);
    },
  );

  test('a spawn that was turned away is sent again, and a stored operation is read rather than repeated', async () => {
    answerOn('POST /instances', async (serve) =>
      countSpawns() === 1 ? { status: 429, headers: { 'retry-after': '0.1' } } : serve(),
    );
    const operation = openLog();
    for (const _ of ['first', 'resumed']) {
      expect((await callsOf(sandbox).execute(toJob('', ['1']), { operation })).map(brief)).toEqual(['1']);
    }
    expect((await callsOf(sandbox).execute(toJob('', ['2']), { operation })).map(brief)).toEqual(['fault harness']);
    expect(countSpawns()).toBe(2);
  });

  test('SUCCESS is no success with a time-out, a signal, a bad exit or a cut report', async () => {
    const operation = openLog();
    const run = async () => (await callsOf(sandbox).execute(toJob('', ['1']), { operation })).map(brief);
    expect(await run()).toEqual(['1']);
    for (const [from, to, fault] of [
      ['"timed_out":false', '"timed_out":true', 'busy-host'],
      ['"signal":-1', '"signal":9', 'sandbox-lost'],
      ['"exit_code":0', '"exit_code":1', 'harness'],
      ['"truncated":false', '"truncated":true', 'harness'],
      ['SUCCESS', 'FAILED', 'sandbox-lost'],
    ] as const) {
      answerOn('GET /operations', async (serve) => ({
        status: 200,
        body: JSON.parse(JSON.stringify((await serve()).body).replace(from, to)),
      }));
      expect(await run()).toEqual([`fault ${fault}`]);
    }
  });

  test('an interrupt cancels the operation', async () => {
    const stop = new AbortController();
    answerOn('GET /operations', (serve) => serve().finally(() => stop.abort()));
    const job = toJob('import select', ['select.select([], [], [])'], { limits: { seconds: 60, memory_mb: 256 } });
    expect((await callsOf(sandbox).execute(job, { signal: stop.signal })).map(brief)).toEqual(['fault interrupted']);
    const last = [...server.operations.values()].at(-1);
    await last?.ended;
    expect(last?.state.status).toBe('CANCELLED');
  });
});
