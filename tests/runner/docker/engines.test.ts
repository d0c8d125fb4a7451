import { hash } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { Readable } from 'node:stream';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { openSandbox } from '../../../runner/src/index.ts';
import { loginFor } from '../../../runner/src/sandbox/docker/config.ts';
import { connect, whyNoDocker } from '../../../runner/src/sandbox/docker/engine.ts';
import { followEvents, obtainImage } from '../../../runner/src/sandbox/docker/images.ts';
import { callsOf } from '../../../runner/src/sandbox/sandbox.ts';
import { events } from '../../../runner/src/system/events.ts';
import { scratch } from '../../support/cli.ts';
import { BASE_IMAGE, hasDocker, NO_ENGINE } from '../../support/docker.ts';
import { briefly } from '../../support/jobs.ts';
import { type Alteration, startAlteredEngine } from './altered-engine.ts';
import { startRegistry } from './registry.ts';

const NO_CPU =
  'NanoCPUs can not be set, as your kernel does not support CPU CFS scheduler or the cgroup is not mounted';
const unsupported = (what: string, so: string) => ({
  created: {
    Warnings: [`Your kernel does not support ${what} limit capabilities or the cgroup is not mounted. ${so}`],
  },
});

afterEach(() => {
  vi.unstubAllEnvs();
});

function listen() {
  const notices: string[] = [];
  const onNotice = (text: string) => void notices.push(text);
  events.on('notice', onNotice);
  onTestFinished(() => void events.off('notice', onNotice));
  return () => notices.join('\n');
}

async function open(alteration: Alteration) {
  const engine = await startAlteredEngine(alteration);
  vi.stubEnv('DOCKER_HOST', engine.host);
  const notes = listen();
  const sandbox = await openSandbox({ sandbox: 'docker', image: BASE_IMAGE, jobs: 1 });
  onTestFinished(() => sandbox.close());
  return { sandbox, lines: engine.lines, notes };
}

function useConfig(config: object | string, files: Record<string, string> = {}) {
  const folder = scratch({ 'config.json': typeof config === 'string' ? config : JSON.stringify(config), ...files });
  vi.stubEnv('DOCKER_CONFIG', folder);
  return folder;
}

const contextFile = (name: string, Host: string) => ({
  [`contexts/meta/${hash('sha256', name)}/meta.json`]: JSON.stringify({ Name: name, Endpoints: { docker: { Host } } }),
});

describe.skipIf(!hasDocker)('another kind of engine', () => {
  test.each<[string, Alteration]>([
    ['inode', { refuse: [/nr_inodes/, 'unknown mount option "nr_inodes=8192": invalid mount option'] }],
    ['CPU', { refuse: [/NanoCpus/, NO_CPU] }],
    ['CPU', { info: { CpuCfsQuota: false }, refuse: [/NanoCpus/, 'It was asked all the same.'] }],
    ['swap', unsupported('swap', 'Memory limited without swap.')],
  ])('runs checks with no %s limit, and records that', async (name, alteration) => {
    const { sandbox, notes } = await open(alteration);
    expect((await callsOf(sandbox).prepare()).engine).toContain(`, no ${name} limit`);
    expect(await briefly(sandbox, '', ['1 + 1'])).toEqual(['2']);
    expect(notes().includes(`enforces no ${name} limit`)).toBe(name !== 'inode');
  });

  test.each<[string, Alteration]>([
    ['memory', unsupported('memory', 'Limitation discarded.')],
    ['process', unsupported('PIDs', 'PIDs limit discarded.')],
    ['memory or process', { info: { MemoryLimit: false, PidsLimit: false } }],
    ['memory or process', { granted: { Memory: 0, PidsLimit: 0 } }],
  ])('starts nothing with no %s limit', async (name, alteration) => {
    const { sandbox, lines } = await open(alteration);
    const message = expect.stringMatching(`enforces no ${name} limit.*cgroup v2`);
    await expect(callsOf(sandbox).prepare()).rejects.toMatchObject({ reason: 'limit-dropped', message });
    expect(lines).not.toContain('POST /containers//start');
    expect(lines.includes('DELETE /containers/')).toBe(lines.includes('POST /containers/create'));
  });

  test("gives its own refusal as the cause, and the image's Python is not blamed", async () => {
    const { sandbox } = await open({ refuse: [/./, 'no space left on device'] });
    await expect(callsOf(sandbox).prepare()).rejects.toThrow(
      /no space left on device\nThat is the engine's refusal[^\n]*$/,
    );
  });
});

test('an engine behind SSH is greeted as one, though that code loads late', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  vi.stubEnv('DOCKER_HOST', `ssh://me@127.0.0.1:${(server.address() as AddressInfo).port}`);
  const [connection, refusal] = [once(server, 'connection'), whyNoDocker()];
  const [socket] = await connection;
  expect(String(await once(socket, 'data'))).toMatch(/^SSH-2\.0/);
  socket.destroy();
  expect(await refusal).toContain('no Docker engine answers');
});

describe.skipIf(!hasDocker)("Docker's own settings", () => {
  test('the current context is used, below DOCKER_CONTEXT and DOCKER_HOST', async () => {
    const engine = await startAlteredEngine({});
    const contexts = { ...contextFile('mine', engine.host), ...contextFile('gone', NO_ENGINE.DOCKER_HOST) };
    useConfig(`\ufeff{"currentContext": "mine"}\r\n`, contexts);
    vi.stubEnv('DOCKER_HOST', '');
    vi.stubEnv('DOCKER_CONTEXT', '');
    expect(await whyNoDocker(BASE_IMAGE)).toBeNull();
    await (await connect()).ping();
    expect(engine.lines).toContain('GET /_ping');
    vi.stubEnv('DOCKER_CONTEXT', 'gone');
    expect(await whyNoDocker(BASE_IMAGE)).toContain('absent.sock (the context gone)');
    vi.stubEnv('DOCKER_CONTEXT', 'unknown');
    await expect(connect()).rejects.toThrow('The Docker context "unknown" is not defined');
    vi.stubEnv('DOCKER_HOST', engine.host);
    expect(await whyNoDocker(BASE_IMAGE)).toBeNull();
  });

  // Elsewhere the engine runs in a virtual machine, whose loopback is not the test's.
  test.runIf(process.platform === 'linux')('a private image is pulled with the stored login', async () => {
    const [docker, registry] = [await connect(), await startRegistry('me:pass:word')];
    onTestFinished(registry.stop);
    const image = `${registry.host}/empty`;
    const pull = () => obtainImage(docker, image).then(() => docker.getImage(image).remove({ force: true }));
    const auth = btoa('me:pass:word');
    useConfig({ auths: { 'other.invalid': { auth } } });
    await expect(pull()).rejects.toThrow(/no basic auth credentials.*docker login/s);
    useConfig({ auths: { [`https://${registry.host}/v2/`]: { auth } } });
    await pull();

    const helper = `#!/bin/sh\n[ "$1 $(cat)" = "get ${registry.host}" ] && echo '{"Username":"me","Secret":"pass:word"}'`;
    const config = { credsStore: 'absent', credHelpers: { [registry.host]: 'test' } };
    const folder = useConfig(config, { 'docker-credential-test': helper });
    chmodSync(join(folder, 'docker-credential-test'), 0o755);
    vi.stubEnv('PATH', folder + delimiter + process.env.PATH);
    await pull();
  });

  test('openSandbox reads PATCHDESK_IMAGE, as the command does', async () => {
    const image = `${BASE_IMAGE.includes('/') ? '' : 'docker.io/library/'}${BASE_IMAGE}`;
    vi.stubEnv('PATCHDESK_IMAGE', image);
    const sandbox = await openSandbox({ sandbox: 'docker' });
    onTestFinished(() => sandbox.close());
    expect((await callsOf(sandbox).prepare()).image).toBe(image);
  });
});

test('a login goes to its own registry alone, and damaged settings are named and not quoted', async () => {
  useConfig({ auths: { 'https://index.docker.io/v1/': { auth: btoa('hub:secret') } } });
  const images = ['python:3.12', 'acme/app', 'docker.io/acme/app', 'registry.invalid/app', 'localhost/app'];
  const logins = await Promise.all(images.map(loginFor));
  expect(logins.map((login) => login?.username)).toEqual(['hub', 'hub', 'hub', undefined, undefined]);
  const notes = listen();
  useConfig('{"auths": secret}');
  expect(await loginFor('python')).toBeUndefined();
  expect(notes()).toMatch(/^(?!.*secret).*config.json cannot be read/);
});

test('a pull fails on errorDetail, with no error beside it', async () => {
  const log = Readable.from(['{"status":"Pulling"}\n', '{"errorDetail":{"message":"layer is gone"}}\n']);
  await expect(followEvents(log, () => {})).rejects.toThrow('layer is gone');
});
