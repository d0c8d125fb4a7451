import type { Duplex, Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import type { CopiedFile } from '../../../environments/copy.ts';
import { frameSplitter } from '../../supervisor/frames.ts';
import { attach } from '../attach.ts';
import { LABEL } from '../confinement.ts';
import { createContainer, startFailure } from '../create.ts';
import { fromEngine, statusOf } from '../engine.ts';
import { firstFileOf, toArchive } from './archive.ts';

export const CHANNEL = '/dev/patchdesk-channel';

/** The kernel counts here how often a limit was met, under either version of cgroups. */
export const COUNTERS = ['memory.events', 'memory/memory.oom_control', 'pids.events', 'pids/pids.events'].map(
  (name) => `/sys/fs/cgroup/${name}`,
);

const DOCKER_HEADER_BYTES = 8;
const DOCKER_STDOUT = 1;
const TRANSFER_MS = 600_000;
const POLL_MS = 10;

/**
 * The container's first process. Commands run beside it as another user, so they can neither signal it nor read the
 * channel. It ends, and the container with it, at a line on standard input or when the runner's connection closes.
 */
const HOLDER = `
mkfifo -m 622 ${CHANNEL} && exec 3<>${CHANNEL} 4<${CHANNEL} || exit
cat <&4 3>&- & relay=$!
echo ready >&2
head -n 1 >/dev/null
exec 3>&-
(sleep 2; kill $relay) &
wait $relay
echo finished >&2
for file in ${COUNTERS.join(' ')}; do
  while read -r line; do echo "$file $line"; done <$file
done >&2`;

const LIMIT_MET = { memory: / oom_kill [1-9]/, processes: /pids\.events max [1-9]/ };

export interface ShellOptions {
  user: number;
  env: Record<string, string>;
  input?: Readable;
  onOutput(bytes: Buffer): void;
}

/** A running container that takes files and shell commands. It needs only `sh` and coreutils in its image. */
export class ShellContainer {
  onChannel: (bytes: Buffer) => void = () => {};
  #socket: Duplex | undefined;
  #closed: Promise<unknown> = Promise.resolve();
  #removal: Promise<void> | undefined;
  #said = '';

  private constructor(readonly handle: Docker.Container) {}

  static async start(
    docker: Docker,
    image: { id: string; name: string },
    host: Docker.HostConfig,
  ): Promise<ShellContainer> {
    let container: ShellContainer | undefined;
    try {
      container = new ShellContainer(await createContainer(docker, optionsFor(image.id, host)));
      await container.#start();
      return container;
    } catch (error) {
      await container?.remove();
      const advice = "A suite's image needs sh and coreutils. Name another in the task, --image or PATCHDESK_IMAGE.";
      throw startFailure(image.name, error, advice);
    }
  }

  async #start(): Promise<void> {
    const socket = await attach(this.handle);
    this.#socket = socket;
    const spoke = new Promise<void>((resolve) => {
      this.#closed = follow(socket, (stream, bytes) => {
        if (stream === DOCKER_STDOUT) return this.onChannel(bytes);
        this.#said += bytes.toString();
        if (this.#said.includes('ready\n')) resolve();
      });
    });
    await fromEngine(this.handle.start());
    await fromEngine(Promise.race([spoke, this.#closed]));
    if (!this.#said.includes('ready\n')) throw new Error(this.#said || 'it ended at once');
  }

  async put(files: CopiedFile[], mtime = new Date()): Promise<void> {
    await fromEngine(this.handle.putArchive(await toArchive(files, mtime), { path: '/' }), TRANSFER_MS);
  }

  /** Undefined unless the path is a plain file, and null if it is too large. */
  async get(path: string): Promise<Buffer | null | undefined> {
    const archive = await fromEngine(this.handle.getArchive({ path })).catch((error) => {
      // The engine answers 500 for a path below a file, or through a loop of links.
      if (statusOf(error) === undefined) throw error;
    });
    return archive ? firstFileOf(archive) : undefined;
  }

  /** Runs a script, and returns its exit status. */
  async run(script: string, { user, env, input, onOutput }: ShellOptions): Promise<number> {
    const exec = await fromEngine(
      this.handle.exec({
        Cmd: ['sh', '-c', script],
        User: `${user}:${user}`,
        Env: Object.entries(env).map(([name, value]) => `${name}=${value}`),
        AttachStdin: input !== undefined,
        AttachStdout: true,
        AttachStderr: true,
      }),
    );
    const socket = await fromEngine(exec.start({ hijack: true }));
    input?.pipe(socket);
    await follow(socket, (_, bytes) => onOutput(bytes));
    for (;;) {
      const { Running, ExitCode } = await fromEngine(exec.inspect());
      if (!Running && ExitCode !== null) return ExitCode;
      await sleep(POLL_MS);
    }
  }

  /** The bytes that the container has written over its image. */
  async diskUsed(): Promise<number> {
    const found = await fromEngine(this.handle.inspect({ size: true } as Docker.ContainerInspectOptions));
    return (found as { SizeRw?: number }).SizeRw ?? 0;
  }

  /** Ends the container once the channel is drained. `wasLost` means that something else had ended it. */
  async finish(): Promise<{ wasLost: boolean; ranOutOf: ('memory' | 'processes')[] }> {
    if (this.#socket?.writable) this.#socket?.write('\n');
    await fromEngine(this.#closed);
    const ranOutOf = (['memory', 'processes'] as const).filter((limit) => LIMIT_MET[limit].test(this.#said));
    return { wasLost: !this.#said.includes('finished\n'), ranOutOf };
  }

  remove(): Promise<void> {
    this.#removal ??= this.#remove();
    return this.#removal;
  }

  async #remove(): Promise<void> {
    this.#socket?.destroy();
    const removal = this.handle.remove({ force: true, v: true }).catch((error) => {
      // 409: the engine is removing it already.
      if (statusOf(error) === 409) return this.handle.wait({ condition: 'removed' });
    });
    await fromEngine(removal).catch(() => {
      // With its input closed, the container ends and removes itself if there is still an engine.
    });
  }
}

function optionsFor(image: string, host: Docker.HostConfig): Docker.ContainerCreateOptions {
  return {
    Image: image,
    Entrypoint: ['sh', '-c', HOLDER],
    Cmd: [],
    User: '0:0',
    WorkingDir: '/',
    Labels: { [LABEL]: 'suite' },
    Healthcheck: { Test: ['NONE'] },
    // Tests look up the machine's own name, and only this one resolves without a network.
    ...(host.NetworkMode === 'none' && { Hostname: 'localhost' }),
    OpenStdin: true,
    StdinOnce: true,
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
    HostConfig: { AutoRemove: true, Init: false, LogConfig: { Type: 'none', Config: {} }, ...host },
  };
}

/** Reads the engine's two streams from one connection, until it closes. */
function follow(socket: Duplex, onFrame: (stream: number, bytes: Buffer) => void): Promise<unknown> {
  socket.on('data', frameSplitter(onFrame, DOCKER_HEADER_BYTES));
  return new Promise((resolve) => socket.on('error', resolve).on('end', resolve).on('close', resolve)).finally(() =>
    socket.destroy(),
  );
}
