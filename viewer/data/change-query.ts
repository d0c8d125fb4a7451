import type { ListedChange } from '../../shared/evidence/index/format.ts';
import type { ChangeSummary } from '../../shared/formats/change.ts';
import { outcomeLabel } from '../../shared/present/change/headline.ts';
import { type Order, orderOf, searchTerms, sortedBy } from './search.ts';

export const CHANGE_FILTERS = ['repository', 'author', 'outcome'] as const;

const SORTS = {
  finished: (summary) => summary.finishedAt,
  title: (summary) => summary.title.toLowerCase(),
  outcome: (summary) => summary.outcome,
  tests: ({ passed, total }) => (total === 0 ? 0 : passed / total),
  author: (summary) => summary.author.toLowerCase(),
} satisfies Record<string, (summary: ChangeSummary) => string | number>;
export type ChangeSort = keyof typeof SORTS;

export function changeOrder(params: URLSearchParams): Order<ChangeSort> {
  return orderOf(params, SORTS, { by: 'finished', falling: true });
}

/** A short word stands somewhere in most hashes, so an id is found only by its start, and by this much of it. */
const SHORTEST_ID = 4;

function hasWord({ bundle, summary }: ListedChange, word: string): boolean {
  const { id, repository, title, author, outcome, base, head } = summary;
  if ([repository, title, author, outcome, outcomeLabel(summary)].some((text) => text.toLowerCase().includes(word)))
    return true;
  return word.length >= SHORTEST_ID && [base, head, id, bundle].some((each) => each?.startsWith(word));
}

/** The changes that a link's search and filters leave, in its order. */
export function queryChanges(changes: ListedChange[], params: URLSearchParams): ListedChange[] {
  const words = searchTerms(params, []);
  const found = changes.filter(
    (change) =>
      CHANGE_FILTERS.every((name) => !params.get(name) || change.summary[name] === params.get(name)) &&
      words.every((word) => hasWord(change, word)),
  );
  const { by, falling } = changeOrder(params);
  return sortedBy(found, ({ summary }) => SORTS[by](summary), falling);
}
