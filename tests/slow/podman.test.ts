import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../runner/src/sandbox/docker/engine.ts';
import { openSandbox } from '../../runner/src/sandbox/open.ts';
import { scripted } from '../support/agent.ts';
import { patchdesk, scratch } from '../support/cli.ts';
import { BASE_IMAGE, hasDocker } from '../support/docker.ts';
import { briefly } from '../support/jobs.ts';
import { startModelServer } from '../support/model-server.ts';
import { snapshotOf } from '../support/repository.ts';
import { hasSuites, SUITE_IMAGE } from '../support/suites.ts';
import { sumTasks } from '../support/sum-tasks.ts';

const hasPodman = hasDocker && process.getuid?.() === 0 && spawnSync('podman', ['--version']).status === 0;
if (!hasPodman) console.warn('Skipping the tests on Podman: they need it, root, and Docker for their images.');

const WRITABLE = `
import os

def writable():
    mounts = {line.split()[1] for line in open('/proc/mounts')}
    return sorted(path for path in mounts if os.path.isdir(path) and os.access(path, os.W_OK))
`;

describe.skipIf(!hasPodman)('Podman, on a socket and storage of its own', () => {
  beforeAll(async () => {
    // Podman refuses a runroot of over 50 characters, which a scratch folder's would be.
    const folder = mkdtempSync(join(tmpdir(), 'podman-'));
    const places = ['root', 'runroot', 'tmpdir', 'network-config-dir'].map((flag) => `--${flag}=${join(folder, flag)}`);
    const storage = ['--storage-driver=overlay', '--storage-opt=overlay.skip_mount_home=true'];
    // Podman's usual runtime, crun, refuses a machine that mixes both versions of cgroups.
    const flags = [...places, ...storage, '--runtime=runc', '--cgroup-manager=cgroupfs', '--events-backend=none'];
    for (const image of hasSuites ? [BASE_IMAGE, SUITE_IMAGE] : [BASE_IMAGE]) {
      const input = await buffer(await (await connect()).getImage(image).get());
      execFileSync('podman', [...flags, 'load', '--quiet'], { input });
    }
    const socket = join(folder, 'p.sock');
    const service = spawn('podman', [...flags, 'system', 'service', '--time=0', `unix://${socket}`], { cwd: folder });
    await vi.waitUntil(() => existsSync(socket), 60_000);
    vi.stubEnv('DOCKER_HOST', `unix://${socket}`);
    return async () => {
      const docker = await connect();
      await vi.waitUntil(async () => (await docker.listContainers({ all: true })).length === 0, 60_000);
      vi.unstubAllEnvs();
      service.kill();
      await once(service, 'exit');
      rmSync(folder, { recursive: true, force: true });
    };
  });

  async function open() {
    const sandbox = await openSandbox({ sandbox: 'docker', image: BASE_IMAGE, jobs: 1 });
    onTestFinished(() => sandbox.close());
    return sandbox;
  }

  test("holds all of doctor's probes, and is recorded under its own name", async () => {
    const { code, stdout } = await patchdesk(['doctor', '--sandbox', 'docker', '--image', BASE_IMAGE]);
    expect([code, stdout.match(/ blocked /g)?.length]).toEqual([0, 9]);
    expect(stdout).toMatch(/podman [\d.]+, no inode limit/);
  });

  test('gives a check the writable folders that Docker does, and no more', async () => {
    expect(await briefly(await open(), WRITABLE, ['writable()'])).toEqual([
      "['/dev/mqueue', '/dev/shm', '/project', '/tmp']",
    ]);
  });

  test.runIf(hasSuites)("runs a project's tests", async () => {
    const start = await snapshotOf({ 'test_one.py': 'def test_one():\n    assert 1 + 1 == 2\n' });
    const request = { spec: { image: SUITE_IMAGE }, start };
    const { environments } = await open();
    expect((await environments?.prepare(request))?.engine).toMatch(/^podman/);
    const environment = await environments?.open(request, start);
    const report = `${environment?.scratch}/report.xml`;
    const result = await environment?.execute(`python -m pytest --junitxml=${report}`, {
      seconds: 120,
      collect: [report],
    });
    await environment?.close();
    expect(result).toMatchObject({ end: { kind: 'exited', code: 0 }, log: expect.stringContaining('1 passed') });
    expect(Buffer.from(result?.files.get(report) ?? []).toString()).toContain('name="test_one"');
  });

  test.skipIf(!hasSuites)('runs an agent through its relay, and reads what it left', async () => {
    const server = await startModelServer(() => 'return a + b');
    onTestFinished(() => server.close());
    const { agent } = scripted("write(json.loads(say('Help')[1])['choices'][0]['message']['content'])");
    const flags = ['--agent', agent, '--agent-image', SUITE_IMAGE, '--model', 'm', '--base-url', server.url];
    const { stdout } = await patchdesk(['run', 'tasks', ...flags, '--sandbox', 'wasm'], { cwd: scratch(sumTasks(1)) });
    expect(stdout).toContain('1 run: 1 passed');
  });
});
