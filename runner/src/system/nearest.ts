import { diffChars } from 'diff';

/** Returns ` Did you mean "x"?` for the nearest name, or an empty string if none is near. */
export function suggestNearest(typed: string, names: string[]): string {
  const distanceTo = (name: string): number =>
    diffChars(typed.slice(0, 100), name, { ignoreCase: true })
      .filter((part) => part.added || part.removed)
      .reduce((sum, part) => sum + part.count, 0);
  const [nearest] = names.map((name) => ({ name, distance: distanceTo(name) })).sort((a, b) => a.distance - b.distance);
  const isNear = nearest && nearest.distance <= (typed.length + nearest.name.length) / 2;
  return isNear ? ` Did you mean "${nearest.name}"?` : '';
}
