const MIB = 1024 * 1024;

/** Evidence is untrusted, so every reader refuses what exceeds these limits. docs/verifying.md states them. */
export const LIMITS = {
  fileBytes: 64 * MIB,
  bundleBytes: 128 * MIB,
  bundleFiles: 2000,
  /** A manifest, a signature, a head or the list of heads. */
  smallFileBytes: 4 * MIB,
  zipBytes: 256 * MIB,
  zipUnpackedBytes: 1024 * MIB,
  zipEntries: 65_000,
  chains: 2000,
  segmentEntries: 1000,
  /** All segments together, as a reader keeps every entry in memory. A run needs under 1,000 characters. */
  indexCharacters: 128 * MIB,
  jsonDepth: 32,
  /** Objects, arrays and commas in one JSON text. Each costs far more memory parsed than written. */
  jsonParts: 2_000_000,
} as const;
