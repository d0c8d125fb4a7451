/** The frames between the runner and a worker: a kind byte, a 32-bit length, then that many bytes. */
export const Frame = {
  // To a worker.
  /** JSON: the interpreter's environment. A `boot` or a `restore` follows. */
  environment: 1,
  /** Python source that readies a new interpreter. An `answer` follows; the worker replies with its `snapshot`. */
  boot: 2,
  restore: 3,
  /** JSON: `CheckLimits`. An `answer` follows, which holds the harness's request. */
  check: 4,
  answer: 5,
  stop: 6,
  // From a worker.
  snapshot: 7,
  /** The interpreter is clean and can take a check. */
  ready: 8,
  /** JSON: the `Usage` at the start of a check. */
  start: 9,
  stdout: 10,
  stderr: 11,
  /** Bytes that Python wrote to the harness's channel. */
  message: 12,
  /** Python is reading the channel, and waits for an `answer` or a `stop`. */
  listen: 13,
  /** JSON: `Finish`. */
  finish: 14,
} as const;
export type Frame = (typeof Frame)[keyof typeof Frame];

export const HEADER_BYTES = 5;

export interface CheckLimits {
  memoryBytes: number;
  streamBytes: number;
  channelBytes: number;
}

/** How Python's part of a check ended, as seen from outside the WebAssembly instance. */
export type Halt =
  | { kind: 'returned' }
  | { kind: 'stopped' }
  | { kind: 'exited'; code: number }
  | { kind: 'memory' }
  | { kind: 'crashed'; detail: string };

/** A worker's clocks at one moment. */
export interface Usage {
  wallMs: number;
  cpuMs: number;
}

export interface Finish {
  halt: Halt;
  usage: Usage;
  /** How far the memory has outgrown the snapshot. WebAssembly memory never shrinks. */
  surplusBytes: number;
}

export function encodeFrame(kind: Frame, payload: Uint8Array): Uint8Array {
  const frame = new Uint8Array(HEADER_BYTES + payload.length);
  frame[0] = kind;
  new DataView(frame.buffer).setUint32(1, payload.length);
  frame.set(payload, HEADER_BYTES);
  return frame;
}

export function decodeHeader(header: Uint8Array): { kind: Frame; length: number } {
  return { kind: header[0] as Frame, length: new DataView(header.buffer, header.byteOffset).getUint32(1) };
}
