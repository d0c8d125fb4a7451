import { existsSync } from 'node:fs';
import { get } from 'node:http';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type Docker from 'dockerode';
import { messageOf } from '../../../../shared/text.ts';
import { codeOf } from '../../system/errors.ts';
import { SandboxError } from '../sandbox.ts';
import { currentContext, type DockerContext } from './config.ts';
import { loadDockerode } from './library.ts';

export const DEFAULT_IMAGE = 'python:3.12-slim';

const PROBE_TIMEOUT_MS = 3000;
const TIMEOUT_MS = 60_000;

/** Where the engine is. Only one on this machine has a `socketPath`. */
interface Address {
  /** For messages, so without any password. */
  label: string;
  socketPath?: string;
  /** For a remote context. The client library reads DOCKER_HOST by itself. */
  remote?: Docker.DockerOptions;
}

/** As the `docker` command does: DOCKER_HOST, then the current context, then the usual sockets. */
function findEngine(): Address {
  const context = process.env.DOCKER_HOST ? null : currentContext();
  const host = process.env.DOCKER_HOST || context?.host;
  const socketPath = host ? /^(?:unix|npipe):\/\/(.+)$/.exec(host)?.[1] : usualSocket();
  const label = (socketPath ?? host?.replace(/[^/]*@/, '')) + (context ? ` (the context ${context.name})` : '');
  return { label, socketPath, remote: context && !socketPath ? toRemote(context) : undefined };
}

function usualSocket(): string {
  if (process.platform === 'win32') return '//./pipe/docker_engine';
  const { XDG_RUNTIME_DIR: runtime } = process.env;
  const usual = '/var/run/docker.sock';
  const desktop = ['.docker/run', '.docker/desktop', '.colima/default'].map((folder) => join(homedir(), folder));
  const docker = [...desktop, ...(runtime ? [runtime] : [])].map((folder) => join(folder, 'docker.sock'));
  const podman = [...(runtime ? [runtime] : []), '/run'].map((folder) => join(folder, 'podman/podman.sock'));
  return [usual, ...docker, ...podman].find((path) => existsSync(path)) ?? usual;
}

function toRemote({ host, tls }: DockerContext): Docker.DockerOptions {
  const { protocol, hostname, port, username } = new URL(host.includes('://') ? host : `tcp://${host}`);
  if (protocol === 'ssh:') {
    return { protocol: 'ssh', host: hostname, port, username, sshOptions: { agent: process.env.SSH_AUTH_SOCK } };
  }
  const hasTls = Object.keys(tls).length > 0;
  return { protocol: hasTls ? 'https' : 'http', host: hostname, port: port || (hasTls ? 2376 : 2375), ...tls };
}

export async function connect(): Promise<Docker> {
  const Client = loadDockerode();
  const { socketPath, remote } = findEngine();
  try {
    return new Client(socketPath ? { socketPath } : remote);
  } catch (error) {
    throw new EngineDown(error);
  }
}

export function statusOf(error: unknown): number | undefined {
  return (error as { statusCode?: number } | null)?.statusCode;
}

/** The engine does not answer. The usual way out is wasm. */
export class EngineDown extends SandboxError {
  /** The message without that way out. */
  readonly plain: string;

  constructor(cause: unknown) {
    const cure =
      codeOf(cause) === 'EACCES' ? 'Give your user access to that socket' : 'Start Docker or set DOCKER_HOST';
    const plain = `The Docker engine at ${findEngine().label} does not answer (${codeOf(cause) ?? messageOf(cause)}). ${cure}`;
    super('engine-down', `${plain}, or use --sandbox wasm.`, { cause });
    this.plain = `${plain}.`;
  }
}

/** Awaits a request with a timeout. HTTP errors pass through; no response becomes a `SandboxError`. */
export async function fromEngine<T>(request: Promise<T>, ms = TIMEOUT_MS): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const silence = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`no reply in ${ms / 1000} s`)), ms);
  });
  try {
    return await Promise.race([request, silence]);
  } catch (error) {
    throw statusOf(error) === undefined ? new EngineDown(error) : error;
  } finally {
    clearTimeout(timer);
  }
}

/** The client library takes longer to load than the embedded sandbox needs for a check, so a socket is asked directly. */
async function inspectionStatus(image: string, socketPath?: string): Promise<number | undefined> {
  if (socketPath === undefined) {
    const inspection = fromEngine((await connect()).getImage(image).inspect(), PROBE_TIMEOUT_MS);
    return inspection.then(() => 200, statusOf);
  }
  return new Promise((resolve) => {
    const path = `/images/${encodeURIComponent(image)}/json`;
    get({ socketPath, path, agent: false, signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) }, (response) => {
      resolve(response.statusCode);
      response.destroy();
    }).on('error', () => resolve(undefined));
  });
}

/** Whether the engine has an image, or why none could be asked. It never pulls. */
async function probe(image: string): Promise<boolean | string> {
  let address: Address;
  try {
    address = findEngine();
  } catch {
    return "Docker's current context cannot be read";
  }
  const status = await inspectionStatus(image, address.socketPath).catch(() => undefined);
  return status === undefined ? `no Docker engine answers at ${address.label}` : status === 200;
}

export async function whyNoEngine(): Promise<string | null> {
  const answer = await probe(DEFAULT_IMAGE);
  return typeof answer === 'string' ? answer : null;
}

/** Returns why Docker cannot be used, or null if an engine answers and has the image. */
export async function whyNoDocker(image: string = DEFAULT_IMAGE): Promise<string | null> {
  const answer = await probe(image);
  if (typeof answer === 'string') return answer;
  return answer ? null : `Docker does not have the image ${image}`;
}
