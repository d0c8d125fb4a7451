import { expect, test } from 'vitest';
import { executeChecks } from '../../../runner/src/checking/execute.ts';
import { callsOf } from '../../../runner/src/sandbox/sandbox.ts';
import { brief, briefly, toJob } from '../../support/jobs.ts';
import { onEachSandbox, taskOf } from '../../support/sandboxes.ts';

const SOURCE = `
import asyncio, os, threading, time
from concurrent.futures import ThreadPoolExecutor

def throttle():
    last = time.monotonic()
    time.sleep(2 - (time.monotonic() - last))

async def in_order():
    woken = []
    async def one(number):
        await asyncio.sleep(1)
        woken.append(number)
    await asyncio.gather(*map(one, range(9)))
    return woken == sorted(woken)

def timed(work):
    start = time.monotonic()
    return work(), round((time.monotonic() - start) / 100)

def side_by_side():
    with ThreadPoolExecutor() as pool:
        return len(list(pool.map(time.sleep, [600] * 3)))

def too_late():
    return ThreadPoolExecutor().submit(time.sleep, 900).exception(timeout=300)

class SandboxGap(Exception): pass
def claim(feature): raise SandboxGap(feature)
`;

const SQL = `
import sqlite3, time

def ask(query):
    return sqlite3.connect(':memory:').execute('select ' + query).fetchone()

def stamped():
    base = sqlite3.dbapi2.connect(':memory:')
    base.executescript("create table t (day, at default current_timestamp); create index i on t (date(day))")
    time.sleep(90)
    base.execute("insert into t (day) values ('2020-02-29')")
    return base.execute("select at, date(day), date(at, '+1 month') from t").fetchone()
`;

onEachSandbox((sandbox) => {
  test("SQLite reads the check's clock", async () => {
    const calls = [
      `ask("date('now'), date(), datetime('NOW', '-1 day'), strftime('%s'), julianday('now'), current_time")`,
      `ask("date('no date'), date(null), strftime(), datetime(0, 'unixepoch')")`,
      { call: 'stamped()', freeSleep: true },
      {
        call: `abs(int(ask("strftime('%s')")[0]) - time.time()) < 60, time.time() > ${Date.now() / 1000}`,
        clock: 'real' as const,
      },
    ];
    expect(await briefly(sandbox(), SQL, calls)).toEqual([
      "('2026-01-01', '2026-01-01', '2025-12-31 00:00:00', '1767225600', 2461041.5, '00:00:00')",
      "(None, None, None, '1970-01-01 00:00:00')",
      "('2026-01-01 00:01:30', '2020-02-29', '2026-02-01')",
      '(True, True)',
    ]);
  });

  test('readings differ, and are the same in every run', async () => {
    const calls = ['time.time_ns(), time.time_ns()', "open('a', 'w').close() or os.path.getmtime('a')"];
    expect(await briefly(sandbox(), SOURCE, calls)).toEqual([
      '(1767225600000000000, 1767225600000001000)',
      '1767225600.0',
    ]);
  });

  test('on a still clock a computed sleep is exact, and equal sleeps end in order', async () => {
    const probes = ['throttle()', 'await in_order()'].map((call) => ({ call, clock: 'still' as const }));
    const [throttled, ordered] = await callsOf(sandbox()).execute(toJob(SOURCE, probes));
    expect([throttled?.sleeps, ordered && brief(ordered)]).toEqual([[2], 'True']);
  });

  test("the real clock is the machine's", async () => {
    const call = '[time.time(), time.sleep(0.05), time.time()][::2]';
    const before = Date.now() / 1000;
    const [text = ''] = await briefly(sandbox(), SOURCE, [{ call, clock: 'real' }]);
    const times = [before, ...JSON.parse(text), Date.now() / 1000 + 0.001];
    expect(times).toEqual(times.toSorted((a, b) => a - b));
    expect(times[2] - times[1]).toBeGreaterThanOrEqual(0.049);
  });

  test('standard input can be opened by name', async () => {
    expect(await briefly(sandbox(), '', [{ call: "open('/dev/stdin').read()", stdin: 'é\n' }])).toEqual(["'é\\n'"]);
  });
});

onEachSandbox(
  (sandbox) => {
    test("a failure that another program's clock explains is inconclusive, and no other is", async () => {
      const setup = `import subprocess, sys, time
age = abs(time.time() - float(subprocess.check_output([sys.executable, '-c', 'import time; print(time.time())'])))`;
      const calls = ['age < 60', 'age < 0', 'time.gmtime().tm_yday == 1'];
      const task = await taskOf({ setup, checks: calls.map((call) => ({ call, returns: 'True' })) });
      const { results } = await executeChecks(task, {}, sandbox());
      expect(results.map(({ status }) => status)).toEqual(['inconclusive', 'failed', 'passed']);
      expect(results[0]?.observation?.end).toMatchObject({ detail: expect.stringContaining('clock = "real"') });
    });

    test("uuid1 reads the check's clock, and not the system library's", async () => {
      const call = '(uuid.uuid1().time - 0x01B21DD213814000) // 10**9';
      expect(await briefly(sandbox(), 'import uuid', [call])).toEqual(['17672256']);
    });

    test('free sleep stays free among threads, which sleep side by side', async () => {
      const calls = [
        'timed(side_by_side)',
        'too_late()',
        'await asyncio.wait_for(asyncio.to_thread(time.sleep, 600), 900)',
      ];
      const probes = calls.map((call) => ({ call, freeSleep: true }));
      expect(await briefly(sandbox(), SOURCE, probes)).toEqual(['(3, 6)', 'raised TimeoutError', 'None']);
    });

    test('a gap that the supervisor cannot confirm is an exception like any other', async () => {
      expect(await briefly(sandbox(), SOURCE, ["claim('room for more threads')"])).toEqual(['raised SandboxGap']);
    });
  },
  ['docker', 'nebius'],
);
