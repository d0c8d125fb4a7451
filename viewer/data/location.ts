import type { Located } from '../../shared/evidence/locate.ts';
import { urlSource } from '../../shared/evidence/sources/url.ts';

/** Where evidence is read from. It is plain data, so that it can be stored and sent to a worker. */
export type EvidenceLocation =
  { kind: 'url'; url: string } | { kind: 'zip'; bytes: Uint8Array } | { kind: 'files'; files: Map<string, Blob> };

export async function openLocation(location: EvidenceLocation): Promise<Located> {
  if (location.kind === 'url') return { kind: 'index', source: urlSource(location.url) };
  const { openLocal } = await import('./local.ts');
  return openLocal(location.kind === 'zip' ? location.bytes : location.files);
}
