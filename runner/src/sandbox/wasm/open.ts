import type { Runtime } from '../../../../shared/formats/observation.ts';
import { harnessDigest } from '../harness.ts';
import type { Sandbox } from '../sandbox.ts';
import { WorkerPool } from './pool.ts';
import { Starter } from './starter.ts';

/** The embedded sandbox. It needs no Docker and no Python, and has only the standard library, whatever the image. */
export function openWasm({ jobs }: { jobs: number }): Sandbox {
  const starter = new Starter();
  const pool = new WorkerPool(starter, jobs);
  const harness = harnessDigest();
  let python: Promise<string> | undefined;

  async function prepare(): Promise<Runtime> {
    python ??= pool.addWorker().catch((error: unknown) => {
      python = undefined;
      throw error;
    });
    return { sandbox: 'wasm', python: await python, engine: `pyodide ${starter.pyodide}`, harness };
  }

  return {
    name: 'wasm',
    jobs,
    calls: {
      prepare,
      async execute(job, { signal, onObserved } = {}) {
        await prepare();
        return Promise.all(
          job.checks.map(async (check, at) => {
            const observation = await pool.run(job, check, signal);
            onObserved?.(at, observation);
            return observation;
          }),
        );
      },
    },
    close: () => pool.close(),
  };
}
