import { sha256 } from '../../digest.ts';
import { LIMITS } from '../limits.ts';
import { EvidenceError } from '../problems.ts';
import type { ReadResult, Source } from './source.ts';

const CARRIAGE_RETURN = 13;

function toBytes(reading: ReadResult, path: string): Uint8Array {
  if (reading.kind === 'found') return reading.bytes;
  if (reading.kind === 'missing') throw new EvidenceError('missing', path, 'The file is missing.');
  throw new EvidenceError(reading.code, path, reading.detail);
}

/** Reads a file and hands it to `accept`. A cached copy can be stale, so a remote file that fails gets a second try. */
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
    return accept(toBytes(await source.read(path, { limit, fresh: true }), path));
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
