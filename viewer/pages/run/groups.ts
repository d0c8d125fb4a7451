import type { CheckOutline, Terms } from '../../../shared/formats/task.ts';

export interface Group {
  /** `null` for the checks that cover no requirement. */
  requirement: Terms['requirements'][number] | null;
  checks: CheckOutline[];
}

/**
 * Checks by requirement. One that covers several stands once, under the requirement with the fewest checks, which is
 * the one that it most likely exists for.
 */
export function toGroups({ requirements, outline }: Terms): Group[] {
  const sizes = new Map<string, number>();
  for (const id of outline.flatMap(({ covers }) => covers)) sizes.set(id, (sizes.get(id) ?? 0) + 1);
  const groups = new Map<string, Group>(requirements.map((each) => [each.id, { requirement: each, checks: [] }]));
  const rest: Group = { requirement: null, checks: [] };
  for (const check of outline) {
    const [rarest = ''] = check.covers.toSorted((a, b) => (sizes.get(a) ?? 0) - (sizes.get(b) ?? 0));
    (groups.get(rarest) ?? rest).checks.push(check);
  }
  return [...groups.values(), ...(rest.checks.length > 0 ? [rest] : [])];
}
