import pLimit from 'p-limit';
import { connect } from '../../runner/src/sandbox/docker/engine.ts';
import type { LoadedTask } from '../../runner/src/tasks/load.ts';
import { knownChecks } from '../../shared/formats/task.ts';
import { secondsOf } from './timing.ts';

const SAMPLE = 40;

/** Checks a second when each gets a container of its own. It is a bare `python -c`: no harness, and no verdict. */
export async function containerACheckRate(tasks: LoadedTask[], image: string, workers: number): Promise<number> {
  const docker = await connect();
  const programs = tasks.flatMap(({ task, reference }) =>
    knownChecks(task).map(({ setup = '', call }) => [...Object.values(reference ?? {}), setup, call].join('\n')),
  );
  const step = Math.ceil(programs.length / SAMPLE);
  const sample = programs.filter((_, index) => index % step === 0);

  async function runAlone(program: string): Promise<void> {
    const HostConfig = { NetworkMode: 'none', ReadonlyRootfs: true, CapDrop: ['ALL'] };
    const container = await docker.createContainer({
      Image: image,
      Entrypoint: ['python3', '-c', program],
      HostConfig,
    });
    try {
      await container.start();
      const { StatusCode } = await container.wait();
      if (StatusCode !== 0) throw new Error(`A reference program ended with ${StatusCode} in its own container.`);
    } finally {
      await container.remove({ force: true });
    }
  }
  return sample.length / (await secondsOf(() => pLimit(workers).map(sample, runAlone)));
}
