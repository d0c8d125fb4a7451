import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../../runner/src/sandbox/docker/engine.ts';
import { patchdesk, scratch, startPatchdesk } from '../../support/cli.ts';
import { BASE_IMAGE, hasDocker } from '../../support/docker.ts';
import { oneCheckTask } from '../../support/sandboxes.ts';
import { BLOCKS, SOON, startProxy } from './proxy.ts';
import { startRegistry } from './registry.ts';

/** Starts a campaign behind a proxy of its own, and waits until its one answer blocks in a container. */
async function startBlocked() {
  const proxy = await startProxy();
  const cwd = scratch({ 'answers.jsonl': JSON.stringify({ task: 'task', source: `${BLOCKS}\n` }) });
  const task = oneCheckTask({ top: 'setup = "import a"' });
  const flags = ['--answers', 'answers.jsonl', '--sandbox', 'docker', '--image', BASE_IMAGE, '--jobs', '1', '--json'];
  const runner = startPatchdesk(['run', task, ...flags], { cwd, env: { DOCKER_HOST: proxy.host } });
  onTestFinished(() => {
    runner.child.kill('SIGKILL');
    proxy.stop();
  });
  await vi.waitUntil(() => proxy.hasSent(`"a.py":"${BLOCKS}`) || runner.child.exitCode !== null, SOON);
  expect(await proxy.living(), runner.output.stderr).not.toEqual([]);
  return { ...runner, proxy, areAllGone: () => vi.waitUntil(async () => (await proxy.living()).length === 0, SOON) };
}

describe.skipIf(!hasDocker)('a command on docker', () => {
  /** Checks a task that would pass, on an image of a registry that the test sets up. */
  async function checkOnImage(name: string) {
    const registry = await startRegistry();
    onTestFinished(registry.stop);
    const image = `${registry.host}/${name}`;
    const ended = await patchdesk(['check', oneCheckTask(), '--sandbox', 'docker', '--image', image, '--json']);
    expect([ended.code, ended.json().outcome]).toEqual([3, 'error']);
    return { image, said: ended.stdout + ended.stderr };
  }

  test('an image that cannot be had is named as the cause', async () => {
    const { image, said } = await checkOnImage('absent:1');
    expect(said).toContain(`does not have the image ${image} and could not pull it`);
  });

  // Elsewhere the engine runs in a virtual machine, whose loopback is not the test's.
  test.runIf(process.platform === 'linux')(
    'a missing image is pulled, and one without Python is an error',
    async () => {
      const { image, said } = await checkOnImage('empty');
      await (await connect()).getImage(image).remove({ force: true });
      expect(said).toContain(`Pulling the image ${image}.`);
      expect(said).toContain('The image needs python3');
    },
  );

  test('an engine that dies midway is an error with its cause', async () => {
    const { proxy, ended, areAllGone } = await startBlocked();
    proxy.stop();
    const { code, json } = await ended;
    expect([code, json().runs]).toMatchObject([3, [{ attempts: [{ outcome: 'error', reason: 'engine-down' }] }]]);
    await areAllGone();
  });

  test('a container that is killed is an error with its cause', async () => {
    const { proxy, ended } = await startBlocked();
    for (const id of await proxy.living()) await proxy.docker.getContainer(id).kill();
    const { code, json } = await ended;
    expect([code, json().runs]).toMatchObject([3, [{ attempts: [{ outcome: 'error', reason: 'sandbox-lost' }] }]]);
  });

  test("an interrupted campaign removes only its own containers, and a killed one's end by themselves", async () => {
    const [interrupted, killed] = await Promise.all([startBlocked(), startBlocked()]);
    const others = await killed.proxy.living();
    interrupted.child.kill('SIGINT');
    expect((await interrupted.ended).code).toBe(3);
    expect(await interrupted.proxy.living()).toEqual([]);
    expect([await killed.proxy.living(), killed.child.exitCode]).toEqual([others, null]);
    killed.child.kill('SIGKILL');
    await killed.areAllGone();
  });

  test("replay asks before it pulls a stranger's image, and says when its runtime is another", async () => {
    const registry = await startRegistry();
    onTestFinished(registry.stop);
    const [cwd, image] = [scratch(), `${registry.host}/theirs:1`];
    const stranger = { cwd, env: { XDG_CONFIG_HOME: scratch() } };
    const answers = scratch({ 'answers.jsonl': JSON.stringify({ task: 'task', source: 'x = 1\n' }) });
    const task = oneCheckTask({ top: `image = "${image}"` });
    await patchdesk(['run', task, '--answers', `${answers}/answers.jsonl`, '--sandbox', 'wasm'], stranger);
    await patchdesk(['publish'], stranger);

    const asked = await patchdesk(['replay', 'evidence', '--sandbox', 'docker'], { cwd, input: 'n\n' });
    expect([asked.code, asked.stderr]).toEqual([2, expect.stringContaining(`${image}, which would be pulled`)]);
    expect(registry.paths).toEqual([]);

    await (await connect()).getImage(BASE_IMAGE).tag({ repo: `${registry.host}/theirs`, tag: '1' });
    const replayed = await patchdesk(['replay', 'evidence', '--sandbox', 'docker'], { cwd });
    await (await connect()).getImage(image).remove();
    expect([replayed.code, replayed.stderr]).toEqual([0, expect.stringContaining('sandbox wasm then, docker now')]);
  });
});
