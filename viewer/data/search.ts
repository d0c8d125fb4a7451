export interface Order<Name extends string = string> {
  by: Name;
  falling: boolean;
}

/** `sort=task` rises and `sort=-task` falls. */
export function orderOf<Name extends string>(
  params: URLSearchParams,
  sorts: Record<Name, unknown>,
  usual: Order<NoInfer<Name>>,
): Order<Name> {
  const text = params.get('sort') ?? '';
  const by = text.replace(/^-/, '');
  return Object.hasOwn(sorts, by) ? { by: by as Name, falling: text !== by } : usual;
}

export function sortedBy<T>(items: T[], keyOf: (item: T) => string | number, falling: boolean): T[] {
  const keyed = items.map((item) => ({ item, key: keyOf(item) }));
  keyed.sort((a, b) => (a.key === b.key ? 0 : a.key < b.key === falling ? 1 : -1));
  return keyed.map(({ item }) => item);
}

/** What a link's search asks for, in lower case. A label stays whole, so "Checks failed" finds only that outcome. */
export function searchTerms(params: URLSearchParams, labels: string[]): string[] {
  const terms = new RegExp([...labels, '\\S+'].join('|'), 'gi');
  return params.get('q')?.toLowerCase().replace(/\s+/g, ' ').match(terms) ?? [];
}
