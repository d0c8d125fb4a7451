import { type CheckLimits, Frame } from '../frames.ts';
import type { Device } from './emscripten.ts';
import type { Devices } from './files.ts';
import { Halted } from './halt.ts';
import { type Outside, receive, send } from './port.ts';

type Outlet = typeof Frame.stdout | typeof Frame.stderr | typeof Frame.message;

function view(heap: Int8Array, offset: number, length: number): Uint8Array {
  return new Uint8Array(heap.buffer, offset, length);
}

/** Joins Python's descriptors to the runner. */
export class Wiring {
  private unread: Uint8Array = new Uint8Array();
  private room = new Map<Outlet, number>();

  constructor(private readonly outside: Outside) {}

  readonly devices: Devices = {
    null: { read: () => 0, write: (_stream, _heap, _offset, length) => length, llseek: () => 0 },
    stdout: this.outlet(Frame.stdout),
    stderr: this.outlet(Frame.stderr),
    channel: {
      ...this.outlet(Frame.message),
      read: (_stream, heap, offset, length) => this.listen(view(heap, offset, length)),
    },
    urandom: {
      read: (_stream, heap, offset, length) => {
        this.outside.randomize(view(heap, offset, length));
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

  private outlet(kind: Outlet): Device {
    return {
      write: (_stream, heap, offset, length) => {
        const room = this.room.get(kind) ?? 0;
        // One byte more than fits tells the runner that the stream was cut.
        send(this.outside, kind, view(heap, offset, Math.min(length, room + 1)));
        if (length > room) throw new Halted({ kind: 'stopped' });
        this.room.set(kind, room - length);
        return length;
      },
    };
  }

  private listen(into: Uint8Array): number {
    if (this.unread.length === 0) {
      send(this.outside, Frame.listen);
      const { kind, payload } = receive(this.outside);
      if (kind !== Frame.answer) throw new Halted({ kind: 'stopped' });
      this.unread = payload;
    }
    const taken = this.unread.subarray(0, into.length);
    into.set(taken);
    this.unread = this.unread.subarray(taken.length);
    return taken.length;
  }
}
