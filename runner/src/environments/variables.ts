import type { TreeEntry } from '../system/repository.ts';

type Variables = Record<string, string | undefined>;

export interface Sources {
  /** The absolute path of the project's copy. */
  root: string;
  entries: TreeEntry[];
  /** The variables of the image, or of this machine. */
  inherited: Variables;
  /** The project may be installed from another folder, such as the user's checkout. The copy must come before it. */
  isInstalledElsewhere?: boolean;
}

/** Adds to a command's variables those by which a toolchain finds the project's own code in its copy. */
export function withSources(
  env: Record<string, string> | undefined,
  { root, entries, inherited, isInstalledElsewhere }: Sources,
): Record<string, string> {
  const own = [hasSourceFolder(entries) && `${root}/src`, isInstalledElsewhere && root];
  const PYTHONPATH = [env?.PYTHONPATH, ...own, inherited.PYTHONPATH].filter(Boolean).join(':');
  return { ...env, ...(PYTHONPATH && { PYTHONPATH }) };
}

/** Whether Python finds the project's packages in `src/`, and not at its root. */
function hasSourceFolder(entries: TreeEntry[]): boolean {
  const has = (pattern: RegExp): boolean => entries.some(({ path }) => pattern.test(path));
  return has(/^src\/[^/]+\/__init__\.py$/) && !has(/^src\/__init__\.py$/);
}
