import { existsSync } from 'node:fs';
import { get } from 'node:http';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type Docker from 'dockerode';
import { messageOf } from '../../../../shared/text.ts';
import { codeOf } from '../../system/errors.ts';
import { SandboxError } from '../sandbox.ts';

export const DEFAULT_IMAGE = 'python:3.12-slim';

const PROBE_TIMEOUT_MS = 3000;
const TIMEOUT_MS = 60_000;

/** The engine's socket or named pipe. Null where DOCKER_HOST names another machine. */
function findSocket(): string | null {
  const { DOCKER_HOST: host, XDG_RUNTIME_DIR: runtime } = process.env;
  if (host) return /^(?:unix|npipe):\/\/(.+)$/.exec(host)?.[1] ?? null;
  if (process.platform === 'win32') return '//./pipe/docker_engine';
  const usual = '/var/run/docker.sock';
  const desktop = ['.docker/run', '.docker/desktop', '.colima/default'].map((folder) => join(homedir(), folder));
  const others = [...desktop, ...(runtime ? [runtime] : [])].map((folder) => join(folder, 'docker.sock'));
  return [usual, ...others].find((path) => existsSync(path)) ?? usual;
}

/** Returns the engine's address, without any password that DOCKER_HOST holds. */
function describeAddress(): string {
  return findSocket() ?? (process.env.DOCKER_HOST ?? '').replace(/[^/]*@/, '');
}

export async function connect(): Promise<Docker> {
  const { default: Client } = await import('dockerode');
  const socketPath = findSocket();
  try {
    return new Client(socketPath === null ? undefined : { socketPath });
  } catch (error) {
    throw engineDown(error);
  }
}

export function statusOf(error: unknown): number | undefined {
  return (error as { statusCode?: number } | null)?.statusCode;
}

function engineDown(cause: unknown): SandboxError {
  const advice =
    codeOf(cause) === 'EACCES'
      ? 'Give your user access to that socket, or use --sandbox wasm.'
      : 'Start Docker, set DOCKER_HOST, or use --sandbox wasm.';
  const why = codeOf(cause) ?? messageOf(cause);
  const message = `The Docker engine at ${describeAddress()} does not answer (${why}). ${advice}`;
  return new SandboxError('engine-down', message, { cause });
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
    throw statusOf(error) === undefined ? engineDown(error) : error;
  } finally {
    clearTimeout(timer);
  }
}

/** The client library takes longer to load than the embedded sandbox needs for a check, so a socket is asked directly. */
async function inspectionStatus(image: string): Promise<number | undefined> {
  const socketPath = findSocket();
  if (socketPath === null) {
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

/** Returns why Docker cannot be used, or null if an engine answers and has the image. It never pulls. */
export async function whyNoDocker(image: string = DEFAULT_IMAGE): Promise<string | null> {
  const status = await inspectionStatus(image).catch(() => undefined);
  if (status === undefined) return `no Docker engine answers at ${describeAddress()}`;
  return status === 200 ? null : `Docker does not have the image ${image}`;
}
