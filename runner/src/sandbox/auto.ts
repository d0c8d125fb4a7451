import type { Environments } from '../environments/environment.ts';
import { remember } from '../system/concurrency.ts';
import { notify } from '../system/events.ts';
import { DEFAULT_IMAGE, whyNoDocker } from './docker/engine.ts';
import { callsOf, environmentsOf, type Sandbox } from './sandbox.ts';

type Local = 'docker' | 'wasm';

/**
 * Uses Docker for each image that the engine has, and wasm for the rest. It never pulls for them. The choice for an
 * image is made once, so an engine that dies later is an error, and causes no fallback. Suites always need Docker.
 */
export async function openAuto(
  { image: usual = DEFAULT_IMAGE, jobs }: { image?: string; jobs: number },
  open: (name: Local) => Promise<Sandbox>,
): Promise<Sandbox> {
  const usualObstacle = await whyNoDocker(usual);
  const opened = new Map<Local, Promise<Sandbox>>();
  const chosen = new Map<string, Promise<Sandbox>>();

  async function choose(image: string): Promise<Sandbox> {
    const obstacle = image === usual ? usualObstacle : await whyNoDocker(image);
    const name = obstacle === null ? 'docker' : 'wasm';
    const loss = image === DEFAULT_IMAGE ? '' : ` It has only the standard library, not the packages of ${image}.`;
    notify(obstacle === null ? `Sandbox: docker, with the image ${image}.` : `Sandbox: wasm, as ${obstacle}.${loss}`);
    return remember(opened, name, () => open(name));
  }

  const sandboxFor = (image = usual): Promise<Sandbox> => remember(chosen, image, () => choose(image));

  async function environments(): Promise<Environments> {
    return environmentsOf(await remember(opened, 'docker', () => open('docker')));
  }

  return {
    name: usualObstacle === null ? 'docker' : 'wasm',
    jobs,
    calls: {
      prepare: async (image) => callsOf(await sandboxFor(image)).prepare(image),
      execute: async (job, options) => callsOf(await sandboxFor(job.image)).execute(job, options),
    },
    environments: {
      prepare: async (request) => (await environments()).prepare(request),
      open: async (request, tree) => (await environments()).open(request, tree),
      standBy: async (request, count) => (await environments()).standBy?.(request, count),
      footprintOf: async (request, tree) => (await environments()).footprintOf?.(request, tree),
      editsInImage: async (request, commit) =>
        (await (await environments()).editsInImage?.(request, commit)) ?? new Uint8Array(),
    },
    async close() {
      await Promise.allSettled(chosen.values());
      await Promise.allSettled([...opened.values()].map(async (sandbox) => (await sandbox).close()));
    },
  };
}
