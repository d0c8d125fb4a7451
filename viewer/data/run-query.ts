import type { ListedRun } from '../../shared/evidence/index/format.ts';
import type { RunSummary } from '../../shared/formats/run.ts';
import { OUTCOME_LABELS } from '../../shared/present/labels.ts';
import { NO_AGENT, shareOf } from './listed-run.ts';
import { searchText } from './run-words.ts';
import { type Order, orderOf, searchTerms, sortedBy } from './search.ts';

/** The values that a run has under each filter. It matches when the chosen value is among them. */
export const FILTERS = {
  task: ({ summary }) => [summary.task],
  model: ({ summary }) => [summary.model],
  agent: ({ summary }) => [summary.agent ?? NO_AGENT],
  approach: ({ summary }) => [summary.approach],
  outcome: ({ summary }) => [summary.outcome],
  attempt: ({ summary }) => [...new Set(summary.attempts.map(({ outcome }) => outcome))],
  origin: ({ summary }) => [summary.origin],
  campaign: ({ summary }) => [summary.campaign],
  contract: ({ summary }) => [summary.contract],
} satisfies Record<string, (run: ListedRun) => string[]>;
export type FilterName = keyof typeof FILTERS;
export const FILTER_NAMES = Object.keys(FILTERS) as FilterName[];

const SORTS = {
  finished: (summary) => summary.finishedAt,
  task: (summary) => summary.title.toLowerCase(),
  outcome: (summary) => summary.outcome,
  checks: shareOf,
  model: (summary) => summary.model.toLowerCase(),
} satisfies Record<string, (summary: RunSummary) => string | number>;
export type SortName = keyof typeof SORTS;

/** The newest run comes first unless the link says otherwise. */
export function sortOf(params: URLSearchParams): Order<SortName> {
  return orderOf(params, SORTS, { by: 'finished', falling: true });
}

/** The last list that was sorted, as a change of filter does not change the order. */
let sorted: { of: ListedRun[]; order: string; runs: ListedRun[] } | undefined;

function sortRuns(runs: ListedRun[], params: URLSearchParams): ListedRun[] {
  const { by, falling } = sortOf(params);
  const order = `${by} ${falling}`;
  if (sorted?.of !== runs || sorted.order !== order) {
    sorted = { of: runs, order, runs: sortedBy(runs, (run) => SORTS[by](run.summary), falling) };
  }
  return sorted.runs;
}

const searchTexts = new WeakMap<ListedRun, string>();

/** What a row says with a number in it. Its words apart would be found in most ids and dates. */
const COUNTS = ['[\\d,]+ of [\\d,]+', 'best of \\d+', '\\d+ (?:attempt|correction|more)s?'];
const COUNT = new RegExp(`^(${COUNTS.join('|')})$`);

function toMatcher(word: string): (text: string, run: ListedRun) => boolean {
  if (!COUNT.test(word))
    return (text, { bundle }) => text.includes(word) || (word.length >= 6 && !!bundle?.startsWith(word));
  const whole = new RegExp(`(?<!\\d)${word.replaceAll(',', '')}(?!\\d)`);
  return (text) => whole.test(text);
}

function textOf(run: ListedRun): string {
  const text = searchTexts.get(run) ?? searchText(run);
  searchTexts.set(run, text);
  return text;
}

/** The runs that a link's search and filters leave, in its order. */
export function queryRuns(runs: ListedRun[], params: URLSearchParams): ListedRun[] {
  const labels = Object.values(OUTCOME_LABELS).map((label) => `${label}:?`);
  const words = searchTerms(params, [...labels, ...COUNTS]).map(toMatcher);
  const chosen = FILTER_NAMES.flatMap((name) => {
    const value = params.get(name);
    return value ? [(run: ListedRun) => (FILTERS[name](run) as string[]).includes(value)] : [];
  });
  return sortRuns(runs, params).filter(
    (run) => chosen.every((matches) => matches(run)) && words.every((matches) => matches(textOf(run), run)),
  );
}

/** How many runs have each value of a filter. */
export function countValues(runs: ListedRun[], name: FilterName): Map<string, number> {
  const counts = new Map<string, number>();
  for (const run of runs) for (const value of FILTERS[name](run)) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}
