import { plural } from '../text.ts';
import { toBundleId } from './bundle/format.ts';
import { HEADS_FOLDER, HEADS_LIST, SEGMENTS_FOLDER, SURVIVORS_FOLDER } from './index/format.ts';
import type { EvidenceIndex } from './index/open.ts';
import { LIMITS } from './limits.ts';
import type { Problem } from './problems.ts';
import { joinPath, type Source } from './sources/source.ts';

/** Where a publisher prepares files. Readers ignore it. */
export const STAGING = '.publishing';
/** The paths that an unfinished publish was adding, one a line. */
export const PENDING = `${STAGING}/pending.txt`;

/** Old heads and segments can come back with a merge, so names are checked against a pattern, not a list. */
const EXPECTED: Record<string, RegExp> = {
  '': /^(\..*|index|README\.md|[0-9a-f]{64})$/,
  index: /^(heads\.txt|heads|segments|survivors)$/,
  [HEADS_FOLDER]: /^[0-9a-f]{16}-[1-9]\d{0,8}-[0-9a-f]{64}\.json$/,
  [SEGMENTS_FOLDER]: /^[0-9a-f]{64}\.jsonl$/,
  [SURVIVORS_FOLDER]: /^[0-9a-f]{64}\.json$/,
};

export interface Strays {
  problems: Problem[];
  notes: string[];
  /** Bundle folders that no entry lists. */
  bundles: string[];
  isInterrupted: boolean;
}

/** Finds files in an evidence folder that the index does not account for. A static host cannot list them. */
export async function findStrays(source: Source, index: EvidenceIndex): Promise<Strays> {
  const strays: Strays = { problems: [], notes: [], bundles: [], isInterrupted: false };
  if (!source.list) return strays;
  for (const [folder, form] of Object.entries(EXPECTED)) {
    for (const { name } of (await source.list(folder)).filter((each) => !form.test(each.name))) {
      const file = joinPath(folder, name);
      strays.problems.push({ question: 'intact', code: 'unlisted', file, detail: 'It is no part of the evidence.' });
    }
  }
  const pending = await readPending(source);
  strays.isInterrupted = pending.size > 0;
  const folders = (await source.list('')).flatMap(({ name }) => toBundleId(name) ?? []);
  strays.bundles = folders.filter((bundle) => !index.getRecord(bundle) && !pending.has(bundle));
  for (const bundle of index.isWhole ? strays.bundles : []) strays.problems.push(unlistedBundle(bundle));
  const retracted = folders.filter((bundle) => index.getRecord(bundle)?.state === 'retracted').length;
  const advice = 'Run patchdesk publish to mend that.';
  if (retracted > 0) strays.notes.push(`Files of ${plural(retracted, 'retracted run')} are still here. ${advice}`);
  if (strays.isInterrupted) strays.notes.push(`A publish did not finish. What it has not listed is ignored. ${advice}`);
  if (index.names.unlisted.length > 0) strays.notes.push(`${HEADS_LIST} lacks a head that the folder holds. ${advice}`);
  return strays;
}

export function unlistedBundle(bundle: string): Problem {
  return { question: 'complete', code: 'unlisted-bundle', file: bundle, detail: 'No index lists this bundle.' };
}

export async function readPending(source: Source): Promise<Set<string>> {
  const result = await source.read(PENDING, { limit: LIMITS.fileBytes });
  return new Set(result.kind === 'found' ? new TextDecoder().decode(result.bytes).split('\n').filter(Boolean) : []);
}
