import type { Duplex } from 'node:stream';
import type Docker from 'dockerode';
import type { Fault, Observation } from '../../../../shared/formats/observation.ts';
import type { Limits } from '../../../../shared/formats/task.ts';
import { messageOf } from '../../../../shared/text.ts';
import { backstopSeconds, type Conversation } from '../conversation.ts';
import { checkOrder, FrameKind, FrameReader, frameSplitter, Ready, replyOrder } from '../supervisor/frames.ts';
import { bootSettings } from '../supervisor/settings.ts';
import { attach } from './attach.ts';
import { type ContainerSpec, containerOptions } from './confinement.ts';
import { createContainer, startFailure } from './create.ts';
import { fromEngine, statusOf } from './engine.ts';

const DOCKER_HEADER_BYTES = 8;
const DOCKER_STDOUT = 1;
const START_MS = 120_000;
const REMOVAL_MS = 15_000;
const SILENCE_SECONDS = 30;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface BatchFailure {
  fault: Fault;
  detail: string;
}

/** A `failure` applies to the first check without an observation. Any later checks never started. */
export interface BatchResult {
  observations: Observation[];
  failure?: BatchFailure;
}

interface Batch {
  readings: FrameReader[];
  observations: Observation[];
  watchdog: NodeJS.Timeout;
  onObserved(turn: number, observation: Observation): void;
  resolve(result: BatchResult): void;
}

/** One warm container, whose supervisor forks a fresh process for each check. */
export class Container {
  python = '';
  isUsable = true;
  private handle: Promise<Docker.Container> | undefined;
  private socket: Duplex | undefined;
  private batch: Batch | undefined;
  private complaints = '';
  private removal: Promise<void> | undefined;
  private onReady: (failure?: BatchFailure) => void = () => {};

  constructor(readonly spec: ContainerSpec) {}

  async start(docker: Docker, owner: string): Promise<void> {
    const ready = new Promise<BatchFailure | undefined>((resolve) => {
      this.onReady = resolve;
    });
    try {
      this.handle = createContainer(docker, containerOptions(this.spec, owner));
      const handle = await this.handle;
      this.listen(await attach(handle));
      await fromEngine(handle.start());
      const settings = Buffer.from(bootSettings(this.spec.preload));
      const header = Buffer.alloc(5);
      header.writeUInt32BE(settings.length, 1);
      this.socket?.write(Buffer.concat([header, settings]));
      const failure = await fromEngine(ready, START_MS);
      if (failure) throw new Error(failure.detail);
    } catch (error) {
      this.socket?.destroy();
      const advice = 'The image needs python3, version 3.9 or later with ctypes, on its PATH.';
      throw startFailure(this.spec.image.name, error, advice);
    }
  }

  /** Sends checks of one job together. A check that may wait for an answer has to be alone in its batch. */
  run(conversations: Conversation[], limits: Limits, onObserved: Batch['onObserved']): Promise<BatchResult> {
    return new Promise((resolve) => {
      const silence = Math.min((backstopSeconds(limits) + SILENCE_SECONDS) * 1000, LONGEST_TIMER_MS);
      const watchdog = setTimeout(() => this.abandon('busy-host', 'The container stopped reporting.'), silence);
      this.batch = {
        readings: conversations.map((each) => new FrameReader(each)),
        observations: [],
        watchdog,
        onObserved,
        resolve,
      };
      this.socket?.write(Buffer.concat(conversations.map((each, at) => checkOrder(each, limits, at > 0))));
    });
  }

  /** Abandons the container and the check that it is running. */
  abandon(fault: Fault, detail: string): void {
    this.isUsable = false;
    this.onReady({ fault, detail });
    this.endBatch({ fault, detail });
    this.socket?.destroy();
  }

  remove(): Promise<void> {
    this.abandon('interrupted', 'The sandbox was closed.');
    this.removal ??= fromEngine(this.erase(), REMOVAL_MS).catch(() => {
      // With its input closed, the container ends and removes itself if there is still an engine.
    });
    return this.removal;
  }

  private async erase(): Promise<void> {
    const handle = await this.handle;
    await handle?.remove({ force: true, v: true }).catch((error) => {
      // 409: the engine is removing it already.
      if (statusOf(error) === 409) return handle.wait({ condition: 'removed' });
    });
  }

  private listen(socket: Duplex): void {
    this.socket = socket;
    const fromSupervisor = frameSplitter((kind, payload) => this.take(kind, payload));
    const fromDocker = frameSplitter((stream, bytes) => {
      if (stream === DOCKER_STDOUT) fromSupervisor(bytes);
      else this.complaints = (this.complaints + bytes.toString()).slice(-1000);
    }, DOCKER_HEADER_BYTES);
    socket.on('data', (bytes: Buffer) => {
      try {
        fromDocker(bytes);
      } catch (error) {
        this.abandon('harness', `The supervisor's report could not be read: ${messageOf(error)}`);
      }
    });
    const onLoss = (): void => {
      const lastWords = this.complaints.trim().split('\n').at(-1);
      this.abandon('sandbox-lost', lastWords ? `The container ended: ${lastWords}` : 'The container was killed.');
    };
    socket.on('error', onLoss).on('end', onLoss).on('close', onLoss);
  }

  private take(kind: number, payload: Buffer): void {
    if (kind === FrameKind.ready) {
      this.python = Ready.parse(JSON.parse(payload.toString())).python;
      this.onReady();
      return;
    }
    const { batch } = this;
    const reading = batch?.readings[batch.observations.length];
    if (!batch || !reading) throw new RangeError('It spoke out of turn.');
    if (kind !== FrameKind.done) {
      const answers = reading.take(kind, payload);
      const { conversation } = reading;
      if (kind === FrameKind.messages && conversation.isInteractive)
        this.socket?.write(replyOrder(conversation, answers));
      return;
    }
    const { observation, isClean } = reading.finish(payload);
    batch.observations.push(observation);
    batch.watchdog.refresh();
    this.isUsable &&= isClean;
    if (!isClean || batch.observations.length === batch.readings.length) this.endBatch();
    batch.onObserved(batch.observations.length - 1, observation);
  }

  private endBatch(failure?: BatchFailure): void {
    const { batch } = this;
    this.batch = undefined;
    clearTimeout(batch?.watchdog);
    batch?.resolve({ observations: batch.observations, failure });
  }
}
