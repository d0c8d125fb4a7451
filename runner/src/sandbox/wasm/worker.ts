import { excerpt } from '../../../../shared/text.ts';
import { frameSplitter } from '../supervisor/frames.ts';
import type { Sample } from './clocks.ts';
import { type ConfinedProcess, spawnConfined } from './confinement.ts';
import { encodeFrame, type Frame } from './frames.ts';

const STDERR_LENGTH = 600;

export type WorkerEvent =
  | { kind: 'frame'; frame: Frame; payload: Buffer }
  | { kind: 'sample'; sample: Sample }
  | { kind: 'ended'; cause: string };

/** One confined process, and the events that it sends, in order. */
export class Worker {
  /** Settles when the process is gone. */
  readonly ended: Promise<void>;
  private readonly child: ConfinedProcess;
  private readonly events: WorkerEvent[] = [];
  private wake: (() => void) | undefined;
  private cause: string | undefined;
  private wasKilled = false;

  constructor(readonly capacityMb: number) {
    let stderr = '';
    this.child = spawnConfined(capacityMb);
    const split = frameSplitter((frame, payload) => this.emit({ kind: 'frame', frame: frame as Frame, payload }));
    this.child.stdout.on('data', split);
    this.child.stderr.on('data', (chunk: Buffer) => {
      stderr = excerpt(stderr + chunk.toString(), STDERR_LENGTH);
    });
    // A write to a process that has died fails, and `close` reports that death.
    this.child.stdin.on('error', () => {});
    this.child.on('message', (sample: Sample) => this.emit({ kind: 'sample', sample }));
    this.ended = new Promise((resolve) => {
      const end = (cause: string): void => {
        this.cause ??= cause;
        this.wake?.();
        resolve();
      };
      this.child.on('error', (error) => end(error.message));
      this.child.on('close', (code, signal) => end(stderr.trim() || `it ended with ${signal ?? `status ${code}`}`));
    });
  }

  get isAlive(): boolean {
    return !this.wasKilled && this.cause === undefined;
  }

  send(...frames: [Frame, (Uint8Array | string)?][]): void {
    this.child.stdin.cork();
    for (const [frame, payload = ''] of frames) {
      this.child.stdin.write(encodeFrame(frame, typeof payload === 'string' ? Buffer.from(payload) : payload));
    }
    this.child.stdin.uncork();
  }

  requestSample(): void {
    if (this.child.connected) this.child.send('sample', () => {});
  }

  async next(): Promise<WorkerEvent> {
    for (;;) {
      const event = this.events.shift();
      if (event) return event;
      if (this.cause !== undefined) return { kind: 'ended', cause: this.cause };
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
  }

  kill(): void {
    this.wasKilled = true;
    this.child.kill('SIGKILL');
  }

  private emit(event: WorkerEvent): void {
    this.events.push(event);
    this.wake?.();
  }
}
