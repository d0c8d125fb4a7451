import { hash } from 'node:crypto';
import { join } from 'node:path';
import type Docker from 'dockerode';
import { CommandWatch, quote } from '../../environments/command.ts';
import { plainFile } from '../../environments/image/changes.ts';
import { installSettings } from '../../environments/image/install-settings.ts';
import { notify } from '../../system/events.ts';
import { cacheFolder } from '../../system/installation.ts';
import { waitForLock } from '../../system/lock.ts';
import { toScrub } from '../../system/secrets.ts';
import { type Image, obtainImage } from '../docker/images.ts';
import { ShellContainer } from '../docker/suite/container.ts';
import { installNetwork } from '../docker/suite/network.ts';
import { SandboxError } from '../sandbox.ts';
import { PRESET_COMMAND, type Preset, TOOLKIT } from './presets.ts';
import { RELAY_VARIABLES } from './relay.ts';

/** An installed preset: a volume, and the digest of the list of its packages. */
export interface Toolkit {
  volume: string;
  packages: string;
}

const SETUP = '/patchdesk-setup';
const INSTALL_SECONDS = 1800;
/** Written last, so a volume without it is an install that was cut short. */
const READY = `${TOOLKIT}/ready`;
const TRIAL_VARIABLES = {
  ...{ ...RELAY_VARIABLES, HOME: '/tmp' },
  ...{ PATCHDESK_REQUEST: '/dev/null', PATCHDESK_MODEL: 'm', PATCHDESK_MAX_OUTPUT_TOKENS: '1' },
};

/** Finds glibc's loader of `$program`. With it and the libraries, an interpreter runs in any image. */
const FIND_LOADER = `
for word in $(LD_TRACE_LOADED_OBJECTS=1 $program </dev/null); do case $word in /*/ld-linux*) loader=$word ;; esac; done
[ -n "$loader" ]`;

const COPY_INTERPRETER = `
mkdir bin libraries && cp "$program" bin/interpreter && cp -L "$loader" bin/loader
own=$(dirname "$program")/../lib
for file in "$program" $(find "$own"/python3*/lib-dynload ${TOOLKIT}/packages -name '*.so' 2>/dev/null); do
  for word in $(LD_TRACE_LOADED_OBJECTS=1 "$loader" --library-path "$own" "$file" 2>/dev/null); do
    case $word in ${TOOLKIT}/*) ;; /*) [ ! -f "$word" ] || [ -e "libraries/\${word##*/}" ] || cp -L "$word" libraries/ ;; esac
  done
done
# Since glibc 2.34 these are part of libc, and a small image may lack the stubs that older wheels ask for.
for name in librt.so.1 libdl.so.2 libpthread.so.0 libutil.so.1; do [ -e libraries/$name ] || ln -s libc.so.6 libraries/$name; done`;

const INTERPRETER = `interpreter='${TOOLKIT}/bin/loader --library-path ${TOOLKIT}/libraries ${TOOLKIT}/bin/interpreter'`;

export interface ToolkitOrder {
  name: string;
  preset: Preset;
  /** An image that the operator chose, to try before the preset's own. A task's could alter what all tasks share. */
  first: string | undefined;
  /** Any image in which a container starts, for a look into the volume. */
  any: Image;
  signal: AbortSignal;
}

/**
 * Installs a preset once for each engine, into a volume with the interpreter that it needs. No project's image changes, and
 * its Python may be of any age.
 */
export async function obtainToolkit(docker: Docker, order: ToolkitOrder): Promise<Toolkit> {
  const { name, preset, any, signal } = order;
  const files = { ...preset.files(), start: `${INTERPRETER}\n${preset.start}\n` };
  const inputs = JSON.stringify([preset.install, COPY_INTERPRETER, files]);
  const volume = `patchdesk-agent-${preset.program}-${preset.version}-${hash('sha256', inputs).slice(0, 12)}`;
  const onWait = (): void => notify(`Waiting for another patchdesk process that is installing ${name}.`);
  const lock = await waitForLock(join(cacheFolder(), 'locks', volume), signal, onWait);
  try {
    const Mounts = [mountOf(volume, true)];
    const looking = await ShellContainer.start(docker, any, { NetworkMode: 'none', CapDrop: ['ALL'], Mounts });
    const found = await looking.get(READY).finally(() => looking.remove());
    return { volume, packages: hash('sha256', found ?? (await installAnywhere(docker, order, volume, files))) };
  } finally {
    lock.release();
  }
}

/** The engine would fill an empty volume from the image. */
export function mountOf(volume: string, ReadOnly: boolean): Docker.MountSettings {
  const VolumeOptions = { NoCopy: true } as Docker.MountSettings['VolumeOptions'];
  return { Type: 'volume', Source: volume, Target: TOOLKIT, ReadOnly, VolumeOptions };
}

async function installAnywhere(
  docker: Docker,
  { name, preset, first, signal }: ToolkitOrder,
  volume: string,
  files: Record<string, string>,
): Promise<Buffer> {
  const host = {
    NetworkMode: await installNetwork(docker),
    SecurityOpt: ['no-new-privileges'],
    Mounts: [mountOf(volume, false)],
  };
  for (const each of new Set([first ?? preset.base, preset.base])) {
    const image = await (each === preset.base ? obtainBase(docker, name, preset) : obtainImage(docker, each));
    // An image without a shell lacks what the preset needs too.
    const container = await ShellContainer.start(docker, image, host).catch((error) => {
      if (each === preset.base || error?.reason !== 'container-failed') throw error;
    });
    const isInstalled =
      container && (await install(container, name, preset, files, signal).finally(() => container.remove()));
    if (!isInstalled) continue;
    const offline = await ShellContainer.start(docker, image, { ...host, NetworkMode: 'none' });
    return tryOut(offline, name, preset, signal).finally(() => offline.remove());
  }
  throw new SandboxError('install-failed', `${name} needs ${preset.needs}, on glibc. ${wayOut(name)}`);
}

function wayOut(name: string): string {
  return `Name such an image with --agent-base: it is used once, to install ${name}.`;
}

function obtainBase(docker: Docker, name: string, { base, needs }: Preset): Promise<Image> {
  return obtainImage(docker, base).catch((error) => {
    if (!(error instanceof SandboxError) || error.reason !== 'image-missing') throw error;
    throw new SandboxError(error.reason, `${error.message}\n${name} needs ${needs}. ${wayOut(name)}`);
  });
}

/** False if this image cannot install it. */
async function install(
  container: ShellContainer,
  name: string,
  preset: Preset,
  files: Record<string, string>,
  signal: AbortSignal,
): Promise<boolean> {
  const probe = `program=$(${preset.probe})\n${FIND_LOADER}`;
  if (!(await run(container, probe, {}, signal)).isDone) return false;
  notify(`Installing ${name} ${preset.version}, once for this Docker engine.`);
  const settings = installSettings(SETUP);
  const own = Object.entries(files).map(([path, text]) => plainFile(`${SETUP}/files/${path}`, text));
  await container.put([...settings.files, ...own]);
  const script = [
    probe,
    `cd ${TOOLKIT} && rm -rf ./* ./.[!.]* && cp ${SETUP}/files/* .`,
    ...[preset.install, preset.isNative ? '' : COPY_INTERPRETER],
  ];
  const { isDone, log } = await run(container, script.join('\n'), settings.env, signal);
  if (isDone) return true;
  throw toFailure(name, toScrub(settings.secrets)(log));
}

/**
 * Starts the agent once, and returns the list of its packages. The container that installed it had a network and the
 * registries' credentials, which an agent never gets.
 */
async function tryOut(container: ShellContainer, name: string, preset: Preset, signal: AbortSignal): Promise<Buffer> {
  const script = `cd ${TOOLKIT}\n${PRESET_COMMAND} ${preset.check}\nchmod -R a+rX .\nmv packages.txt ${quote(READY)}`;
  const { isDone, log } = await run(container, script, TRIAL_VARIABLES, signal);
  const packages = isDone && (await container.get(READY));
  if (packages) return packages;
  throw toFailure(name, log);
}

function toFailure(name: string, log: string): SandboxError {
  return new SandboxError('install-failed', `${name} could not be installed. The end of its log:\n${log.slice(-2500)}`);
}

async function run(
  container: ShellContainer,
  script: string,
  env: Record<string, string>,
  signal: AbortSignal,
): Promise<{ isDone: boolean; log: string }> {
  const watch = new CommandWatch({ seconds: INSTALL_SECONDS, signal });
  const running = container.run(`set -e\n${script}`, {
    user: 0,
    env: { HOME: SETUP, ...env },
    onOutput: watch.log.add,
  });
  const code = await Promise.race([running, watch.ended]).finally(() => watch.end({ kind: 'exited', code: 0 }));
  if (signal.aborted) throw new SandboxError('closed', 'The install was stopped.');
  return { isDone: code === 0, log: `${watch.log}`.trimEnd() };
}
