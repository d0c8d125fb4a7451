import type { Located } from '../../shared/evidence/locate.ts';
import { urlSource } from '../../shared/evidence/sources/url.ts';

/** Where evidence is read from. It is plain data, so that it can be stored and sent to a worker. */
export type EvidenceLocation =
  | { kind: 'url'; url: string; token?: string | null }
  | { kind: 'zip'; bytes: Uint8Array }
  | { kind: 'files'; files: Map<string, Blob> };

/** The headers that show a live workspace its token. */
export function bearing(token?: string | null): Record<string, string> {
  return token ? { authorization: `Bearer ${token}` } : {};
}

export async function openLocation(location: EvidenceLocation): Promise<Located> {
  if (location.kind === 'url')
    return { kind: 'index', source: urlSource(location.url, undefined, () => bearing(location.token)) };
  const { openLocal } = await import('./local.ts');
  return openLocal(location.kind === 'zip' ? location.bytes : location.files);
}

/** The folder that was dropped, or `null` where several things were, as when they are a folder's contents. */
export function folderOf(paths: string[]): string | null {
  const [name = ''] = paths[0]?.split('/') ?? [];
  return paths.every((path) => path.startsWith(`${name}/`)) ? name : null;
}
