import { html, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import { groupBy } from '../../../shared/collections.ts';
import { ChangeOutcome } from '../../../shared/formats/change.ts';
import { CHANGE_FILTERS, type ChangeSort, changeOrder, queryChanges } from '../../data/change-query.ts';
import { link } from '../../data/route.ts';
import { changeTable } from '../../ui/change-table.ts';
import { count, counted, words } from '../../ui/format.ts';
import { type Option, select } from '../../ui/labelled.ts';
import { searchField, setFilter, sortHeading } from '../../ui/list-controls.ts';
import { noChanges } from '../../ui/missing-runs.ts';
import { paged } from '../../ui/pager.ts';
import { empty } from '../../ui/states.ts';
import { Page } from '../../ui/view.ts';

@customElement('pd-changes-page')
export class PdChangesPage extends Page {
  protected override willUpdate(): void {
    if (!this.store.isListed) void this.store.loadAll();
  }

  override render(): TemplateResult {
    const { store, route } = this;
    return html`<header class="stack tight">
        <h1>Changes</h1>
        <p class="muted">Changes to repositories, each gated by the repository’s own tests. They count in no model’s figures.</p>
      </header>
      <div class="stack">
        <div class="filters few" role="search">
          ${searchField('A repository, title, commit or author', route.params)}
          ${CHANGE_FILTERS.map((name) => this.renderFilter(name))}
        </div>
        ${store.changes.length > 0 ? this.renderFound() : html`<div class="card">${noChanges(store)}</div>`}
      </div>`;
  }

  private renderFilter(name: (typeof CHANGE_FILTERS)[number]): TemplateResult {
    const chosen = this.route.params.get(name) ?? '';
    const groups = groupBy(this.store.changes, ({ summary }) => summary[name]);
    const known = name === 'outcome' ? ChangeOutcome.options : [...groups.keys()].sort();
    const options = [...new Set([...known, chosen])]
      .filter(Boolean)
      .map(
        (value): Option => [
          value,
          `${name === 'outcome' ? words(value) : value} (${count(groups.get(value)?.length ?? 0)})`,
        ],
      );
    return select(words(name), [['', 'All'], ...options], chosen, (value) => setFilter(name, value));
  }

  private renderFound(): TemplateResult {
    const { changes, damaged, isListed } = this.store;
    const { params } = this.route;
    const found = queryChanges(changes, params);
    const [shown, pager] = paged(found, params, 'changes');
    const isFiltered = ['q', ...CHANGE_FILTERS].some((name) => params.has(name));
    const heading = (name: ChangeSort, label: string): TemplateResult =>
      sortHeading(name, label, changeOrder(params), name === 'finished' || name === 'tests');
    return html`<p class="row">
        <span role="status">
          <b>${isFiltered ? `${count(found.length)} of ` : ''}${counted(changes.length, 'change')}</b>
          ${isListed ? '' : html`<span class="muted">so far. Reading the index…</span>`}
        </span>
        ${isFiltered ? html`<a href=${link('changes')}>Clear filters</a>` : ''}
      </p>
      <div class="card">
        ${found.length > 0 ? changeTable(shown, { damaged, heading }) : empty('No change matches', 'Try fewer words or filters.')}
      </div>
      ${pager}`;
  }
}
