import type { Runtime } from '../../../../shared/formats/observation.ts';
import { messageOf } from '../../../../shared/text.ts';
import { remember } from '../../system/concurrency.ts';
import { harnessDigest } from '../harness.ts';
import { type Sandbox, SandboxError } from '../sandbox.ts';
import { preloadFor } from '../supervisor/settings.ts';
import { describeEngine } from './create.ts';
import { Dispatcher } from './dispatcher.ts';
import { connect, DEFAULT_IMAGE, fromEngine, statusOf } from './engine.ts';
import { type Image, obtainImage } from './images.ts';
import { ContainerPool, removeAbandoned } from './pool.ts';
import { dockerEnvironments } from './suite/environment.ts';

/** Jobs that ask for less share containers of this size. The supervisor still holds each check to its own limit. */
const USUAL_MEGABYTES = 256;

export interface DockerOptions {
  image?: string;
  jobs: number;
}

interface Prepared {
  image: Image;
  runtime: Runtime;
}

/** Nothing reaches the engine until the first `prepare` or `execute`. */
export async function openDocker({ image: usual = DEFAULT_IMAGE, jobs }: DockerOptions): Promise<Sandbox> {
  const docker = await connect();
  const pool = new ContainerPool(docker, 3 * jobs);
  const dispatcher = new Dispatcher(pool, jobs, () => fromEngine(docker.ping()));
  const environments = dockerEnvironments(docker, usual, jobs);
  const prepared = new Map<string, Promise<Prepared>>();

  async function prepareOnce(name: string): Promise<Prepared> {
    const [image] = await Promise.all([obtainImage(docker, name), removeAbandoned(docker), describeEngine(docker)]);
    const container = await pool.start({ image, preload: 'usual', megabytes: USUAL_MEGABYTES });
    pool.release(container);
    // Only a container shows every limit that the engine drops.
    const engine = await describeEngine(docker);
    const identity = { python: container.python, engine, image: name, imageDigest: image.id };
    return { image, runtime: { sandbox: 'docker', ...identity, harness: harnessDigest() } };
  }

  function prepare(name = usual): Promise<Prepared> {
    return remember(prepared, name, () =>
      prepareOnce(name).catch((error) => {
        if (statusOf(error) === undefined) throw error;
        throw new SandboxError('engine-down', `Docker refused: ${messageOf(error)}`);
      }),
    );
  }

  return {
    name: 'docker',
    jobs,
    calls: {
      prepare: async (image) => (await prepare(image)).runtime,
      async execute(job, options = {}) {
        const { image } = await prepare(job.image);
        const megabytes = Math.max(USUAL_MEGABYTES, job.limits.memory_mb);
        return dispatcher.execute(job, { image, preload: preloadFor(job), megabytes }, options);
      },
    },
    environments,
    async close() {
      dispatcher.close();
      await Promise.all([pool.close(), environments.close()]);
    },
  };
}
