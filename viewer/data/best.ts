/** The first of the items by these preferences, the most important first. A tie goes to the earlier item. */
export function best<T>(items: T[], ...preferences: ((item: T) => boolean | number)[]): T | undefined {
  const lead = (a: T, b: T): number =>
    preferences.map((prefer) => Number(prefer(a)) - Number(prefer(b))).find((by) => by !== 0) ?? 0;
  return items.reduce<T | undefined>((first, item) => (first && lead(item, first) <= 0 ? first : item), undefined);
}
