import { LIMITS } from '../limits.ts';
import { type FolderEntry, type Source, tooLarge } from './source.ts';

/** Bytes, or a file that is read only when it is asked for, such as one that was dropped on a page. */
export type Content = Uint8Array | { size: number; arrayBuffer(): Promise<ArrayBuffer> };

/** Returns a function that lists each folder that the paths imply. */
export function toFolders(paths: Iterable<string>): (folder: string) => FolderEntry[] {
  const folders = new Map<string, Map<string, boolean>>();
  for (const path of paths) {
    const parts = path.split('/', LIMITS.jsonDepth);
    for (const [depth, name] of parts.entries()) {
      const folder = parts.slice(0, depth).join('/');
      folders.set(folder, (folders.get(folder) ?? new Map()).set(name, depth < parts.length - 1));
    }
  }
  return (folder) => [...(folders.get(folder) ?? [])].map(([name, isFolder]) => ({ name, isFolder }));
}

/** Files by their path. The map must not change once the source has been listed. */
export function memorySource(files: ReadonlyMap<string, Content>): Source {
  let listing: ((folder: string) => FolderEntry[]) | undefined;
  return {
    async read(path, { limit }) {
      const content = files.get(path);
      if (!content) return { kind: 'missing' };
      if (('size' in content ? content.size : content.length) > limit) return tooLarge(limit);
      try {
        return { kind: 'found', bytes: 'size' in content ? new Uint8Array(await content.arrayBuffer()) : content };
      } catch (error) {
        return { kind: 'failed', code: 'not-loaded', detail: `It could not be read (${error}).` };
      }
    },
    async list(folder) {
      listing ??= toFolders(files.keys());
      return listing(folder);
    },
  };
}
