import { unzipSync } from 'fflate';

/** The text of a file, and of all that it wraps in zips and base64, to any depth. */
function unwrap(bytes: Uint8Array): string[] {
  const text = Buffer.from(bytes).toString('latin1');
  if (text.startsWith('PK\x03\x04')) return Object.values(unzipSync(bytes)).flatMap(unwrap);
  const encoded = text.match(/[A-Za-z0-9+/_-]{24,}/g) ?? [];
  return [text, ...encoded.flatMap((each) => unwrap(Buffer.from(each, 'base64')))];
}

/** Those of the markers that occur anywhere in the files. */
export function findMarkers(files: Uint8Array[], markers: string[]) {
  const texts = files.flatMap(unwrap);
  return markers.filter((marker) => texts.some((text) => text.includes(marker)));
}
