import { declares, type Hunk, hunksBetween } from './compare.ts';
import { withNewFunctionsEmptied } from './emptied.ts';
import { spliced } from './parse.ts';
import { withUnusedAllowed } from './probes.ts';
import { Source } from './tree.ts';

/** The old version of a file with the names that the new one adds, so that new tests load. Its new functions are empty. */
export async function withNewNames(path: string, before: string, after: string): Promise<string> {
  const [old, source] = await Promise.all([Source.read(path, before), Source.read(path, after)]);
  if (!old || !source) return before;
  const isKept = ({ sort, gone, come, within }: Hunk): boolean => {
    if (within || come.length === 0) return false;
    if (sort === 'import' || come.every((each) => /^export\s*(\{|\*)/.test(source.textOf(each)))) return true;
    return gone.length === 0 && (sort !== 'other' || come.every(({ node }) => declares(node)));
  };
  const undoings = hunksBetween(old, source).flatMap((hunk) => (isKept(hunk) ? [] : (hunk.undo ?? [])));
  return withUnusedAllowed(path, await withNewFunctionsEmptied(path, before, spliced(after, undoings)), after);
}
