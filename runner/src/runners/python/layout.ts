import { posix } from 'node:path';
import type { Snapshot } from '../../system/repository.ts';

const NOT_OWN_CODE =
  /(^|\/)(_?vendor(ed)?|third[_-]?party|extern(al)?|deps|tests?|testing|docs?|examples?|fixtures|site-packages)(\/|$)/i;
const MANIFESTS: Record<string, RegExp> = {
  'pyproject.toml': /^\[(?:project|tool\.poetry)\]\s*$(?:\n(?!\[).*)*?\nname\s*=\s*["']([\w.-]+)/m,
  'setup.cfg': /^\[metadata\]\s*$(?:\n(?!\[).*)*?\nname\s*[=:]\s*([\w.-]+)/m,
  'setup.py': /\bsetup\([\s\S]*?\bname\s*=\s*["']([\w.-]+)/,
};

/** Where a project keeps its Python code, and what it is installed as. */
export interface PythonLayout {
  /** Folders to import from, from the project's root. */
  importRoots: string[];
  /** The folders that hold each top-level package or module. */
  packages: Record<string, string[]>;
  /** The normalized names that its manifests give it. */
  distributions: string[];
}

export async function pythonLayout(tree: Snapshot): Promise<PythonLayout> {
  const files = new Set(tree.entries.map(({ path }) => path).filter((path) => path.endsWith('.py')));
  const isPackage = (folder: string) => folder !== '.' && files.has(`${folder}/__init__.py`);
  const holdsCode = (folder: string) => [...files].some((path) => path.startsWith(`${folder}/`));
  const importRoots = [...['src', 'lib'].filter((folder) => holdsCode(folder) && !isPackage(folder)), '.'];

  const packages = new Map<string, Set<string>>();
  const note = (name: string, folder: string) => packages.set(name, (packages.get(name) ?? new Set()).add(folder));
  for (const path of files) {
    const root = importRoots.find((folder) => path.startsWith(`${folder}/`)) ?? '.';
    note(posix.relative(`/${root}`, `/${path}`).replace(/\/.*|\.py$/s, ''), root);
    const folder = posix.dirname(path);
    const home = posix.dirname(folder);
    if (isPackage(folder) && !isPackage(home) && !NOT_OWN_CODE.test(folder)) note(posix.basename(folder), home);
  }
  return {
    importRoots,
    packages: Object.fromEntries([...packages].map(([name, folders]) => [name, [...folders]])),
    distributions: await distributionNames(tree),
  };
}

async function distributionNames(tree: Snapshot): Promise<string[]> {
  const manifests = tree.entries.filter(({ path }) => Object.hasOwn(MANIFESTS, path));
  const contents = await tree.read(manifests);
  return manifests.flatMap(({ path }, index) => {
    const name = MANIFESTS[path]?.exec(String(contents[index]).replace(/^\ufeff|\r/g, ''))?.[1];
    return name ? [name.toLowerCase().replace(/[-_.]+/g, '-')] : [];
  });
}
