import { MANIFEST, SIGNATURE, toBundleId } from './bundle/format.ts';
import { HEADS_FOLDER, HEADS_LIST } from './index/format.ts';
import { joinPath, type Source, subSource } from './sources/source.ts';

export type Located = { kind: 'index'; source: Source } | { kind: 'bundle'; source: Source; bundle: string | null };

const MOST_WRAPPERS = 3;

/** Finds what a folder or zip holds: evidence, a site or one bundle, perhaps inside folders that only wrap it. */
export async function locate(source: Source, name = '', depth = 0): Promise<Located | null> {
  const listed = ((await source.list?.('')) ?? []).filter((each) => !/^(\.|__MACOSX$)/.test(each.name));
  const has = (wanted: string): boolean => listed.some((each) => each.name === wanted);
  const descend = (folder: string): Promise<Located | null> => locate(subSource(source, folder), folder, depth + 1);
  if (await hasIndex(source, '')) return { kind: 'index', source };
  if (await hasIndex(source, 'evidence')) return { kind: 'index', source: subSource(source, 'evidence') };
  const bundle = toBundleId(name);
  if (has(SIGNATURE) || (bundle && listed.length > 0)) return { kind: 'bundle', source, bundle };
  if (depth < MOST_WRAPPERS && has('evidence')) return descend('evidence');
  if (has(MANIFEST)) return { kind: 'bundle', source, bundle };
  // Bundles whose index was deleted are evidence with a fault, not something else.
  const isEvidence = listed.some((each) => each.isFolder && toBundleId(each.name));
  if (isEvidence && (listed.length > 1 || name === 'evidence')) return { kind: 'index', source };
  const [only] = listed;
  return depth < MOST_WRAPPERS && listed.length === 1 && only?.isFolder ? descend(only.name) : null;
}

async function hasIndex(source: Source, folder: string): Promise<boolean> {
  const listed = (await source.list?.(joinPath(folder, 'index'))) ?? [];
  return listed.some(({ name }) => [HEADS_LIST, HEADS_FOLDER].includes(`index/${name}`));
}
