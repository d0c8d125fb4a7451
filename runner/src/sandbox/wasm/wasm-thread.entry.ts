import { randomFillSync } from 'node:crypto';
import { closeSync, openSync, readFileSync, readSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { createContext, runInContext } from 'node:vm';
import { workerData } from 'node:worker_threads';
import { cpuMs, wallMs } from './clocks.ts';
import type { Host } from './realm/port.ts';

const { assets, realmScript } = workerData as { assets: string; realmScript: string };

function readFully(descriptor: number, into: Uint8Array): void {
  for (let done = 0; done < into.length; ) {
    const count = readSync(descriptor, into, done, into.length - done, null);
    if (count === 0) throw new Error('The input ended early.');
    done += count;
  }
}

const outside: Host = {
  read: (into) => readFully(0, into),
  write(bytes) {
    for (let done = 0; done < bytes.length; ) done += writeSync(1, bytes, done);
  },
  sizeOf: (asset) => statSync(join(assets, asset)).size,
  load(asset, into) {
    const descriptor = openSync(join(assets, asset), 'r');
    readFully(descriptor, into);
    closeSync(descriptor);
  },
  randomize: (into) => void randomFillSync(into),
  now: wallMs,
  cpuMs,
};

/** A realm takes scripts only, and Pyodide's runtime is a module in just two respects. */
function runtimeAsScript(): string {
  return readFileSync(join(assets, 'pyodide.asm.mjs'), 'utf8')
    .replaceAll('import.meta.url', '""')
    .replace(/export default (\w+);?\s*$/, '$1');
}

// The realm holds the language's own built-ins and nothing of Node's.
const realm = createContext(Object.create(null), { codeGeneration: { strings: false, wasm: true } });
const createRuntime: unknown = runInContext(`'use strict';${runtimeAsScript()}`, realm);
const serve = runInContext(`(() => {'use strict';${readFileSync(realmScript, 'utf8')}})(); serve`, realm);
await serve(outside, createRuntime).catch((error: unknown) => {
  // Node cannot pass an error of another realm between threads.
  throw new Error(String(error));
});
