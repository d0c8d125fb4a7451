import { html, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import { guard } from 'lit/directives/guard.js';
import { countOf, sumOf } from '../../../shared/collections.ts';
import type { ListedRun } from '../../../shared/evidence/index/format.ts';
import { NO_AGENT } from '../../data/listed-run.ts';
import { link } from '../../data/route.ts';
import { FILTER_NAMES, queryRuns, type SortName, sortOf } from '../../data/run-query.ts';
import { versionsByTask } from '../../data/tasks.ts';
import { download } from '../../ui/download.ts';
import { count, counted } from '../../ui/format.ts';
import { icon } from '../../ui/icons.ts';
import { sortHeading } from '../../ui/list-controls.ts';
import { absentRuns, noRuns } from '../../ui/missing-runs.ts';
import { paged } from '../../ui/pager.ts';
import { runTable } from '../../ui/run-table.ts';
import { empty } from '../../ui/states.ts';
import { Page } from '../../ui/view.ts';
import { visible } from '../../ui/visible.ts';
import { toCsv } from './csv.ts';
import { type Filter, renderFilters, toFilters } from './filters.ts';

@customElement('pd-runs-page')
export class PdRunsPage extends Page {
  /** What depends on the runs alone, and so is not worked out again for each keystroke. */
  private derived: { runs: ListedRun[]; filters: Filter[]; edited: Set<string> } | undefined;

  protected override willUpdate(): void {
    if (!this.store.isListed) void this.store.loadAll();
  }

  protected override firstUpdated(): void {
    if (this.route.params.has('focus')) this.querySelector('input')?.focus();
  }

  override render(): TemplateResult {
    const { store } = this;
    const { params } = this.route;
    if (this.derived?.runs !== store.runs) {
      const edited = [...versionsByTask(store)].filter(([, versions]) => versions.length > 1).map(([task]) => task);
      this.derived = { runs: store.runs, filters: toFilters(store.runs), edited: new Set(edited) };
    }
    const found = queryRuns(store.runs, params);
    return html`
      <h1>Runs</h1>
      ${guard([store.runs], () => absentRuns(store))}
      <div class="stack">
        ${renderFilters(this.derived.filters, params)}
        ${store.runs.length > 0 ? this.renderFound(found, this.derived.edited) : html`<div class="card">${noRuns(store)}</div>`}
      </div>
    `;
  }

  private renderFound(found: ListedRun[], edited: Set<string>): TemplateResult {
    const [shown, pager] = paged(found, this.route.params, 'runs');
    const heading = (name: SortName, label: string) =>
      sortHeading(name, label, sortOf(this.route.params), name === 'finished' || name === 'checks');
    return html`${this.renderCount(found)}
      <div class="card">
        ${found.length > 0 ? runTable(shown, { edited, heading, damaged: this.store.damaged }) : empty('No run matches', 'Try fewer words or filters.')}
      </div>
      ${pager}`;
  }

  private renderCount(found: ListedRun[]): TemplateResult {
    const { runs, totals, isListed } = this.store;
    const { params } = this.route;
    const isFiltered = ['q', ...FILTER_NAMES].some((name) => params.has(name));
    const total = counted(runs.length, 'run');
    const within = ['campaign', 'contract'].flatMap((name) =>
      params.has(name) ? ` in ${name === 'contract' ? 'version' : name} ${params.get(name)}` : [],
    );
    const agent = params.get('agent');
    if (agent) within.push(agent === NO_AGENT ? ' without an agent' : ` by ${agent}`);
    return html`<div class="row spread">
      <p class="row">
        <span role="status">
          <b>${isFiltered ? `${count(found.length)} of ${total}` : total}</b>${visible(within.join('') + attemptsAmong(found, params.get('attempt')), 300)}
          ${isListed ? '' : html`<span class="muted">so far. Reading all ${count(totals.runs)}…</span>`}
        </span>
        ${isFiltered ? html`<a href=${link('runs')}>Clear filters</a>` : ''}
      </p>
      <button class="button small" ?disabled=${!isListed || found.length === 0} @click=${() => download('runs.csv', toCsv(found))}>
        ${icon('download')} Download CSV
      </button>
    </div>`;
  }
}

/** The totals count attempts and this page lists runs, so it says how the one figure comes from the other. */
function attemptsAmong(runs: ListedRun[], wanted: string | null): string {
  const total = sumOf(runs, ({ summary }) => countOf(summary.attempts, ({ outcome }) => outcome === wanted));
  return total === 0 ? '' : `, holding ${counted(total, 'attempt')} with the outcome “${wanted}”`;
}
