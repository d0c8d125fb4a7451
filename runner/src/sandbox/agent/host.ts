import type Docker from 'dockerode';
import type { AgentSession } from '../../../../shared/formats/agent.ts';
import { messageOf } from '../../../../shared/text.ts';
import type { EnvironmentRequest } from '../../environments/environment.ts';
import { InputError } from '../../system/errors.ts';
import { connect, DEFAULT_IMAGE, whyNoDocker } from '../docker/engine.ts';
import { type Image, obtainImage } from '../docker/images.ts';
import { ShellContainer } from '../docker/suite/container.ts';
import { CONFINEMENT } from '../docker/suite/environment.ts';
import { type ProjectImage, ProjectImages } from '../docker/suite/images.ts';
import { SandboxError } from '../sandbox.ts';
import { presetNamed } from './presets.ts';
import { Relay } from './relay.ts';
import { type AgentExit, type AgentJob, MOST_AGENT_PROCESSES, runSession } from './session.ts';
import { mountOf, obtainToolkit, type Toolkit } from './toolkit.ts';

export interface AgentHostOptions {
  /** The image for a task that names none. */
  image?: string;
  preset?: string;
  version?: string;
  /** The image in which to install the preset, if it has what that needs. By default, `image`. */
  base?: string;
}

/** All that one task's agent needs, made ready. */
export interface AgentPlace {
  identity: Pick<AgentSession, 'image' | 'imageDigest' | 'packages'>;
  /** Runs the agent in a fresh container. Throws `SandboxError`. */
  run(job: AgentJob): Promise<AgentExit>;
}

/** Runs agents on the local Docker engine, whichever sandbox checks what they leave. */
export class AgentHost {
  readonly #images: ProjectImages;
  readonly #closing = new AbortController();
  #toolkit: Promise<Toolkit> | undefined;

  private constructor(
    private readonly docker: Docker,
    private readonly options: AgentHostOptions & { image: string },
  ) {
    this.#images = new ProjectImages(docker, options.image);
  }

  static async open(options: AgentHostOptions): Promise<AgentHost> {
    return new AgentHost(await connect(), { ...options, image: options.image || DEFAULT_IMAGE });
  }

  /** Builds or finds the images. Cheap when repeated. Throws `SandboxError`. */
  async prepare(request: EnvironmentRequest): Promise<AgentPlace> {
    const image = await this.#images.obtain(request).catch((error) => this.#explain(error));
    const toolkit = await this.#obtainToolkit(image);
    const relayImage = image.runtime.python ? image : await obtainImage(this.docker, this.options.image);
    const imageDigest = image.runtime.imageDigest ?? image.id;
    return {
      identity: { image: image.name, imageDigest, ...(toolkit && { packages: toolkit.packages }) },
      run: (job) => this.#run(image, relayImage, toolkit, job),
    };
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled([this.#images.close(), this.#toolkit]);
  }

  async #explain(error: unknown): Promise<never> {
    if (!(error instanceof SandboxError)) throw error;
    const obstacle = error.reason === 'engine-down' && (await whyNoDocker(this.options.image));
    const message = obstacle
      ? `An agent runs in a container, whichever sandbox checks its work, and ${obstacle}.`
      : `${error.message.replace("A suite's image", "An agent's image")}\nName the agent's image with --agent-image.`;
    throw new SandboxError(error.reason, message);
  }

  async #obtainToolkit(image: Image): Promise<Toolkit | undefined> {
    const { preset: name, version, base } = this.options;
    if (name === undefined) return undefined;
    const preset = presetNamed(name, version);
    if (!preset) throw new InputError(`This version of patchdesk has no preset ${name}.`);
    const first = base ?? (this.options.image === DEFAULT_IMAGE ? undefined : this.options.image);
    this.#toolkit ??= obtainToolkit(this.docker, { name, preset, first, any: image, signal: this.#closing.signal });
    return this.#toolkit;
  }

  async #run(image: ProjectImage, relayImage: Image, toolkit: Toolkit | undefined, job: AgentJob): Promise<AgentExit> {
    const container = await ShellContainer.start(this.docker, image, {
      ...CONFINEMENT,
      PidsLimit: MOST_AGENT_PROCESSES,
      Tmpfs: Object.fromEntries(image.volumes.map((path) => [path, 'rw,exec,mode=1777'])),
      Mounts: toolkit ? [mountOf(toolkit.volume, true)] : [],
    });
    let relay: Relay | undefined;
    try {
      relay = await Relay.start(this.docker, relayImage, container.handle.id, job.onConnection);
      return await runSession(container, relay, image, job);
    } catch (error) {
      if (error instanceof SandboxError) throw error;
      throw new SandboxError('sandbox-lost', `The agent's container was lost: ${messageOf(error).trim()}`);
    } finally {
      // Podman removes no container whose network another still shares.
      await relay?.close();
      await container.remove();
    }
  }
}
