import { Inflate } from 'fflate';
import { isProjectPath } from '../../formats/common.ts';
import { excerpt } from '../../text.ts';
import { LIMITS } from '../limits.ts';
import { EvidenceError } from '../problems.ts';
import { toFolders } from './memory.ts';
import { type Source, tooLarge } from './source.ts';

const END_RECORD = 0x06054b50;
const CENTRAL_RECORD = 0x02014b50;
const LOCAL_RECORD = 0x04034b50;
const [STORED, DEFLATED] = [0, 8];
const [FILE_TYPE_MASK, REGULAR_FILE, DIRECTORY] = [0o170000, 0o100000, 0o040000];
/** Deflate expands about a thousandfold at most, so a step of this size cannot overshoot by more than 16 MiB. */
const INFLATE_STEP = 16 * 1024;

interface ZipEntry {
  method: number;
  size: number;
  packed: Uint8Array;
}

/**
 * A zip as a source. Nothing is unpacked until it is read, and never to disk. The directory is read here because
 * fflate's reader shows neither links nor duplicate names.
 */
export async function zipSource(bytes: Uint8Array, name = 'the zip'): Promise<Source> {
  if (bytes.length > LIMITS.zipBytes) {
    throw new EvidenceError('too-large', name, `It is larger than the limit of ${LIMITS.zipBytes} bytes.`);
  }
  const entries = readDirectory(bytes, name);
  const listing = toFolders(entries.keys());
  return {
    list: async (folder) => listing(folder),
    async read(path, { limit }) {
      const entry = entries.get(path);
      if (!entry) return { kind: 'missing' };
      if (entry.size > limit) return tooLarge(limit);
      const unpacked = entry.method === STORED ? entry.packed : inflate(entry);
      if (unpacked?.length === entry.size) return { kind: 'found', bytes: unpacked };
      return { kind: 'failed', code: 'not-a-file', detail: 'It does not unpack to the size that the zip states.' };
    },
  };
}

function readDirectory(bytes: Uint8Array, zip: string): Map<string, ZipEntry> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const damaged = (): never => {
    throw new EvidenceError('malformed', zip, 'It is not a zip, or it is cut short or damaged.');
  };
  const short = (at: number): number => (at + 2 <= bytes.length ? view.getUint16(at, true) : damaged());
  const long = (at: number): number => (at + 4 <= bytes.length ? view.getUint32(at, true) : damaged());
  const text = (at: number, length: number): string => new TextDecoder().decode(bytes.subarray(at, at + length));

  let end = bytes.length - 22;
  while (end >= 0 && long(end) !== END_RECORD) end = bytes.length - end > 0xffff + 22 ? -1 : end - 1;
  const count = end < 0 ? damaged() : short(end + 10);
  if (count > LIMITS.zipEntries) {
    throw new EvidenceError('too-large', zip, `It has more than the limit of ${LIMITS.zipEntries} entries.`);
  }

  const entries = new Map<string, ZipEntry>();
  const names = new Set<string>();
  let unpackedBytes = 0;
  let at = long(end + 16);
  for (let number = 0; number < count; number++) {
    const local = long(at + 42);
    if (long(at) !== CENTRAL_RECORD || long(local) !== LOCAL_RECORD) damaged();
    const path = text(at + 46, short(at + 28));
    const start = local + 30 + short(local + 26) + short(local + 28);
    const entry = { method: short(at + 10), size: long(at + 24), packed: bytes.subarray(start, start + long(at + 20)) };
    // Another tool may go by the local name, and must not see other files than we do.
    if (text(local + 30, short(local + 26)) !== path) damaged();
    const fault = findPlanMismatch(path, entry, long(at + 38) >>> 16, names);
    if (fault) throw new EvidenceError('malformed', zip, `Its entry ${excerpt(path, 200)} ${fault}.`);
    unpackedBytes += entry.size;
    if (unpackedBytes > LIMITS.zipUnpackedBytes) {
      throw new EvidenceError(
        'too-large',
        zip,
        `It unpacks to more than the limit of ${LIMITS.zipUnpackedBytes} bytes.`,
      );
    }
    if (!path.endsWith('/')) entries.set(path, entry);
    names.add(path.toLowerCase());
    at += 46 + short(at + 28) + short(at + 30) + short(at + 32);
  }
  // Records beyond the stated count would be files that only other tools see.
  return at + 4 <= end && long(at) === CENTRAL_RECORD ? damaged() : entries;
}

function findPlanMismatch(path: string, entry: ZipEntry, mode: number, earlier: Set<string>): string | null {
  if (!isProjectPath(path.replace(/\/$/, ''))) return 'has a path that leaves the folder';
  if (earlier.has(path.toLowerCase())) return 'occurs twice';
  if (![0, REGULAR_FILE, DIRECTORY].includes(mode & FILE_TYPE_MASK)) return 'is a link, not a file';
  return entry.method === STORED || entry.method === DEFLATED ? null : 'is compressed by an unknown method';
}

/** Stops as soon as the data outgrows its stated size. */
function inflate({ packed, size }: ZipEntry): Uint8Array | null {
  const bytes = new Uint8Array(size);
  let length = 0;
  const stream = new Inflate((chunk) => {
    bytes.set(chunk, length);
    length += chunk.length;
  });
  try {
    for (let at = 0; at < packed.length; at += INFLATE_STEP) {
      stream.push(packed.subarray(at, at + INFLATE_STEP), at + INFLATE_STEP >= packed.length);
    }
  } catch {
    return null;
  }
  return bytes.subarray(0, length);
}
