import { join } from 'node:path';
import { beforeAll, describe, inject, vi } from 'vitest';
import { openSandbox } from '../../runner/src/sandbox/open.ts';
import type { Sandbox } from '../../runner/src/sandbox/sandbox.ts';
import { type Draft, toContract } from '../../shared/contract.ts';
import type { Check, Task } from '../../shared/formats/task.ts';
import { scratch } from './cli.ts';
import { BASE_IMAGE, hasDocker } from './docker.ts';
import { startNebiusServer } from './nebius-server.ts';

export type SandboxName = 'wasm' | 'docker' | 'nebius';

/**
 * Declares the same tests for each sandbox at hand, on one instance that runs one check at a time. The Vitest config
 * says which sandboxes take part: `npm test` has wasm and docker, and `npm run test:slow` adds nebius.
 */
export function onEachSandbox(
  declare: (sandbox: () => Sandbox, name: SandboxName) => void,
  names: SandboxName[] = ['wasm', 'docker', 'nebius'],
) {
  for (const name of names) {
    // The loopback server that plays Nebius executes in a container, so it needs an engine too.
    describe.skipIf(!inject('sandboxes').includes(name) || (name !== 'wasm' && !hasDocker))(`on ${name}`, () => {
      let sandbox: Sandbox;
      beforeAll(async () => {
        const service = name === 'nebius' ? await startNebiusServer() : undefined;
        for (const [variable, value] of Object.entries(service?.env ?? {})) vi.stubEnv(variable, value);
        sandbox = await openSandbox({ sandbox: name, image: BASE_IMAGE, jobs: 1, allowPaid: true });
        return async () => {
          await sandbox.close();
          await service?.close();
          vi.unstubAllEnvs();
        };
      });
      declare(() => sandbox, name);
    });
  }
}

export type CheckDraft = Omit<Check, 'id' | 'covers' | 'public'> & { id?: string };

/** A task that exists only in memory. */
export async function taskOf(parts: Partial<Omit<Draft, 'checks'>> & { checks: CheckDraft[] }): Promise<Task> {
  const contract = await toContract({
    title: 'A test',
    request: 'Repair it.',
    requirements: [],
    files: {},
    editable: [],
    setup: '',
    limits: { seconds: 10, memory_mb: 256 },
    ...parts,
    checks: parts.checks.map((check, index) => ({ id: `check-${index}`, covers: [], public: false, ...check })),
  });
  return { id: 'test', tags: [], private: false, ...contract };
}

/** The folder of a task whose one check expects `call` to return 1. `top` is more of task.toml. */
export function oneCheckTask({ call = '1', top = '' } = {}) {
  const toml = `title = "A"\nrequest = "B"\neditable = ["a.py"]\n${top}\n[limits]\nseconds = 300\n
[[checks]]\nid = "one"\ncall = "${call}"\nreturns = "1"\n`;
  return join(scratch({ 'task/task.toml': toml, 'task/start/a.py': '' }), 'task');
}
