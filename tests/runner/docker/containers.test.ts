import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openDocker } from '../../../runner/src/sandbox/docker/open.ts';
import { callsOf } from '../../../runner/src/sandbox/sandbox.ts';
import { BASE_IMAGE, hasDocker } from '../../support/docker.ts';
import { brief, briefly, toJob } from '../../support/jobs.ts';
import { BLOCKS, SOON, startProxy } from './proxy.ts';

const PATIENT = { limits: { seconds: 600, memory_mb: 256 } };

/** Waits for 0.6 s in short steps, and says whether one of them took longer than the check's whole limit. */
const WATCHFUL = `
import os, select

def was_paused():
    longest = 0
    for _ in range(10):
        before = os.times().elapsed
        select.select([], [], [], 0.06)
        longest = max(longest, os.times().elapsed - before)
    return longest > 1.4
`;

async function openProxied(jobs = 1) {
  const proxy = await startProxy();
  vi.stubEnv('DOCKER_HOST', proxy.host);
  const sandbox = await openDocker({ image: BASE_IMAGE, jobs });
  vi.unstubAllEnvs();
  onTestFinished(() => sandbox.close().then(proxy.stop));
  return { proxy, sandbox, isBlocked: () => vi.waitUntil(() => proxy.hasSent(BLOCKS), SOON) };
}

describe.skipIf(!hasDocker)("docker's containers", () => {
  test('a killed container loses the check that it was running, and the rest go on in a new one', async () => {
    const { proxy, sandbox, isBlocked } = await openProxied();
    const running = callsOf(sandbox).execute(toJob('', [BLOCKS, '2'], PATIENT));
    await isBlocked();
    await proxy.docker.getContainer(proxy.ids[0] ?? '').kill();
    expect((await running).map(brief)).toEqual(['fault sandbox-lost', '2']);
  });

  test('an abort ends the running and the waiting checks, and closing leaves no container', async () => {
    const { proxy, sandbox, isBlocked } = await openProxied();
    const stop = new AbortController();
    const running = callsOf(sandbox).execute(toJob('', [BLOCKS, '2'], PATIENT), { signal: stop.signal });
    await isBlocked();
    stop.abort();
    expect((await running).map(brief)).toEqual(['fault interrupted', 'fault interrupted']);
    await sandbox.close();
    expect(await proxy.living()).toEqual([]);
  });

  test("a job's slow checks spread over containers, which start only when they are needed", async () => {
    const { proxy, sandbox } = await openProxied(2);
    await briefly(sandbox, '', ['1']);
    expect(proxy.ids).toHaveLength(1);
    const limits = { seconds: 0.5, memory_mb: 256 };
    expect(await briefly(sandbox, '', [BLOCKS, BLOCKS], { limits })).toEqual(['limit time', 'limit time']);
    await vi.waitUntil(() => proxy.ids.length === 2, SOON);
  });

  test('the engine holds a container to every limit', async () => {
    const { proxy, sandbox } = await openProxied();
    const runtime = await callsOf(sandbox).prepare();
    const { Config, HostConfig, Mounts, Image } = await proxy.docker.getContainer(proxy.ids[0] ?? '').inspect();
    expect([Config.User, Mounts, Image]).toEqual(['65534:65534', [], runtime.imageDigest]);
    expect(HostConfig).toMatchObject({ NetworkMode: 'none', ReadonlyRootfs: true, PidsLimit: 64, NanoCpus: 1e9 });
    const status =
      "[line.split()[1] for line in open('/proc/self/status') if line.startswith(('CapBnd', 'NoNewPrivs'))]";
    expect(await briefly(sandbox, '', [status])).toEqual(["['0000000000000000', '1']"]);
  });

  test('a check that is held up from outside is not charged for it', async () => {
    const { proxy, sandbox } = await openProxied();
    await callsOf(sandbox).prepare();
    const container = proxy.docker.getContainer(proxy.ids[0] ?? '');
    /** Returns null if the pause missed the check, which shows nothing. */
    async function pauseMidway() {
      const running = briefly(sandbox, WATCHFUL, ['was_paused()'], { limits: { seconds: 1, memory_mb: 256 } });
      await sleep(150);
      await container.pause();
      await sleep(1500);
      await container.unpause();
      const [ending] = await running;
      return ending === 'False' ? null : ending;
    }
    // A check that is runnable just as it wakes is excused anyway, so one pause could hide a fault of the meter.
    for (const _ of [1, 2, 3]) expect(await vi.waitUntil(pauseMidway, SOON)).toBe('True');
  });
});
