import { resolve } from 'node:path';

/** Where a command keeps its state and where it publishes. Neither folder need exist yet. */
export interface Workspace {
  /** The journal and unpublished bundles. */
  state: string;
  evidence: string;
}

export function workspaceAt(options: { evidence?: string } = {}, folder: string = process.cwd()): Workspace {
  return { state: resolve(folder, '.patchdesk'), evidence: resolve(folder, options.evidence ?? 'evidence') };
}
