import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { whyNoDocker } from '../../../runner/src/sandbox/docker/engine.ts';
import { openDocker } from '../../../runner/src/sandbox/docker/open.ts';
import { scratch, startPatchdesk } from '../../support/cli.ts';
import { BASE_IMAGE, hasDocker } from '../../support/docker.ts';
import { brief, briefly, toJob } from '../../support/jobs.ts';
import { startProxy } from './proxy.ts';

const BLOCKS = "__import__('select').select([], [], [])";
const PATIENT = { limits: { seconds: 600, memory_mb: 256 } };
const SOON = { timeout: 60_000, interval: 100 };

afterEach(() => vi.unstubAllEnvs());

async function openProxied(jobs = 1) {
  const proxy = await startProxy();
  vi.stubEnv('DOCKER_HOST', proxy.host);
  const sandbox = await openDocker({ image: BASE_IMAGE, jobs });
  vi.unstubAllEnvs();
  onTestFinished(() => sandbox.close().then(proxy.stop));
  return { proxy, sandbox, isBlocked: () => vi.waitUntil(() => proxy.hasSent(BLOCKS), SOON) };
}

test('an engine that is down is named as the cause', async () => {
  vi.stubEnv('DOCKER_HOST', `unix://${scratch()}/absent.sock`);
  expect(await whyNoDocker()).toMatch(/no Docker engine answers at .*absent\.sock/);
  const sandbox = await openDocker({ jobs: 1 });
  await expect(sandbox.execute(toJob('', ['1']))).rejects.toMatchObject({ reason: 'engine-down' });
  await sandbox.close();
});

describe.skipIf(!hasDocker)('with an engine', () => {
  test('an image that cannot be had is named as the cause', async () => {
    const { sandbox } = await openProxied();
    const image = '127.0.0.1:1/absent:1';
    expect(await whyNoDocker(image)).toContain('does not have');
    await expect(sandbox.prepare(image)).rejects.toMatchObject({ reason: 'image-missing' });
  });

  test('an engine that dies midway is an error, not a result', async () => {
    const { proxy, sandbox, isBlocked } = await openProxied();
    const running = sandbox.execute(toJob('', [BLOCKS], PATIENT));
    await isBlocked();
    proxy.stop();
    await expect(running).rejects.toMatchObject({ reason: 'engine-down' });
    await vi.waitUntil(async () => (await proxy.living()).length === 0, SOON);
  });

  test('a killed container loses the check that it was running, and the rest go on in a new one', async () => {
    const { proxy, sandbox, isBlocked } = await openProxied();
    const running = sandbox.execute(toJob('', [BLOCKS, '2'], PATIENT));
    await isBlocked();
    await proxy.docker.getContainer(proxy.ids[0] ?? '').kill();
    expect((await running).map(brief)).toEqual(['fault sandbox-lost', '2']);
  });

  test('of two runners, the one that is interrupted removes only its own containers', async () => {
    const [one, other] = [await openProxied(), await openProxied()];
    await other.sandbox.prepare();
    const stop = new AbortController();
    const running = one.sandbox.execute(toJob('', [BLOCKS, '2'], PATIENT), { signal: stop.signal });
    await one.isBlocked();
    stop.abort();
    expect((await running).map(brief)).toEqual(['fault interrupted', 'fault interrupted']);
    await one.sandbox.close();
    expect(await one.proxy.living()).toEqual([]);
    expect(await briefly(other.sandbox, '', ['3'])).toEqual(['3']);
    expect(other.proxy.ids).toHaveLength(1);
  });

  test('after SIGKILL of the runner, its containers end by themselves', async () => {
    const proxy = await startProxy();
    onTestFinished(proxy.stop);
    const task = scratch({
      'slow/start/a.py': '',
      'slow/task.toml': `title = "t"\nrequest = "r"\neditable = ["a.py"]\n[limits]\nseconds = 300\n[requirements]\nr = "r"
[[checks]]\nid = "c"\ncovers = ["r"]\ncall = "${BLOCKS}"\nreturns = "1"`,
    });
    const flags = ['--sandbox', 'docker', '--image', BASE_IMAGE];
    const runner = startPatchdesk(['check', `${task}/slow`, ...flags], { env: { DOCKER_HOST: proxy.host } });
    await vi.waitUntil(() => proxy.hasSent(BLOCKS) || runner.child.exitCode !== null, SOON);
    expect(await proxy.living(), runner.output.stderr).not.toEqual([]);
    runner.child.kill('SIGKILL');
    await vi.waitUntil(async () => (await proxy.living()).length === 0, SOON);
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
    const runtime = await sandbox.prepare();
    const { Config, HostConfig, Mounts, Image } = await proxy.docker.getContainer(proxy.ids[0] ?? '').inspect();
    expect([Config.User, Mounts, Image]).toEqual(['65534:65534', [], runtime.imageDigest]);
    expect(HostConfig).toMatchObject({ NetworkMode: 'none', ReadonlyRootfs: true, PidsLimit: 64, NanoCpus: 1e9 });
    const status =
      "[line.split()[1] for line in open('/proc/self/status') if line.startswith(('CapBnd', 'NoNewPrivs'))]";
    expect(await briefly(sandbox, '', [status])).toEqual(["['0000000000000000', '1']"]);
  });

  test('a check that is held up from outside is not charged for it', async () => {
    const { proxy, sandbox } = await openProxied();
    const call = "__import__('select').select([], [], [], 0.3) and 'done'";
    const running = sandbox.execute(toJob('', [call], { limits: { seconds: 1, memory_mb: 256 } }));
    await vi.waitUntil(() => proxy.hasSent(call), { ...SOON, interval: 5 });
    const container = proxy.docker.getContainer(proxy.ids[0] ?? '');
    await container.pause();
    await new Promise((resolve) => setTimeout(resolve, 1500));
    await container.unpause();
    expect((await running).map(brief)).toEqual(["'done'"]);
  });
});
