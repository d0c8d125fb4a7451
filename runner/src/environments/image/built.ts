import * as z from 'zod';
import { foldersOf } from '../../system/patterns.ts';
import type { Snapshot } from '../../system/repository.ts';
import { quote } from '../command.ts';
import { pythonBuildOf } from '../rebuild/python-build.ts';
import { pythonTool, trackedExtensions } from '../rebuild/rebuild.ts';
import { nodeScripts } from '../rebuild/steps.ts';
import { NOBODY, ROOT } from './layout.ts';

/** Holds the tools with which the project is built again. */
export const STORE = '/patchdesk-build';
/** A script that removes what was built from the image's tree. */
export const CLEAR_PRODUCTS = `${STORE}/clear`;

/** What an install made of the project itself, and so must be made again for another tree. */
export const Built = z.object({
  /** The steps that only set variables. */
  exports: z.array(z.string()),
  /** Where Python packages were installed from the project: the digest of what they were built from. */
  python: z.string().optional(),
  /** The names of the scripts in package.json that an install runs, and that may build. */
  scripts: z.array(z.string()),
  /** The install's own commands that build, without their parts that fetch. */
  steps: z.array(z.object({ command: z.string(), keepsProducts: z.boolean() })),
  hasProducts: z.boolean(),
});
export type Built = z.infer<typeof Built>;

export function installedTool(tree: Snapshot, keeps = false): Promise<string> {
  return pythonTool('installed', { store: STORE, tracked: trackedExtensions(tree), owner: NOBODY, keeps }, tree);
}

/** The command that installs a tree's own Python packages, unless those in the image are the same. */
export async function pythonRebuild({ python }: Built, tree: Snapshot): Promise<string[]> {
  return python && python !== (await pythonBuildOf(tree))?.whole ? [await installedTool(tree)] : [];
}

/** Any file may go into these builds, so they run for every tree. */
export async function otherRebuilds({ scripts, steps }: Built, tree: Snapshot): Promise<Built['steps']> {
  const commands = scripts.length > 0 ? await nodeScripts(tree, scripts) : [];
  return [...commands.map((command) => ({ command, keepsProducts: false })), ...steps];
}

/** Packages, lock files, and the settings and caches of tools, are not built from the project. */
export function listingScript(to: string): string {
  const aside = ['node_modules', '.?*', '*.egg-info', '__pycache__', 'site-packages', '*[-.]lock', '*-lock.*'].map(
    (name) => `-name ${quote(name)}`,
  );
  const find = `find . \\( ${aside.join(' -o ')} \\) -prune -o`;
  return `cd ${ROOT}; { ${find} -type d -print | sed 's,$,/,'; ${find} ! -type d -print; } >${to} || true`;
}

/** The outermost of the paths that are new in a listing and hold a file. A folder's name ends in a slash there. */
export function productsBetween(before: Set<string>, after: Set<string>): string[] {
  const files = [...after].filter((path) => !before.has(path) && !path.endsWith('/'));
  return [...new Set(files.map((path) => foldersOf(path).find((folder) => !before.has(`${folder}/`)) ?? path))];
}
