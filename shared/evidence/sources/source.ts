export type ReadResult =
  | { kind: 'found'; bytes: Uint8Array }
  | { kind: 'missing' }
  /** `not-loaded` says nothing about the evidence: the network failed, or the host sent a page in the file's place. */
  | { kind: 'failed'; code: 'not-loaded' | 'too-large' | 'not-a-file'; detail: string };

export interface ReadOptions {
  /** The most bytes to take. */
  limit: number;
  /** Go past any HTTP cache. */
  fresh?: boolean;
}

export interface Listed {
  name: string;
  isFolder: boolean;
}

/** Keeps verified files by digest. What it gives back is hashed again, and it may fail or forget at any time. */
export interface DigestCache {
  get(digest: string): Promise<Uint8Array | undefined>;
  put(digest: string, bytes: Uint8Array): Promise<void>;
}

/** Where evidence is read from. Paths use `/` and are relative to an evidence folder or to one bundle. */
export interface Source {
  read(path: string, options: ReadOptions): Promise<ReadResult>;
  /** What a folder holds; `''` is the top. A static host cannot tell. */
  list?(folder: string): Promise<Listed[]>;
  /** A remote file can be stale, so it is fetched again before a mismatch is declared. */
  isRemote?: boolean;
  cache?: DigestCache;
}

export function joinPath(folder: string, name: string): string {
  return folder && name ? `${folder}/${name}` : folder || name;
}

export function tooLarge(limit: number): ReadResult {
  return { kind: 'failed', code: 'too-large', detail: `It is larger than the limit of ${limit} bytes.` };
}

/** A folder of a source, as a source. */
export function subSource(source: Source, folder: string): Source {
  const list = source.list?.bind(source);
  return {
    ...source,
    read: (path, options) => source.read(joinPath(folder, path), options),
    list: list && ((path) => list(joinPath(folder, path))),
  };
}
