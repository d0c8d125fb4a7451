import { type Located, locate } from '../../shared/evidence/locate.ts';
import { memorySource } from '../../shared/evidence/sources/memory.ts';
import { zipSource } from '../../shared/evidence/sources/zip.ts';

/** Opens a zip or files that are already in the browser. If they hold no evidence, the index does not exist. */
export async function openLocal(content: Uint8Array | Map<string, Blob>): Promise<Located> {
  const source = content instanceof Map ? memorySource(content) : await zipSource(content);
  return (await locate(source)) ?? { kind: 'index', source };
}
