import { mkdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { writeAtomically } from './atomic.ts';

/** Where a command keeps its state and where it publishes. Neither folder need exist yet. */
export interface Workspace {
  /** The journal and unpublished bundles. */
  state: string;
  evidence: string;
}

export function workspaceAt(options: { evidence?: string } = {}, folder: string = process.cwd()): Workspace {
  return { state: resolve(folder, '.patchdesk'), evidence: resolve(folder, options.evidence ?? 'evidence') };
}

/** Creates the state folder, closed to git and to other users because it holds hidden checks. */
export function createState({ state }: Workspace): void {
  const ignore = join(state, '.gitignore');
  // A full disk can have left it empty.
  if (statSync(ignore, { throwIfNoEntry: false })?.size) return;
  mkdirSync(state, { recursive: true, mode: 0o700 });
  writeAtomically(ignore, '*\n');
}
