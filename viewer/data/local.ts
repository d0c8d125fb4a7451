import { locate } from '../../shared/evidence/locate.ts';
import { memorySource } from '../../shared/evidence/sources/memory.ts';
import { zipSource } from '../../shared/evidence/sources/zip.ts';
import type { Opened, Place } from './place.ts';

/** Opens evidence that is already in the browser. Where it holds none, the result is an index that does not exist. */
export async function openLocal(place: Exclude<Place, { kind: 'url' }>): Promise<Opened> {
  const source = place.kind === 'zip' ? await zipSource(place.bytes) : memorySource(place.files);
  return (await locate(source)) ?? { kind: 'index', source };
}
