import { html, type TemplateResult } from 'lit';
import { guard } from 'lit/directives/guard.js';
import type { ListedRun } from '../../../shared/evidence/index/format.ts';
import { Outcome } from '../../../shared/formats/result.ts';
import { Approach, Origin } from '../../../shared/formats/run.ts';
import { approachLabel, ORIGIN_LABELS } from '../../../shared/present/labels.ts';
import { countValues, type FilterName } from '../../data/run-query.ts';
import { count } from '../../ui/format.ts';
import { type Option, select } from '../../ui/labelled.ts';
import { searchField, setFilter } from '../../ui/list-controls.ts';
import { outcomeWords } from '../../ui/status.ts';

export interface Filter {
  name: FilterName;
  label: string;
  options: Option[];
}

const OUTCOMES = Outcome.options.map((outcome): Option => [outcome, outcomeWords(outcome)]);

/** Every outcome and origin is listed, even with no run, so that a reader can see that there is none. */
const FILTER_FIELDS: [FilterName, string, Option[]?][] = [
  ['task', 'Task'],
  ['model', 'Model'],
  ['approach', 'Approach', Approach.options.map((approach): Option => [approach, approachLabel(approach)])],
  ['outcome', 'Outcome', OUTCOMES],
  ['attempt', 'Any attempt', OUTCOMES],
  ['origin', 'Origin', Origin.options.map((origin): Option => [origin, ORIGIN_LABELS[origin]])],
];

/** A longer list of options is of no use, and slow to build. The search finds the rest. */
const MOST_OPTIONS = 500;

export function toFilters(runs: ListedRun[]): Filter[] {
  return FILTER_FIELDS.map(([name, label, fixed]) => {
    const counts = countValues(runs, name);
    const values =
      fixed ??
      [...counts.keys()]
        .sort()
        .slice(0, MOST_OPTIONS)
        .map((value): Option => [value, value]);
    return {
      name,
      label,
      options: values.map(([value, text]): Option => [value, `${text} (${count(counts.get(value) ?? 0)})`]),
    };
  });
}

export function renderFilters(filters: Filter[], params: URLSearchParams): TemplateResult {
  const renderFilter = ({ name, label, options }: Filter): unknown => {
    const chosen = params.get(name) ?? '';
    const unlisted: Option[] = chosen && !options.some(([value]) => value === chosen) ? [[chosen, chosen]] : [];
    return guard([options, chosen], () =>
      select(label, [['', 'All'], ...options, ...unlisted], chosen, (value) => setFilter(name, value)),
    );
  };
  return html`<div class="filters" role="search">
    ${searchField('Any word in a row, or an id', params)}
    ${filters.map(renderFilter)}
  </div>`;
}
