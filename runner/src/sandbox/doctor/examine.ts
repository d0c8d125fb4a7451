import type { ProbeReport } from '../../../../shared/formats/probes.ts';
import { notify } from '../../system/events.ts';
import { whyNoDocker } from '../docker/engine.ts';
import { type SandboxOptions, withSandbox } from '../open.ts';
import { callsOf, type Sandbox, SandboxError } from '../sandbox.ts';
import { type Canaries, createCanaries, type Reach, reachUnconfined } from './canaries.ts';
import { probeSource, runProbes } from './probes.ts';

export type Examination = { sandbox: Exclude<Sandbox['name'], 'host'> } & (
  | ({ state: 'probed' } & ProbeReport)
  /** The sandbox is not available, and was not requested by name. */
  | { state: 'absent'; why: string }
  | { state: 'broken'; why: string }
);

/** Probes the sandbox that is named, or with `auto` each one that `auto` could choose. */
export async function examineSandboxes(options: SandboxOptions): Promise<Examination[]> {
  const { sandbox = 'auto' } = options;
  const canaries = await createCanaries();
  // A signal ends the process without unwinding this function.
  process.once('exit', canaries.remove);
  let reach: Promise<Reach> | undefined;
  const unconfined = (): Promise<Reach> => {
    reach ??= reachUnconfined(probeSource(), canaries);
    return reach;
  };
  const examine = (name: Exclude<Sandbox['name'], 'host'>): Promise<Examination> =>
    examineOne(name, options, canaries, unconfined);
  try {
    if (sandbox !== 'auto') return [await examine(sandbox)];
    const why = await whyNoDocker(options.image || undefined);
    return [
      await examine('wasm'),
      why === null ? await examine('docker') : { sandbox: 'docker', state: 'absent', why },
    ];
  } finally {
    process.off('exit', canaries.remove);
    canaries.remove();
  }
}

async function examineOne(
  name: Exclude<Sandbox['name'], 'host'>,
  options: SandboxOptions,
  canaries: Canaries,
  unconfined: () => Promise<Reach>,
): Promise<Examination> {
  try {
    return await withSandbox({ ...options, sandbox: name, jobs: 1 }, async (sandbox) => {
      notify(`Probing ${name}...`);
      await callsOf(sandbox).prepare();
      return { sandbox: name, state: 'probed', ...(await runProbes(sandbox, canaries, await unconfined())) };
    });
  } catch (error) {
    if (error instanceof SandboxError) return { sandbox: name, state: 'broken', why: error.message };
    throw error;
  }
}
