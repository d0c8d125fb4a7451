import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openDocker } from '../../../runner/src/sandbox/docker/open.ts';
import type { Sandbox } from '../../../runner/src/sandbox/sandbox.ts';
import { BASE_IMAGE, hasDocker } from '../../support/docker.ts';
import { briefly } from '../../support/jobs.ts';

const SOURCE = `
import ctypes, os, re, resource, select, socket, threading, time
from concurrent.futures import ThreadPoolExecutor
libc = ctypes.CDLL(None)

def marks_in_memory():
    found = set()
    for line in open('/proc/self/maps').readlines():
        span, rights = line.split()[:2]
        if rights.startswith('rw'):
            start, end = (int(each, 16) for each in span.split('-'))
            found.update(re.findall(rb'mark-[a-z]+-end', ctypes.string_at(start, end - start)))
    return found

def spread(api):
    mark = lambda place: 'mark-' + place + '-end'
    print(mark('stdout'))
    open('/tmp/' + mark('file'), 'w').close()
    libc.prctl(15, mark('name').encode())
    select.select([], [], [], 0.15)
    return api.get(mark('call')) and mark('value')

def litter():
    os.chdir('/tmp')
    for _ in range(1500):
        os.mkdir('deep')
        os.chdir('deep')
    os.chmod('/tmp/deep', 0)
    open('/dev/shm/left', 'w').close()
    open('/dev/mqueue/left', 'w').close()
    if os.fork() == 0:
        os.setsid()
        select.select([], [], [])

def linger():
    server = socket.create_server(('127.0.0.1', 8123))
    client = socket.create_connection(('127.0.0.1', 8123))
    server.accept()[0].close()

def surroundings():
    socket.socket().bind(('127.0.0.1', 8123))
    return (
        [os.listdir(folder) for folder in ('/tmp', '/dev/shm', '/dev/mqueue', '/project')],
        sum(name.isdigit() for name in os.listdir('/proc')),
        libc.shmget(7, 0, 0), os.nice(0), resource.getrlimit(resource.RLIMIT_NOFILE),
    )

def in_children(count, work):
    for _ in range(count):
        if os.fork() == 0:
            work()
    os.wait()

def hold(megabytes):
    held = b'x' * (megabytes << 20)
    select.select([], [], [])
`;

describe.skipIf(!hasDocker)("docker's supervisor", () => {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await openDocker({ image: BASE_IMAGE, jobs: 1 });
  });
  afterAll(() => sandbox.close());

  test('a check inherits no byte of what an earlier one was sent or said', async () => {
    const exchange = [{ call: "get('mark-call-end')", returns: "'mark-answer-end'" }];
    const probes = [
      { call: "'mark-input-end' and spread(api)", api: ['get(key)'], exchange },
      'marks_in_memory() # mark-own-end',
    ];
    expect(await briefly(sandbox, SOURCE, probes)).toEqual(["'mark-value-end'", "{b'mark-own-end'}"]);
  });

  test.each([
    'litter()',
    'linger()',
    'libc.shmget(7, 4096, 0o1666) < 0 or None',
    'os.setpriority(os.PRIO_PROCESS, 1, 19)',
    'resource.prlimit(1, resource.RLIMIT_NOFILE, (200, 200)) and None',
  ])('nothing is left of %s', async (call) => {
    const [before, done, after] = await briefly(sandbox, SOURCE, ['surroundings()', call, 'surroundings()']);
    expect(before).toMatch(/^\(\[\[\], \[\], \[\], \['client.py'\]\], 2, -1, /);
    expect([done, after]).toEqual(['None', before]);
  });

  test("time and memory are summed over a check's processes", async () => {
    const limits = { seconds: 0.4, memory_mb: 64 };
    expect(await briefly(sandbox, SOURCE, ['in_children(2, lambda: sum(range(10 ** 12)))'], { limits })).toEqual([
      'limit time',
    ]);
    const calls = ['in_children(3, lambda: hold(40))', 'hold(80)', "len(b'x' * (40 << 20))"];
    const seen = await briefly(sandbox, SOURCE, calls, { limits: { ...limits, seconds: 5 } });
    expect(seen).toEqual(['limit memory', 'limit memory', '41943040']);
  });

  test('threads work, and their time-outs end', async () => {
    const calls = [
      'sum(ThreadPoolExecutor(32).map(lambda n: time.sleep(0.01) or n, range(64)))',
      "__import__('queue').Queue().get(timeout=0.05)",
    ];
    expect(await briefly(sandbox, SOURCE, calls)).toEqual(['2016', 'raised Empty']);
  });
});
