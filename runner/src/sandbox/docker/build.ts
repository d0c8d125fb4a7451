import { hash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type Docker from 'dockerode';
import { messageOf } from '../../../../shared/text.ts';
import { fetchWheels, gatherLibraries, Platform } from '../../environments/image/wheels.ts';
import { InputError, StoppedError } from '../../system/errors.ts';
import { notify } from '../../system/events.ts';
import { installedPath } from '../../system/installation.ts';
import { makeTemporaryFolder } from '../../system/temporary.ts';
import { readText } from '../../system/text.ts';
import { SandboxError } from '../sandbox.ts';
import { callTool } from '../tool.ts';
import { connect, DEFAULT_IMAGE, fromEngine } from './engine.ts';
import { assertImageName, followEvents } from './images.ts';
import { openDocker } from './open.ts';

export interface ImageRequest {
  requirements: string;
  base?: string;
  tag?: string;
  /** Fetch wheels on this machine even if the base has pip. */
  wheels?: boolean;
}

export interface BuiltImage {
  image: string;
  digest: string;
  base: string;
  python: string;
  installedBy: 'image' | 'host';
}

interface Build {
  docker: Docker;
  base: string;
  tag: string;
  platform: Platform;
  /** The build's context. */
  folder: string;
}

/** Builds an image with the packages of a requirements file. No step needs a shell in the base. */
export async function buildImage({ base = DEFAULT_IMAGE, ...request }: ImageRequest): Promise<BuiltImage> {
  const requirements = readRequirements(request.requirements);
  const tag = request.tag ?? `patchdesk-python:${hash('sha256', `${base}\n${requirements}`).slice(0, 12)}`;
  assertNames(base, tag);
  const platform = await examine(base);
  const folder = makeTemporaryFolder('image');
  try {
    const build = { docker: await connect(), base, tag, platform, folder };
    const isInstalled = platform.hasPip && !request.wheels && (await installInside(build, requirements));
    if (!isInstalled) await installFromHost(build, request.requirements);
    const { Id: digest } = await fromEngine(build.docker.getImage(tag).inspect());
    return { image: tag, digest, base, python: platform.version, installedBy: isInstalled ? 'image' : 'host' };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function readRequirements(path: string): string {
  const text = readText(path);
  if (/^\s*[^#\s]/m.test(text)) return text;
  throw new InputError(`${path} names no package. Write one on each line, such as requests==2.32.3.`);
}

function assertNames(base: string, tag: string): void {
  assertImageName(base);
  if (!/^([\w.-]+(:\d+)?\/)?[a-z0-9]+([._/-]+[a-z0-9]+)*(:\w[\w.-]{0,127})?$/.test(tag)) {
    throw new InputError(`--tag: ${JSON.stringify(tag)} is not a tag. Write one in lower case, such as my-python:1.`);
  }
  if (tag === base) throw new InputError(`--tag would replace the base image ${base}. Choose another name.`);
}

/** Asking through the sandbox also shows that checks can run on this base. */
async function examine(image: string): Promise<Platform> {
  const sandbox = await openDocker({ image, jobs: 1 });
  try {
    return Platform.parse(await callTool(sandbox, { module: 'platform_facts', name: 'describe', argument: null }));
  } finally {
    await sandbox.close();
  }
}

async function installInside(build: Build, requirements: string): Promise<boolean> {
  notify(`Installing the packages with the pip of ${build.base}.`);
  writeFileSync(join(build.folder, 'requirements.txt'), requirements);
  const pip = ['python3', '-m', 'pip', 'install', '--no-cache-dir', '--retries=1', '--requirement=/requirements.txt'];
  try {
    await runBuild(build, ['COPY requirements.txt /', `RUN ${JSON.stringify(pip)}`], 'default');
    return true;
  } catch (error) {
    if (error instanceof SandboxError) throw error;
    notify(messageOf(error));
    return false;
  }
}

async function installFromHost(build: Build, requirements: string): Promise<void> {
  const { platform, folder } = build;
  notify(`Fetching wheels for Python ${platform.version} on ${platform.machine} with this machine's pip.`);
  mkdirSync(join(folder, 'packages'));
  await fetchWheels(requirements, platform, join(folder, 'packages'));
  const steps = [`COPY ${JSON.stringify(['packages/', `${platform.packages}/`])}`];
  if (gatherLibraries(join(folder, 'packages'), platform, join(folder, 'libraries'))) {
    steps.push('COPY libraries/ /usr/lib/');
  }
  await runBuild(build, steps, 'none');
}

async function runBuild(
  { docker, base, tag, platform, folder }: Build,
  steps: string[],
  network: string,
): Promise<void> {
  const finish = readFileSync(installedPath('python', 'image', 'finish.py'), 'utf8');
  const last = ['python3', '-c', finish, platform.standardLibrary, platform.packages];
  const lines = [`FROM ${base}`, 'USER 0', ...steps, `RUN ${JSON.stringify(last)}`];
  writeFileSync(join(folder, 'Dockerfile'), lines.join('\n'));
  let log = '';
  try {
    const context = { context: folder, src: readdirSync(folder) };
    const events = await fromEngine(
      docker.buildImage(context, { t: tag, forcerm: true, networkmode: network }),
      600_000,
    );
    await followEvents(events, ({ stream = '' }) => {
      log = stream.startsWith('Step ') ? '' : (log + stream).slice(-1500);
    });
  } catch (error) {
    if (error instanceof SandboxError) throw error;
    // biome-ignore lint/suspicious/noControlCharactersInRegex: the engine colours what a step wrote to standard error
    const said = log.replace(/\u001b\[\d+m/g, '').trim();
    throw new StoppedError(`Docker could not build ${tag}: ${messageOf(error).slice(-300)}\n${said}`);
  }
}
