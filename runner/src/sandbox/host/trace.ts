import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import type { EnvironmentRequest } from '../../environments/environment.ts';
import { hostVariables } from '../../environments/variables.ts';

const PRINT_PATH = 'import sys; print("\\n".join(sys.path))';
/** Each package manager rewrites one of these. */
const NODE_RECORDS = ['.', '.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'];

/** Other projects are spared the start of Python. */
export function holdsPython({ start }: EnvironmentRequest): boolean {
  return start.entries.some(({ path }) => path.endsWith('.py'));
}

/** Changes with the suite's variables, and when a program or a package is installed or removed. */
export async function traceOfHost(request: EnvironmentRequest): Promise<string> {
  const { checkout = '', variables } = request;
  const env = hostVariables(variables);
  const places = [
    ...(env.PATH ?? '').split(delimiter),
    ...(holdsPython(request) ? await pythonPath(env) : []),
    ...NODE_RECORDS.map((name) => join(checkout, 'node_modules', name)),
  ];
  const times = await Promise.all(places.map(async (path) => (await stat(path).catch(() => undefined))?.mtimeMs));
  return hash('sha256', JSON.stringify([Object.entries(env).sort(), places, times]));
}

async function pythonPath(env: NodeJS.ProcessEnv): Promise<string[]> {
  const ask = ['-c', 'python -c "$0" || python3 -c "$0" || true', PRINT_PATH];
  const { stdout } = await promisify(execFile)('/bin/sh', ask, { cwd: tmpdir(), env });
  return stdout.split('\n');
}
