import { excerpt } from '../../../../shared/text.ts';
import type { Sample } from './clocks.ts';
import { type ConfinedProcess, spawnConfined } from './confinement.ts';
import { decodeHeader, encodeFrame, type Frame, HEADER_BYTES } from './frames.ts';

const COMPLAINT_LENGTH = 600;

export type WorkerEvent =
  | { kind: 'frame'; frame: Frame; payload: Buffer }
  | { kind: 'sample'; sample: Sample }
  | { kind: 'ended'; cause: string };

/** One confined process, and what it says, in order. */
export class Worker {
  /** Settles when the process is gone. */
  readonly ended: Promise<void>;
  private readonly child: ConfinedProcess;
  private readonly events: WorkerEvent[] = [];
  private wake: (() => void) | undefined;
  private unparsed: Buffer[] = [];
  private unparsedBytes = 0;
  private neededBytes = HEADER_BYTES;
  private cause: string | undefined;
  private wasKilled = false;

  constructor(readonly capacityMb: number) {
    let complaint = '';
    this.child = spawnConfined(capacityMb);
    this.child.stdout.on('data', (chunk: Buffer) => this.parse(chunk));
    this.child.stderr.on('data', (chunk: Buffer) => {
      complaint = excerpt(complaint + chunk.toString(), COMPLAINT_LENGTH);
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
      this.child.on('close', (code, signal) => end(complaint.trim() || `it ended with ${signal ?? `status ${code}`}`));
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

  private parse(chunk: Buffer): void {
    this.unparsed.push(chunk);
    this.unparsedBytes += chunk.length;
    if (this.unparsedBytes < this.neededBytes) return;
    let rest = this.unparsed.length === 1 ? chunk : Buffer.concat(this.unparsed);
    for (;;) {
      const header = rest.length < HEADER_BYTES ? undefined : decodeHeader(rest);
      this.neededBytes = HEADER_BYTES + (header?.length ?? 0);
      if (!header || rest.length < this.neededBytes) break;
      this.emit({ kind: 'frame', frame: header.kind, payload: rest.subarray(HEADER_BYTES, this.neededBytes) });
      rest = rest.subarray(this.neededBytes);
    }
    this.unparsed = rest.length === 0 ? [] : [rest];
    this.unparsedBytes = rest.length;
  }
}
