import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { notify } from '../../system/events.ts';
import { cacheFolder, installedPath } from '../../system/installation.ts';
import { HARNESS_ENV, harnessDigest, harnessSources } from '../harness.ts';
import { SandboxError } from '../sandbox.ts';
import { type CachedSnapshot, readSnapshot, saveSnapshot } from './cache.ts';
import { pyodideFolder, scriptPath } from './confinement.ts';
import { Frame } from './frames.ts';
import type { Worker } from './worker.ts';

const ENVIRONMENT = JSON.stringify({ ...HARNESS_ENV, PYTHONHOME: '/' });
const START_LIMIT_MS = 600_000;

/** Starts workers from the cached snapshot, which it makes if there is none. */
export class Starter {
  readonly pyodide: string = JSON.parse(readFileSync(join(pyodideFolder(), 'package.json'), 'utf8')).version;
  private readonly boot = readFileSync(installedPath('python', 'wasm', 'embedded.py'), 'utf8');
  private readonly differences = readFileSync(installedPath('python', 'wasm', 'differences.py'), 'utf8');
  private snapshot: CachedSnapshot | undefined;

  /** Returns the version of Python. */
  async start(worker: Worker): Promise<string> {
    worker.send([Frame.environment, ENVIRONMENT]);
    this.snapshot ??= readSnapshot(this.key());
    if (this.snapshot) worker.send([Frame.restore, this.snapshot.memory]);
    else this.snapshot = await this.makeSnapshot(worker);
    await awaitFrame(worker, Frame.ready);
    return this.snapshot.python;
  }

  /** V8's version is in it because Python notes at its start which WebAssembly features it can use. */
  private key(): string {
    const realm = readFileSync(scriptPath('realm'), 'utf8');
    const parts = [this.pyodide, harnessDigest(), this.boot, this.differences, ENVIRONMENT, realm, process.versions.v8];
    return hash('sha256', JSON.stringify(parts)).slice(0, 32);
  }

  private async makeSnapshot(worker: Worker): Promise<CachedSnapshot> {
    const sources = { ...harnessSources(), 'differences.py': this.differences };
    worker.send([Frame.boot, this.boot], [Frame.answer, `${JSON.stringify(sources)}\n`]);
    const { payload, printed } = await awaitFrame(worker, Frame.snapshot);
    const snapshot = { python: printed.trim(), memory: payload };
    if (!saveSnapshot(this.key(), snapshot)) {
      notify(`Cannot write to ${cacheFolder()}, so wasm starts slowly each time. XDG_CACHE_HOME names another folder.`);
    }
    return snapshot;
  }
}

/** Waits for a frame that is sent while no candidate is running. */
export async function awaitFrame(worker: Worker, wanted: Frame): Promise<{ payload: Buffer; printed: string }> {
  const timer = setTimeout(() => worker.kill(), START_LIMIT_MS);
  let printed = '';
  try {
    for (;;) {
      const event = await worker.next();
      if (event.kind === 'ended') {
        throw new SandboxError('start-failed', `The wasm sandbox did not start: ${event.cause}\n${printed}`.trim());
      }
      if (event.kind !== 'frame') continue;
      if (event.frame === wanted) return { payload: event.payload, printed };
      printed += event.payload.toString();
    }
  } finally {
    clearTimeout(timer);
  }
}
