import { createInterface } from 'node:readline';
import type Docker from 'dockerode';
import { messageOf } from '../../../../shared/text.ts';
import { InputError } from '../../system/errors.ts';
import { notify, startProgress } from '../../system/events.ts';
import { SandboxError } from '../sandbox.ts';
import { loginFor } from './config.ts';
import { fromEngine, statusOf } from './engine.ts';

export interface Image {
  name: string;
  /** The digest of the image's configuration. Containers start from it, so a tag that moves changes nothing. */
  id: string;
  /** Folders that the image asks to have as writable volumes. */
  volumes: string[];
}

/** One line of the engine's log of a pull or a build. */
export interface EngineEvent {
  id?: string;
  status?: string;
  stream?: string;
  /** Newer engines send only `errorDetail`. */
  error?: string;
  errorDetail?: { message?: string };
  progressDetail?: { current?: number; total?: number };
}

export function assertImageName(name: string): void {
  if (/^[a-zA-Z0-9][\w.:/@-]{0,400}$/.test(name) && !name.includes('..')) return;
  throw new InputError(`${JSON.stringify(name)} is not the name of an image. Write one such as python:3.12-slim.`);
}

/** Reads a pull or a build to its end. The engine reports a failure as one more line. */
export async function followEvents(input: NodeJS.ReadableStream, onEvent: (event: EngineEvent) => void): Promise<void> {
  for await (const line of createInterface({ input })) {
    const event: EngineEvent = line.trim() ? JSON.parse(line) : {};
    if (event.errorDetail || event.error) throw new Error(event.errorDetail?.message ?? event.error ?? line);
    onEvent(event);
  }
}

async function pull(docker: Docker, name: string): Promise<void> {
  notify(`Pulling the image ${name}.`);
  const progress = startProgress(`Pulling ${name}`, 100);
  const layers = new Map<string, number>();
  let shown = 0;
  try {
    // Without a tag, the engine would pull every tag of the repository.
    const reference = /[:@][^/]*$/.test(name) ? name : `${name}:latest`;
    const events = await fromEngine(docker.pull(reference, { authconfig: await loginFor(name) }));
    await followEvents(events, ({ id = '', status, progressDetail: bytes }) => {
      if (status === 'Pulling fs layer') layers.set(id, 0);
      if (status === 'Downloading' && bytes?.total) layers.set(id, (bytes.current ?? 0) / bytes.total);
      if (status === 'Download complete') layers.set(id, 1);
      const percent = Math.floor((100 * [...layers.values()].reduce((a, b) => a + b, 0)) / (layers.size || 1));
      progress.advance(Math.max(0, percent - shown));
      shown = Math.max(shown, percent);
    });
  } catch (error) {
    if (error instanceof SandboxError) throw error;
    const cause = `Docker does not have the image ${name} and could not pull it: ${messageOf(error).trim()}`;
    throw new SandboxError('image-missing', `${cause}\nCheck the name, and run docker login for a private one.`);
  } finally {
    progress.finish();
  }
}

/** Finds an image, and pulls it if the engine does not have it. */
export async function obtainImage(docker: Docker, name: string): Promise<Image> {
  assertImageName(name);
  const inspect = (): Promise<Docker.ImageInspectInfo> => fromEngine(docker.getImage(name).inspect());
  try {
    const found = await inspect().catch((error) => {
      if (statusOf(error) !== 404) throw error;
      return pull(docker, name).then(inspect);
    });
    return { name, id: found.Id, volumes: Object.keys(found.Config?.Volumes ?? {}) };
  } catch (error) {
    if (error instanceof SandboxError) throw error;
    throw new SandboxError('image-missing', `Docker cannot use the image ${name}: ${messageOf(error).trim()}`);
  }
}
