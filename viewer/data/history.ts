import { checkHistory } from '../../shared/evidence/index/history.ts';
import type { EvidenceIndex } from '../../shared/evidence/index/open.ts';
import type { Problem } from '../../shared/evidence/problems.ts';
import type { Source } from '../../shared/evidence/sources/source.ts';
import type { Site } from './site.ts';
import { PersistentMap } from './storage.ts';

const remembered = new PersistentMap<string[]>('heads');

/** The heads of each address of which nothing was remembered when this page loaded. It reads them several times. */
const firstSeen = new Map<string, string>();

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** How an index compares with the one that this browser saw at the same address before. */
export type History =
  { kind: 'first-visit' | 'not-kept' | 'extends' | 'unchecked' } | { kind: 'rewritten'; problems: Problem[] };

/** A host must not be able to reset its remembered history, so `scope` counts only on loopback. */
export function historyKey(url: string, site: Site): string {
  return LOOPBACK.test(new URL(url).hostname) ? `${url} ${site.scope ?? ''}` : url;
}

export async function rememberedHeads(key: string): Promise<string[]> {
  return (await remembered.get(key)) ?? [];
}

export async function rememberHeads(key: string, index: EvidenceIndex): Promise<History> {
  const names = index.chains.filter(({ head }) => !head.preview).map(({ name }) => name);
  return { kind: (await remembered.put(key, names)) ? 'first-visit' : 'not-kept' };
}

/** The old heads stay remembered until the new ones are shown to extend them, so a warning survives a reload. */
export async function compareHistory(
  key: string,
  source: Source,
  index: EvidenceIndex,
  before: string[],
): Promise<History> {
  const heads = String(index.names.newest);
  if (before.length === 0) firstSeen.set(key, heads);
  const problems = await checkHistory(source, index, before);
  if (problems.some(({ code }) => code === 'rewritten')) return { kind: 'rewritten', problems };
  if (problems.length > 0 || index.problems.length > 0) return { kind: 'unchecked' };
  const history = await rememberHeads(key, index);
  return firstSeen.get(key) !== heads && history.kind === 'first-visit' ? { kind: 'extends' } : history;
}
