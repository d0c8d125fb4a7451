import { sha256 } from '../../digest.ts';
import { LIMITS } from '../limits.ts';
import { EvidenceError } from '../problems.ts';

export type ReadResult =
  | { kind: 'found'; bytes: Uint8Array }
  | { kind: 'missing' }
  /** `not-loaded` says nothing about the evidence: the network failed, or the host sent a page in the file's place. */
  | { kind: 'failed'; code: 'not-loaded' | 'too-large' | 'not-a-file'; detail: string };

export interface ReadOptions {
  /** The most bytes to read. */
  limit: number;
}

export interface FolderEntry {
  name: string;
  isFolder: boolean;
}

/** Keeps verified files by digest. What it returns is hashed again, and it may fail or evict at any time. */
export interface DigestCache {
  get(digest: string): Promise<Uint8Array | undefined>;
  put(digest: string, bytes: Uint8Array): Promise<void>;
}

/** Where evidence is read from. Paths use `/` and are relative to an evidence folder or to one bundle. */
export interface Source {
  read(path: string, options: ReadOptions): Promise<ReadResult>;
  /** Lists a folder; `''` is the root. Absent for a static host. */
  list?(folder: string): Promise<FolderEntry[]>;
  /** Its files come from a host, which may fail for a moment. */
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

const CARRIAGE_RETURN = 13;

function toBytes(result: ReadResult, path: string): Uint8Array {
  if (result.kind === 'found') return result.bytes;
  if (result.kind === 'missing') throw new EvidenceError('missing', path, 'The file is missing.');
  throw new EvidenceError(result.code, path, result.detail);
}

/** Reads a file and hands it to `accept`. A host may be in the middle of a deployment, so it gets a second try. */
export async function readFile<T>(
  source: Source,
  path: string,
  limit: number,
  accept: (bytes: Uint8Array) => T | Promise<T>,
): Promise<T> {
  try {
    return await accept(toBytes(await source.read(path, { limit }), path));
  } catch (error) {
    if (!source.isRemote || !(error instanceof EvidenceError) || error.code === 'too-large') throw error;
    return accept(toBytes(await source.read(path, { limit }), path));
  }
}

/** The bytes of a file, only if they have the promised digest. */
export async function readByDigest(
  source: Source,
  path: string,
  digest: string,
  limit: number = LIMITS.fileBytes,
): Promise<Uint8Array> {
  const cached = source.cache && (await source.cache.get(digest).catch(() => undefined));
  if (cached && (await sha256(cached)) === digest) return cached;
  return readFile(source, path, limit, async (bytes) => {
    const found = await sha256(bytes);
    if (found !== digest) throw await toMismatch(path, bytes, digest, found);
    source.cache?.put(digest, bytes).catch(() => {});
    return bytes;
  });
}

async function toMismatch(path: string, bytes: Uint8Array, expected: string, found: string): Promise<EvidenceError> {
  const isLineEnds =
    bytes.length <= LIMITS.smallFileBytes &&
    (await sha256(bytes.filter((byte) => byte !== CARRIAGE_RETURN))) === expected;
  const detail = isLineEnds
    ? 'Its line ends were changed to CRLF, as git does with core.autocrlf. Check it out again beside its .gitattributes.'
    : 'Its bytes are not the ones that were published.';
  return new EvidenceError(isLineEnds ? 'line-ends' : 'changed', path, detail, { expected, found });
}
