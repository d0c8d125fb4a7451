import { type Located, locate } from '../../shared/evidence/locate.ts';
import { memorySource } from '../../shared/evidence/sources/memory.ts';
import { type Source, subSource } from '../../shared/evidence/sources/source.ts';
import { zipSource } from '../../shared/evidence/sources/zip.ts';

/** Opens a zip or files that are already in the browser. If they hold no evidence, the index does not exist. */
export async function openLocal(content: Uint8Array | Map<string, Blob>): Promise<Located> {
  const [source, name] = content instanceof Map ? toFolder(content) : [await zipSource(content), ''];
  return (await locate(source, name)) ?? { kind: 'index', source };
}

/** The paths of a dropped folder begin with its name. `verify` starts inside the folder, and so does this. */
function toFolder(files: Map<string, Blob>): [Source, name: string] {
  const paths = [...files.keys()];
  const name = paths[0]?.split('/')[0] ?? '';
  const source = memorySource(files);
  return paths.every((path) => path.startsWith(`${name}/`)) ? [subSource(source, name), name] : [source, ''];
}
