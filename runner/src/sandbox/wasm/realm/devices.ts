import { type CheckLimits, Frame } from '../frames.ts';
import type { Device } from './emscripten.ts';
import type { Devices } from './files.ts';
import { Halted, type Host, receive, send } from './port.ts';

type OutputFrame = typeof Frame.stdout | typeof Frame.stderr | typeof Frame.message;

function view(heap: Int8Array, offset: number, length: number): Uint8Array {
  return new Uint8Array(heap.buffer, offset, length);
}

/** Connects Python's file descriptors to the runner. */
export class Streams {
  private unread: Uint8Array = new Uint8Array();
  private room = new Map<OutputFrame, number>();

  constructor(private readonly host: Host) {}

  readonly devices: Devices = {
    null: { read: () => 0, write: (_stream, _heap, _offset, length) => length, llseek: () => 0 },
    stdout: this.outputDevice(Frame.stdout),
    stderr: this.outputDevice(Frame.stderr),
    channel: {
      ...this.outputDevice(Frame.message),
      read: (_stream, heap, offset, length) => this.listen(view(heap, offset, length)),
    },
    zero: { read: (_stream, heap, offset, length) => view(heap, offset, length).fill(0).length },
    urandom: {
      read: (_stream, heap, offset, length) => {
        this.host.randomize(view(heap, offset, length));
        return length;
      },
    },
  };

  /** Starts a conversation in which `opening` is the first thing that Python reads. */
  begin(opening: Uint8Array, limits: Pick<CheckLimits, 'streamBytes' | 'channelBytes'>): void {
    this.unread = opening;
    this.room.set(Frame.stdout, limits.streamBytes);
    this.room.set(Frame.stderr, limits.streamBytes);
    this.room.set(Frame.message, limits.channelBytes);
  }

  private outputDevice(kind: OutputFrame): Device {
    return {
      write: (_stream, heap, offset, length) => {
        const room = this.room.get(kind) ?? 0;
        // One byte more than fits tells the runner that the stream was cut.
        send(this.host, kind, view(heap, offset, Math.min(length, room + 1)));
        if (length > room) throw new Halted({ kind: 'stopped' });
        this.room.set(kind, room - length);
        return length;
      },
    };
  }

  private listen(into: Uint8Array): number {
    if (this.unread.length === 0) {
      send(this.host, Frame.listen);
      const { kind, payload } = receive(this.host);
      if (kind !== Frame.answer) throw new Halted({ kind: 'stopped' });
      this.unread = payload;
    }
    const taken = this.unread.subarray(0, into.length);
    into.set(taken);
    this.unread = this.unread.subarray(taken.length);
    return taken.length;
  }
}
