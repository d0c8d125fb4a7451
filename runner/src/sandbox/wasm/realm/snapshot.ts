const PAGE_BYTES = 65536;

/**
 * The WebAssembly memory at one moment. It is stored as a list of the pages that hold anything, since clearing a page
 * is cheaper than copying one: the entry point and the page count, a flag for each page, then the flagged pages.
 */
export class Snapshot {
  /** The address of the Python source that runs one check. */
  readonly entry: number;
  readonly memoryBytes: number;
  private readonly spans: { start: number; end: number; bytes?: Uint8Array }[] = [];

  constructor(readonly stored: Uint8Array) {
    const header = new DataView(stored.buffer, stored.byteOffset);
    const pages = header.getUint32(4);
    this.entry = header.getUint32(0);
    this.memoryBytes = pages * PAGE_BYTES;
    const flags = stored.subarray(8, 8 + pages);
    let offset = bodyOffset(pages);
    for (let first = 0, last = 0; first < pages; first = last) {
      while (last < pages && flags[last] === flags[first]) last += 1;
      const [start, end] = [first * PAGE_BYTES, last * PAGE_BYTES];
      const bytes = flags[first] ? stored.subarray(offset, offset + end - start) : undefined;
      this.spans.push({ start, end, bytes });
      offset += bytes?.length ?? 0;
    }
  }

  static take(memory: Uint8Array, entry: number): Snapshot {
    const pages = Array.from({ length: memory.length / PAGE_BYTES }, (_, page) =>
      memory.subarray(page * PAGE_BYTES, (page + 1) * PAGE_BYTES),
    );
    const flags = pages.map((page) => Number(!isBlank(page)));
    const used = pages.filter((_, page) => flags[page]);
    const body = bodyOffset(pages.length);
    const stored = new Uint8Array(body + used.length * PAGE_BYTES);
    const header = new DataView(stored.buffer);
    header.setUint32(0, entry);
    header.setUint32(4, pages.length);
    stored.set(flags, 8);
    for (const [index, page] of used.entries()) stored.set(page, body + index * PAGE_BYTES);
    return new Snapshot(stored);
  }

  /** Overwrites every byte of the memory, also where a check can only have written through a forged pointer. */
  restore(memory: Uint8Array): void {
    for (const { start, end, bytes } of this.spans) {
      if (bytes) memory.set(bytes, start);
      else memory.fill(0, start, end);
    }
    memory.fill(0, this.memoryBytes);
  }
}

/** The pages start on a boundary, where copying is fastest. */
function bodyOffset(pages: number): number {
  return Math.ceil((8 + pages) / 64) * 64;
}

function isBlank(page: Uint8Array): boolean {
  const words = new Int32Array(page.buffer, page.byteOffset, page.length / 4);
  for (let index = 0; index < words.length; index += 1) if (words[index] !== 0) return false;
  return true;
}
