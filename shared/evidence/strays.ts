import { plural } from '../text.ts';
import { HEADS_FOLDER, HEADS_LIST, SEGMENTS_FOLDER, SURVIVORS_FOLDER } from './index/format.ts';
import type { EvidenceIndex } from './index/open.ts';
import { LIMITS } from './limits.ts';
import { toBundleId } from './locate.ts';
import type { Problem } from './problems.ts';
import { joinPath, type Source } from './sources/source.ts';

/** Where a publisher prepares files. No reader takes evidence from it. */
export const STAGING = '.publishing';
/** The paths that an unfinished publish was adding, one a line. */
export const PENDING = `${STAGING}/pending.txt`;

/** Old heads and segments can come back with a merge, so these folders are held to a form and not to a list. */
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

/** Finds what lies in an evidence folder and is not accounted for. A static host cannot be asked this. */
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
  strays.bundles = folders.filter((bundle) => !index.get(bundle) && !pending.has(bundle));
  for (const bundle of index.isWhole ? strays.bundles : []) strays.problems.push(unlistedBundle(bundle));
  const retracted = folders.filter((bundle) => index.get(bundle)?.state === 'retracted').length;
  const mend = 'Run patchdesk publish to mend that.';
  if (retracted > 0) strays.notes.push(`Files of ${plural(retracted, 'retracted run')} are still here. ${mend}`);
  if (strays.isInterrupted) strays.notes.push(`A publish did not finish. What it has not listed is ignored. ${mend}`);
  if (index.names.unlisted.length > 0) strays.notes.push(`${HEADS_LIST} lacks a head that the folder holds. ${mend}`);
  return strays;
}

export function unlistedBundle(bundle: string): Problem {
  return { question: 'complete', code: 'unlisted-bundle', file: bundle, detail: 'No index lists this bundle.' };
}

export async function readPending(source: Source): Promise<Set<string>> {
  const reading = await source.read(PENDING, { limit: LIMITS.fileBytes });
  return new Set(reading.kind === 'found' ? new TextDecoder().decode(reading.bytes).split('\n').filter(Boolean) : []);
}
