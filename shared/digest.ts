const encoder = new TextEncoder();

export function utf8(text: string): Uint8Array<ArrayBuffer> {
  return encoder.encode(text) as Uint8Array<ArrayBuffer>;
}

const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));

export function toHex(bytes: Uint8Array): string {
  let hex = '';
  for (const byte of bytes) hex += HEX[byte];
  return hex;
}

export type Hasher = (data: Uint8Array | string) => string | Promise<string>;

let hasher: Hasher = async (data) => {
  const bytes = typeof data === 'string' ? utf8(data) : data;
  // Browsers offer no crypto.subtle on plain HTTP off localhost.
  const subtle: SubtleCrypto | undefined = globalThis.crypto?.subtle;
  if (subtle) return toHex(new Uint8Array(await subtle.digest('SHA-256', bytes as Uint8Array<ArrayBuffer>)));
  const library = await import('@noble/hashes/sha2.js');
  return toHex(library.sha256(bytes));
};

/** Lets the runner supply its own SHA-256. Under Node, WebCrypto switches threads, which costs more than hashing a small file. */
export function useHasher(replacement: Hasher): void {
  hasher = replacement;
}

export async function sha256(data: Uint8Array | string): Promise<string> {
  return hasher(data);
}

/** JSON with sorted keys, no white space and no undefined members, as RFC 8785 writes it. */
export function canonicalJson(value: unknown): string {
  if (value === null || typeof value !== 'object') return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(',')}]`;
  const record = value as Record<string, unknown>;
  let members = '';
  for (const key of Object.keys(record).sort()) {
    if (record[key] !== undefined) members += `${members && ','}${JSON.stringify(key)}:${canonicalJson(record[key])}`;
  }
  return `{${members}}`;
}

/** Equal as JSON. Most equal records list their keys in the same order, which is much faster to compare. */
export function isSameJson(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b) || canonicalJson(a) === canonicalJson(b);
}

export function digestOf(value: unknown): Promise<string> {
  return sha256(canonicalJson(value));
}
