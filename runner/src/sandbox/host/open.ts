import type { Runtime } from '../../../../shared/formats/observation.ts';
import { pythonOnPath } from '../../environments/checkout.ts';
import type { EnvironmentRequest } from '../../environments/environment.ts';
import { remember } from '../../system/concurrency.ts';
import { harnessDigest } from '../harness.ts';
import { type Sandbox, SandboxError } from '../sandbox.ts';
import { EnvironmentSlots } from '../slots.ts';
import { footprintOf, openCopy } from './environment.ts';
import { holdsPython, traceOfHost } from './trace.ts';

/** Runs suites in temporary copies with the user's own interpreter and packages. It confines nothing. */
export function openHost({ jobs }: { jobs: number }): Sandbox {
  if (process.platform === 'win32') {
    throw new SandboxError('unsupported', '--sandbox host needs a POSIX shell. Run it under WSL, or use Docker.');
  }
  const slots = new EnvironmentSlots(jobs);
  let python: Promise<string> | undefined;
  const traces = new Map<string, Promise<string>>();
  const traceOf = (request: EnvironmentRequest): Promise<string> =>
    remember(traces, JSON.stringify([request.checkout, request.variables, holdsPython(request)]), () =>
      traceOfHost(request),
    );
  return {
    name: 'host',
    jobs,
    environments: {
      async prepare(request) {
        // Both start Python, which a version manager makes slow, so they run side by side.
        void traceOf(request);
        if (!holdsPython(request)) return runtimeWith('');
        python ??= pythonOnPath();
        return runtimeWith(await python);
      },
      traceOf,
      footprintOf,
      open: (request, tree) => slots.open(() => openCopy(request, tree)),
    },
    close: () => slots.close(),
  };
}

function runtimeWith(python: string): Runtime {
  return { sandbox: 'host', python, engine: `${process.platform} ${process.arch}`, harness: harnessDigest() };
}
