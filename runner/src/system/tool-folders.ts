import { foldersOf } from './patterns.ts';

/** The file by which venv, conda, npm, a build tool or `publish` marks a folder as its own. */
const MARKER =
  /^(?:(.*)\/)?(?:pyvenv\.cfg|conda-meta\/history|CACHEDIR\.TAG|index\/heads\.txt|(?<=node_modules\/)\.package-lock\.json)$/s;
const PARTS_OF_A_VENV = ['bin', 'include', 'lib', 'lib64', 'pyvenv.cfg', 'share'];

/**
 * Finds what tools made among the `added` paths, such as a virtual environment. Returns the folder that a path belongs
 * to, if any. A folder that holds a `tracked` file is the project's.
 */
export function toolFolderFinder(added: Iterable<string>, tracked: string[]): (path: string) => string | undefined {
  const own = new Set(['', ...tracked.flatMap((path) => [...foldersOf(path), path])]);
  const folders = [...added].flatMap((path) => {
    const marked = own.has(path) ? null : MARKER.exec(path);
    if (!marked) return [];
    const folder = marked[1] ?? '';
    const isAmongOwn = own.has(folder) && path.endsWith('pyvenv.cfg');
    return isAmongOwn ? PARTS_OF_A_VENV.map((name) => path.replace(/pyvenv\.cfg$/, name)) : folder;
  });
  const made = new Set(folders.filter((folder) => !own.has(folder)));
  return (path) => [...foldersOf(path), path].find((place) => made.has(place));
}
