import type { Runtime } from '../../../../shared/formats/observation.ts';
import { pythonOnPath } from '../../environments/checkout.ts';
import { harnessDigest } from '../harness.ts';
import { type Sandbox, SandboxError } from '../sandbox.ts';
import { EnvironmentSlots } from '../slots.ts';
import { openCopy } from './environment.ts';

/** Runs suites in temporary copies with the user's own interpreter and packages. It confines nothing. */
export function openHost({ jobs }: { jobs: number }): Sandbox {
  if (process.platform === 'win32') {
    throw new SandboxError('unsupported', '--sandbox host needs a POSIX shell. Run it under WSL, or use Docker.');
  }
  const slots = new EnvironmentSlots(jobs);
  let runtime: Promise<Runtime> | undefined;
  return {
    name: 'host',
    jobs,
    environments: {
      prepare: () => (runtime ??= describeHost()),
      open: (request, tree) => slots.open(() => openCopy(request, tree)),
    },
    close: () => slots.close(),
  };
}

async function describeHost(): Promise<Runtime> {
  const python = await pythonOnPath();
  return { sandbox: 'host', python, engine: `${process.platform} ${process.arch}`, harness: harnessDigest() };
}
