import { readFileSync } from 'node:fs';
import { Duplex } from 'node:stream';
import type Docker from 'dockerode';
import { installedPath } from '../../system/installation.ts';
import { attach } from '../docker/attach.ts';
import { LABEL } from '../docker/confinement.ts';
import { createContainer, startFailure } from '../docker/create.ts';
import { fromEngine } from '../docker/engine.ts';
import type { Image } from '../docker/images.ts';
import { frameSplitter } from '../supervisor/frames.ts';

/** Below the ports that the system hands out, and unlike those that projects' tests like to take. */
export const RELAY_PORT = 28_417;
const ADDRESS = `http://127.0.0.1:${RELAY_PORT}`;

/** They lead an agent to the relay. Anthropic's clients add `/v1` themselves. */
export const RELAY_VARIABLES = {
  ...{ OPENAI_BASE_URL: `${ADDRESS}/v1`, OPENAI_API_BASE: `${ADDRESS}/v1`, OPENAI_API_KEY: 'unused' },
  ...{ ANTHROPIC_BASE_URL: ADDRESS, ANTHROPIC_API_KEY: 'unused' },
  ...{ NO_PROXY: '127.0.0.1', no_proxy: '127.0.0.1' },
};

// The layout is that of python/agent/relay.py.
const HEADER_BYTES = 9;
const [READY, OPENED, DATA, CLOSED] = Buffer.from('rodc') as unknown as [number, number, number, number];
const DOCKER_HEADER_BYTES = 8;
const DOCKER_STDOUT = 1;
/** Of bytes that wait, in either direction. Only an agent that floods its connections, and reads nothing, gets there. */
const MOST_WAITING_BYTES = 64 * 1024 * 1024;

/**
 * An agent's one way out: a listener on its loopback, whose connections arrive here. The listener has a container of
 * its own, which the agent can neither signal nor starve, and which ends when the runner's connection closes.
 */
export class Relay {
  readonly #connections = new Map<number, Duplex>();
  #socket: Duplex | undefined;
  #unread = Buffer.alloc(0);
  #onReady = (): void => {};
  /** Settles when the relay has ended, for whatever cause. */
  ended: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly container: Docker.Container,
    private readonly onConnection: (connection: Duplex) => void,
  ) {}

  static async start(
    docker: Docker,
    image: Pick<Image, 'id' | 'name'>,
    beside: string,
    onConnection: (connection: Duplex) => void,
  ): Promise<Relay> {
    let relay: Relay | undefined;
    try {
      relay = new Relay(await createContainer(docker, optionsFor(image.id, beside)), onConnection);
      await relay.#start();
      return relay;
    } catch (error) {
      await relay?.close();
      throw startFailure(image.name, error, "The agent's relay needs python3 in that image.");
    }
  }

  async close(): Promise<void> {
    this.#socket?.destroy();
    for (const connection of this.#connections.values()) connection.destroy();
    // It may be removing itself already.
    await fromEngine(this.container.remove({ force: true, v: true })).catch(() =>
      fromEngine(this.container.wait({ condition: 'removed' })).catch(() => {}),
    );
  }

  async #start(): Promise<void> {
    const socket = await attach(this.container);
    this.#socket = socket;
    let complaint = '';
    const onFrame = (stream: number, bytes: Buffer): void => {
      if (stream === DOCKER_STDOUT) this.#take(bytes);
      else complaint = (complaint + bytes).slice(-500);
    };
    socket.on('data', frameSplitter(onFrame, DOCKER_HEADER_BYTES));
    this.ended = new Promise((resolve) => socket.on('error', resolve).on('end', resolve).on('close', resolve));
    const ready = new Promise<true>((resolve) => {
      this.#onReady = () => resolve(true);
    });
    await fromEngine(this.container.start());
    if ((await fromEngine(Promise.race([ready, this.ended]))) !== true)
      throw new Error(complaint || 'it ended at once');
  }

  #take(bytes: Buffer): void {
    let rest = Buffer.concat([this.#unread, bytes]);
    while (rest.length >= HEADER_BYTES && rest.length >= HEADER_BYTES + rest.readUInt32BE(5)) {
      const end = HEADER_BYTES + rest.readUInt32BE(5);
      this.#handle(rest.readUInt8(0), rest.readUInt32BE(1), rest.subarray(HEADER_BYTES, end));
      rest = rest.subarray(end);
    }
    this.#unread = rest;
  }

  #handle(kind: number, number: number, payload: Buffer): void {
    const connection = this.#connections.get(number);
    if (kind === READY) this.#onReady();
    else if (kind === OPENED) this.onConnection(this.#open(number));
    else if (kind === CLOSED) connection?.destroy();
    else if (connection?.push(payload) === false && this.#waitingBytes() > MOST_WAITING_BYTES) connection.destroy();
  }

  #waitingBytes(): number {
    return [...this.#connections.values()].reduce((sum, { readableLength }) => sum + readableLength, 0);
  }

  #open(number: number): Duplex {
    const connection = new Duplex({
      read() {},
      writev: (chunks, done) => {
        if ((this.#socket?.writableLength ?? 0) > MOST_WAITING_BYTES)
          return done(new Error('The agent does not read.'));
        this.#tell(DATA, number, Buffer.concat(chunks.map(({ chunk }) => chunk)));
        done();
      },
      final: (done) => {
        this.#tell(CLOSED, number);
        done();
      },
      destroy: (_error, done) => {
        this.#connections.delete(number);
        this.#tell(CLOSED, number);
        done(null);
      },
    });
    this.#connections.set(number, connection);
    return connection;
  }

  #tell(kind: number, number: number, payload: Buffer = Buffer.alloc(0)): void {
    const header = Buffer.alloc(HEADER_BYTES, kind);
    header.writeUInt32BE(number, 1);
    header.writeUInt32BE(payload.length, 5);
    const socket = this.#socket;
    if (!socket?.writable) return;
    // The pieces of a stream that arrive together cross the engine together.
    if (socket.writableCorked === 0) {
      socket.cork();
      setImmediate(() => socket.uncork());
    }
    socket.write(Buffer.concat([header, payload]));
  }
}

function optionsFor(image: string, beside: string): Docker.ContainerCreateOptions {
  const program = readFileSync(installedPath('python', 'agent', 'relay.py'), 'utf8');
  return {
    Image: image,
    Entrypoint: ['python3', '-I', '-S', '-c', program, String(RELAY_PORT)],
    Cmd: [],
    User: '65533:65533',
    WorkingDir: '/',
    Labels: { [LABEL]: 'relay' },
    Healthcheck: { Test: ['NONE'] },
    ...{ OpenStdin: true, StdinOnce: true, AttachStdin: true, AttachStdout: true, AttachStderr: true },
    HostConfig: {
      AutoRemove: true,
      Init: false,
      NetworkMode: `container:${beside}`,
      ReadonlyRootfs: true,
      CapDrop: ['ALL'],
      SecurityOpt: ['no-new-privileges'],
      LogConfig: { Type: 'none', Config: {} },
    },
  };
}
