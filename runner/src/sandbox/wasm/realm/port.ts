import { decodeHeader, encodeFrame, type Frame, type Halt, HEADER_BYTES } from '../frames.ts';

export type Asset = 'pyodide.asm.wasm' | 'python_stdlib.zip';

/** All that the realm can ask of Node. Only numbers, strings and the realm's own byte arrays are passed. */
export interface Host {
  /** Blocks until the array is full of the runner's bytes. */
  read(into: Uint8Array): void;
  write(bytes: Uint8Array): void;
  sizeOf(asset: Asset): number;
  load(asset: Asset, into: Uint8Array): void;
  randomize(into: Uint8Array): void;
  now(): number;
  cpuMs(): number;
}

/** An error thrown by Node would carry Node's own prototypes into the realm, so it is replaced. */
export function sealed(host: Host): Host {
  const seal =
    <Arguments extends unknown[], Result>(call: (...values: Arguments) => Result) =>
    (...values: Arguments): Result => {
      try {
        return call(...values);
      } catch {
        throw new HostError('A call out of the realm failed.');
      }
    };
  const { read, write, sizeOf, load, randomize, now, cpuMs } = host;
  return {
    read: seal(read),
    write: seal(write),
    sizeOf: seal(sizeOf),
    load: seal(load),
    randomize: seal(randomize),
    now: seal(now),
    cpuMs: seal(cpuMs),
  };
}

export class HostError extends Error {}

export function loadAsset(host: Host, asset: Asset): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(host.sizeOf(asset));
  host.load(asset, bytes);
  return bytes;
}

export function send(host: Host, kind: Frame, payload: Uint8Array = new Uint8Array()): void {
  host.write(encodeFrame(kind, payload));
}

export function receive(host: Host): { kind: Frame; payload: Uint8Array } {
  const header = new Uint8Array(HEADER_BYTES);
  host.read(header);
  const { kind, length } = decodeHeader(header);
  const payload = new Uint8Array(length);
  host.read(payload);
  return { kind, payload };
}

// A bare realm has no text codecs. The little JSON that it handles is ASCII.
export function toJson(value: unknown): Uint8Array {
  return Uint8Array.from(JSON.stringify(value).replace(/[^ -~]/g, '?'), (character) => character.charCodeAt(0));
}

export function fromJson<T>(bytes: Uint8Array): T {
  return JSON.parse(String.fromCharCode(...bytes));
}

/**
 * Thrown through the WebAssembly stack to end a check at once. No Python handler sees it, and what it leaves half done
 * is overwritten by the next reset.
 */
export class Halted extends Error {
  constructor(readonly halt: Halt) {
    super(JSON.stringify(halt));
  }
}
