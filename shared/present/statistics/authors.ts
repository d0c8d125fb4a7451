import { groupBy } from '../../collections.ts';
import { SAVED_CHECKS } from '../../formats/run.ts';
import type { Entrant } from './entrants.ts';

/** Each saved check is a campaign of its own. Those of one author become one entrant, in the place of the latest. */
export function joinSavedChecks(entrants: Entrant[]): Entrant[] {
  const isSaved = ({ plan }: Entrant): boolean => plan?.group === SAVED_CHECKS;
  const byAuthor = groupBy(entrants.filter(isSaved), ({ model }) => model);
  return entrants.flatMap((entrant) => {
    const all = (isSaved(entrant) && byAuthor.get(entrant.model)) || [entrant];
    if (all.length === 1) return entrant;
    if (entrant !== all.at(-1)) return [];
    const runs = all.flatMap(({ runs }) => runs);
    return { ...entrant, id: `${SAVED_CHECKS}:${entrant.model}`, campaign: SAVED_CHECKS, runs };
  });
}
