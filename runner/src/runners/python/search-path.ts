import { posix } from 'node:path';
import type { Snapshot } from '../../system/repository.ts';
import { pythonLayout } from './layout.ts';

/** The folders of a copy from which Python must import the project. */
export async function importPath(tree: Snapshot, root: string): Promise<string> {
  return (await pythonLayout(tree)).importRoots.map((folder) => posix.join(root, folder)).join(':');
}

/** Puts ours at the front of PYTHONPATH, also where the command sets it, as in `PYTHONPATH=src pytest`. */
export function withPythonPath(command: string): string {
  const kept = command.replace(/(?<![\w$])PYTHONPATH=/g, () => 'PYTHONPATH="$PATCHDESK_PYTHONPATH":');
  return `export PYTHONPATH="$PATCHDESK_PYTHONPATH\${PYTHONPATH:+:$PYTHONPATH}"\n${kept}`;
}
