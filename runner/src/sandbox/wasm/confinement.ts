import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { installedPath } from '../../system/installation.ts';

const PAGES_PER_MB = 16;
const MOST_PAGES = 65536;
/** About the bytes of its code that a function executes before V8 optimises it. Node 20's own is 1,800,000. */
const TIERING_BUDGET = 100_000_000;

export type ConfinedProcess = ChildProcessByStdio<Writable, Readable, Readable>;

/** Node's permission flags name real paths, and a package manager may have linked the package. */
export function pyodideFolder(): string {
  return realpathSync(dirname(createRequire(installedPath('package.json')).resolve('pyodide/package.json')));
}

export function scriptPath(name: 'process' | 'thread' | 'realm'): string {
  return realpathSync(installedPath('dist', `wasm-${name}.entry.js`));
}

/** Starts a Node process that has no environment, can start no other, writes no file and reads only its own code. */
export function spawnConfined(capacityMb: number): ConfinedProcess {
  const code = [scriptPath('process'), scriptPath('thread'), scriptPath('realm'), pyodideFolder()];
  const flags = [
    process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission',
    '--allow-worker',
    ...[...code, realpathSync(installedPath('package.json'))].map((path) => `--allow-fs-read=${path}`),
    '--disallow-code-generation-from-strings',
    `--wasm-max-mem-pages=${Math.min(capacityMb * PAGES_PER_MB, MOST_PAGES)}`,
    '--v8-pool-size=1',
    // A short command uses a small part of Python, and is over before optimising that part could pay.
    `--wasm-tiering-budget=${TIERING_BUDGET}`,
    '--no-warnings',
  ];
  return spawn(process.execPath, [...flags, ...code], {
    // Node 22 and 24 let a thread read all under the working folder, whatever the flags grant.
    cwd: pyodideFolder(),
    env: {},
    stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
    windowsHide: true,
  }) as ConfinedProcess;
}
