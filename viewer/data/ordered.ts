/** The items by these preferences, the most important first. Ties keep their order. */
export function ordered<T>(items: T[], ...preferences: ((item: T) => boolean | number)[]): T[] {
  return items.toSorted((a, b) => preferences.reduce((lead, prefer) => lead || +prefer(b) - +prefer(a), 0));
}
