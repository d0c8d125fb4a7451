import { foldersOf } from '../system/patterns.ts';
import type { Snapshot } from '../system/repository.ts';
import { textIn } from './dependencies.ts';

const MARKERS = ['patchdesk.toml', 'pyproject.toml', 'setup.py', 'package.json', 'go.mod', 'Cargo.toml', 'pom.xml'];

/** How the root's manifest says that the packages below it are installed together, by the package's own manifest. */
const WORKSPACES: [own: string, root: string, sign: RegExp][] = [
  ['package.json', 'package.json', /"workspaces"\s*:/],
  ['package.json', 'pnpm-workspace.yaml', /^packages:/m],
  ['pyproject.toml', 'pyproject.toml', /^\[tool\.uv\.workspace\]/m],
  ['Cargo.toml', 'Cargo.toml', /^\[workspace\]/m],
  ['pom.xml', 'pom.xml', /<module>/],
];

/** The nearest folder at or above `place` that holds a package of its own. `undefined` for the repository's root. */
export function packageAround({ entries }: Snapshot, place: string): string | undefined {
  const paths = new Set(entries.map(({ path }) => path));
  return foldersOf(place).findLast((folder) => MARKERS.some((name) => paths.has(`${folder}/${name}`)));
}

export async function isWorkspaceMember(tree: Snapshot, folder: string): Promise<boolean> {
  for (const [own, root, sign] of WORKSPACES) {
    const isOfKind = tree.entries.some(({ path }) => path === `${folder}/${own}`);
    if (isOfKind && sign.test((await textIn(tree, root)) ?? '')) return true;
  }
  return false;
}
