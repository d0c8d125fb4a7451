import type { Source } from '../../shared/evidence/sources/source.ts';
import { urlSource } from '../../shared/evidence/sources/url.ts';

/** Where evidence lies. It is plain data, so that it can be stored and sent to a worker. */
export type Place =
  { kind: 'url'; url: string } | { kind: 'zip'; bytes: Uint8Array } | { kind: 'files'; files: Map<string, Blob> };

/** An evidence folder, or one bundle without an index. */
export type Opened = { kind: 'index'; source: Source } | { kind: 'bundle'; source: Source; bundle: string | null };

export async function openPlace(place: Place): Promise<Opened> {
  if (place.kind === 'url') return { kind: 'index', source: urlSource(place.url) };
  const { openLocal } = await import('./local.ts');
  return openLocal(place);
}
