import { describe, expect, test } from 'vitest';
import { patchdesk } from '../../support/cli.ts';
import { BASE_IMAGE, hasDocker, NO_ENGINE } from '../../support/docker.ts';
import { oneCheckTask } from '../../support/sandboxes.ts';

describe('auto', () => {
  test('takes wasm without an engine, and says so on standard error', async () => {
    const ended = await patchdesk(['check', oneCheckTask(), '--json'], { env: NO_ENGINE });
    expect(ended.stderr).toMatch(/^Sandbox: wasm, as no Docker engine answers at .*absent\.sock\.\n$/);
    expect(ended.json().outcome).toBe('passed');
  });

  test("says that wasm lacks the packages of a task's image", async () => {
    const ended = await patchdesk(['check', oneCheckTask({ top: 'image = "mine:1"' })], { env: NO_ENGINE });
    expect(ended.stderr).toContain('not the packages of mine:1');
  });

  test.skipIf(!hasDocker)("takes Docker for a task's own image, even where the default image is missing", async () => {
    const task = oneCheckTask({ top: `image = "${BASE_IMAGE}"`, call: "int(__import__('sys').platform == 'linux')" });
    const ended = await patchdesk(['check', task, '--image', 'patchdesk-absent:0']);
    expect([ended.code, ended.stderr]).toEqual([0, `Sandbox: docker, with the image ${BASE_IMAGE}.\n`]);
  });

  test.skipIf(!hasDocker)('pulls nothing', async () => {
    const ended = await patchdesk(['check', oneCheckTask()], { env: { PATCHDESK_IMAGE: 'patchdesk-absent:0' } });
    expect(ended.stderr).toMatch(/^Sandbox: wasm, as Docker does not have the image patchdesk-absent:0\./);
    expect(ended.code).toBe(0);
  });
});

test('a sandbox that is named is never replaced', async () => {
  const ended = await patchdesk(['check', oneCheckTask(), '--sandbox', 'docker', '--json'], { env: NO_ENGINE });
  expect([ended.code, ended.json().outcome]).toEqual([3, 'error']);
  expect(ended.stdout).toMatch(/The Docker engine at .*absent\.sock does not answer/);
});

test.each([
  [['--sandbox', 'podman'], 'auto, wasm, docker, nebius, queue'],
  [['--jobs', '0'], 'whole number from 1'],
  [['--queue', 'anything'], '--queue needs --sandbox queue'],
])('%j is refused', async (flags, message) => {
  const ended = await patchdesk(['check', oneCheckTask(), ...flags], { env: NO_ENGINE });
  expect([ended.code, ended.stderr]).toEqual([2, expect.stringContaining(message)]);
});
