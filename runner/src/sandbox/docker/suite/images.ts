import { hash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type Docker from 'dockerode';
import type { Runtime } from '../../../../../shared/formats/observation.ts';
import { jsonIn, messageOf } from '../../../../../shared/text.ts';
import { entriesToCopy } from '../../../environments/copy.ts';
import type { EnvironmentRequest } from '../../../environments/environment.ts';
import { fingerprintOf } from '../../../environments/fingerprint/fingerprint.ts';
import { Built } from '../../../environments/image/built.ts';
import {
  installProject,
  LAYOUT,
  type LayerBuilder,
  type Settled,
  settleProject,
} from '../../../environments/image/layers.ts';
import { remember } from '../../../system/concurrency.ts';
import { InputError } from '../../../system/errors.ts';
import { notify } from '../../../system/events.ts';
import { cacheFolder, pythonSources } from '../../../system/installation.ts';
import { waitForLock } from '../../../system/lock.ts';
import type { Snapshot, TreeEntry } from '../../../system/repository.ts';
import { harnessDigest } from '../../harness.ts';
import { SandboxError } from '../../sandbox.ts';
import { describeEngine } from '../create.ts';
import { EngineDown, fromEngine, statusOf } from '../engine.ts';
import { type Image, obtainImage } from '../images.ts';
import { removeAbandoned } from '../pool.ts';
import { builderIn } from './builder.ts';
import { ShellContainer } from './container.ts';
import { installNetwork } from './network.ts';
import { imageAllowance, markImageUsed, PARENT_BYTES_LABEL, REPOSITORY, trimImages } from './store.ts';

/** Every image that is built for a project carries this label. Its value is the version of the image's Python. */
const IMAGE_LABEL = 'patchdesk.environment';
const BUILT_LABEL = 'patchdesk.built';
const COMMIT_MS = 1_800_000;
const MARK_EVERY_MS = 600_000;

/** An image whose /testbed holds exactly `entries`, with the project's packages installed. */
export interface ProjectImage extends Image {
  entries: TreeEntry[];
  env: Record<string, string | undefined>;
  runtime: Runtime;
  /** Absent for a ready image. */
  built?: Built;
}

interface Layer {
  /** All that goes into it. */
  inputs: unknown[];
  parent: Image;
  network(): Promise<string>;
  build(builder: LayerBuilder): Promise<Settled>;
}

/**
 * Builds a project's image in two layers. The first holds what `install` made, and is shared by all commits with the
 * same dependencies. The second holds one starting tree with its bytecode, so a run sends only what a patch changed.
 */
export class ProjectImages {
  readonly #images = new Map<string, Promise<ProjectImage>>();
  readonly #layers = new Map<string, Promise<Docker.ImageInspectInfo>>();
  readonly #building = new Set<ShellContainer>();
  readonly #closing = new AbortController();
  readonly #allowance = imageAllowance();
  #markedAt = 0;

  constructor(
    private readonly docker: Docker,
    private readonly usualBase: string,
  ) {}

  obtain(request: EnvironmentRequest): Promise<ProjectImage> {
    // A campaign can outlast the time for which other runs spare an image.
    if (Date.now() - this.#markedAt > MARK_EVERY_MS) {
      this.#markedAt = Date.now();
      for (const tag of this.#layers.keys()) void markImageUsed(this.docker, tag);
    }
    return remember(this.#images, JSON.stringify([request.spec, request.start.tree]), () =>
      this.#make(request).catch((error) => {
        if (error instanceof SandboxError && error.reason === 'engine-down') throw withoutEngine(error);
        if (statusOf(error) === undefined) throw error;
        throw new SandboxError('engine-down', `Docker refused: ${messageOf(error)}`);
      }),
    );
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([...this.#building].map((container) => container.remove()));
  }

  async #make({ spec, start }: EnvironmentRequest): Promise<ProjectImage> {
    const { install = [] } = spec;
    if (spec.image && (spec.base || install.length > 0)) {
      throw new InputError(
        '[environment] has `image` beside `base` or `install`. To install on it, name it as `base`.',
      );
    }
    const entries = await entriesToCopy(start);
    const engine = await describeEngine(this.docker);
    const [base] = await Promise.all([
      this.#obtainBase(spec.image ?? spec.base ?? this.usualBase),
      removeAbandoned(this.docker),
    ]);
    const installed = install.length > 0 ? await this.#install(base, install, start, entries) : base;
    const { Id, Config } = await this.#obtainLayer({
      inputs: [start.tree],
      parent: installed,
      network: async () => 'none',
      build: (builder) => settleProject(builder, start, entries, installed !== base),
    });
    const env = Object.fromEntries((Config.Env ?? []).map((line) => line.split(/=(.*)/s, 2)));
    const identity = { python: Config.Labels[IMAGE_LABEL] ?? '', engine, image: base.name };
    const runtime: Runtime = { sandbox: 'docker', ...identity, imageDigest: installed.id, harness: harnessDigest() };
    const built = Built.safeParse(jsonIn(`${Buffer.from(Config.Labels[BUILT_LABEL] ?? '', 'base64url')}`)).data;
    return { ...base, id: Id, entries, env, runtime, built };
  }

  #obtainBase(name: string): Promise<Image> {
    return obtainImage(this.docker, name).catch((error) => {
      if (!(error instanceof SandboxError) || error.reason !== 'image-missing') throw error;
      const advice = 'To use another, give `check` --base-image NAME, or set `base` or `image` under [environment].';
      throw new SandboxError(error.reason, `${error.message}\n${advice}`);
    });
  }

  async #install(base: Image, commands: string[], start: Snapshot, entries: TreeEntry[]): Promise<Image> {
    const { Id } = await this.#obtainLayer({
      inputs: [commands, [...(await fingerprintOf(start, commands))], pythonSources('project')['installed.py']],
      parent: base,
      network: () => installNetwork(this.docker),
      build: (builder) => installProject(builder, start, entries, commands).then(() => ({ python: '' })),
    });
    return { ...base, id: Id };
  }

  #obtainLayer(layer: Layer): Promise<Docker.ImageInspectInfo> {
    const tag = hash('sha256', JSON.stringify([LAYOUT, layer.parent.id, layer.inputs])).slice(0, 32);
    const inspect = (): Promise<Docker.ImageInspectInfo> =>
      fromEngine(this.docker.getImage(`${REPOSITORY}:${tag}`).inspect());
    const ifMissing = (make: () => Promise<Docker.ImageInspectInfo>): Promise<Docker.ImageInspectInfo> =>
      inspect().catch((error) => (statusOf(error) === 404 ? make() : Promise.reject(error)));
    return remember(this.#layers, tag, async () => {
      const [found] = await Promise.all([
        ifMissing(() => this.#whileLocked(tag, () => ifMissing(() => this.#build(layer, tag).then(inspect)))),
        markImageUsed(this.docker, tag),
      ]);
      return found;
    });
  }

  /** Runners on one machine build an image once between them. */
  async #whileLocked<T>(tag: string, work: () => Promise<T>): Promise<T> {
    const folder = join(cacheFolder(), 'locks');
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const onWait = (): void => notify('Waiting for another patchdesk process that is building an image.');
    const lock = await waitForLock(join(folder, `image-${tag}`), this.#closing.signal, onWait);
    return work().finally(() => lock.release());
  }

  async #build({ parent, network, build }: Layer, tag: string): Promise<void> {
    const host = { NetworkMode: await network(), SecurityOpt: ['no-new-privileges'], CapDrop: ['NET_RAW', 'MKNOD'] };
    const container = await ShellContainer.start(this.docker, parent, host);
    this.#building.add(container);
    try {
      this.#closing.signal.throwIfAborted();
      const { python, built = null } = await build(builderIn(container));
      const labels = {
        [IMAGE_LABEL]: python,
        [BUILT_LABEL]: Buffer.from(JSON.stringify(built)).toString('base64url'),
        [PARENT_BYTES_LABEL]: (await fromEngine(this.docker.getImage(parent.id).inspect())).Size,
      };
      const changes = ['LABEL', ...Object.entries(labels).map(([name, value]) => `${name}="${value}"`)].join(' ');
      // A paused container would outlive a runner that is killed now.
      const options = { repo: REPOSITORY, tag, pause: false, changes };
      await fromEngine(container.handle.commit(options), COMMIT_MS);
    } catch (error) {
      throw this.#closing.signal.aborted ? new SandboxError('closed', 'The sandbox was closed.') : error;
    } finally {
      await container.remove();
      this.#building.delete(container);
    }
    // An engine that refuses this can still run the tests.
    await trimImages(this.docker, this.#allowance).catch(() => {});
  }
}

/** The usual way out of a missing engine is wasm, which cannot run a suite. */
function withoutEngine(error: SandboxError): SandboxError {
  const advice =
    "A project's own tests need Docker. With `check`, `init` and `validate`, --sandbox host runs them without a " +
    'sandbox, with your own interpreter and packages.';
  return new SandboxError(error.reason, `${error instanceof EngineDown ? error.plain : error.message}\n${advice}`);
}
