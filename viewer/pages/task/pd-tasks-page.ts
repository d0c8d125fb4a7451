import { html, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import { countOf } from '../../../shared/collections.ts';
import type { ListedRun } from '../../../shared/evidence/index/format.ts';
import { link } from '../../data/route.ts';
import { orderOf, searchTerms, sortedBy } from '../../data/search.ts';
import { type Version, versionsByTask } from '../../data/tasks.ts';
import { count, counted } from '../../ui/format.ts';
import { searchField, sortHeading } from '../../ui/list-controls.ts';
import { noRuns } from '../../ui/missing-runs.ts';
import { empty } from '../../ui/states.ts';
import { type Appearance, isFromModel, status } from '../../ui/status.ts';
import { Page } from '../../ui/view.ts';
import { visible } from '../../ui/visible.ts';
import './task.css';
import { STANDINGS, standingOf } from './validation.ts';

const MOST_TASKS = 1000;

/** A task's newest version, in the words of its row. */
interface TaskRow {
  id: string;
  title: string;
  about: string;
  standing: [Appearance, string];
  runs: number;
  /** The share of models' runs that passed, or -1 where there is none to give. */
  share: number;
  score: string;
}

const SORTS = {
  task: ({ title }) => title.toLowerCase(),
  checks: ({ standing }) => standing[1],
  runs: ({ runs }) => runs,
  passed: ({ share }) => share,
} satisfies Record<string, (row: TaskRow) => string | number>;

function toRow([id, versions]: [string, Version[]]): TaskRow {
  const [{ runs, validation }] = versions as [Version];
  const summaries = runs.map(({ summary }) => summary);
  const byModel = summaries.filter(({ origin, follows }) => isFromModel(origin) && !follows);
  const passed = countOf(byModel, ({ outcome }) => outcome === 'passed');
  const isDecision = summaries.some(({ decision }) => decision);
  const score = byModel.length === 0 ? 'no runs' : `${count(passed)} of ${count(byModel.length)}`;
  const about = [
    id,
    versions.length > 1 && counted(versions.length, 'version'),
    summaries.some(({ suite }) => suite) && 'the project’s own tests',
  ];
  return {
    id,
    title: summaries[0]?.title ?? id,
    about: about.filter(Boolean).join(' · '),
    standing: standingOf(validation),
    runs: byModel.length,
    share: isDecision || byModel.length === 0 ? -1 : passed / byModel.length,
    score: isDecision ? 'ask or patch' : score,
  };
}

function renderRow({ id, title, about, standing, runs, score }: TaskRow): TemplateResult {
  return html`<tr>
    <th scope="row">
      <a data-stop href=${link(['task', id])}>${visible(title, 200)}</a>
      <div class="small muted">${visible(about, 200)}</div>
    </th>
    <td data-label="Its checks">${status(...standing)}</td>
    <td data-label="Model runs">${count(runs)}</td>
    <td data-label="Passed">${score}</td>
  </tr>`;
}

@customElement('pd-tasks-page')
export class PdTasksPage extends Page {
  /** The rows depend on the index alone, and so are not worked out again for each keystroke. */
  private derived: { runs: ListedRun[]; validations: number; rows: TaskRow[] } | undefined;

  protected override willUpdate(): void {
    if (!this.store.isListed) void this.store.loadAll();
  }

  override render(): TemplateResult {
    const { runs, index } = this.store;
    const validations = index.validations.length;
    if (this.derived?.runs !== runs || this.derived.validations !== validations) {
      this.derived = { runs, validations, rows: [...versionsByTask(this.store)].map(toRow) };
    }
    const { rows } = this.derived;
    return html`
      <header class="stack tight">
        <h1>Tasks</h1>
        <p class="muted">A task is faulty code, a request and checks. The figures are for each task’s newest version.</p>
      </header>
      ${rows.length > 0 ? this.renderList(rows) : html`<div class="card">${noRuns(this.store)}</div>`}
    `;
  }

  private renderList(rows: TaskRow[]): TemplateResult {
    const { params } = this.route;
    const terms = searchTerms(params, STANDINGS);
    const order = orderOf(params, SORTS, { by: 'task', falling: false });
    const matching = rows.filter(({ title, about, standing, score }) => {
      const text = [title, about, standing[1], score].join('\n').toLowerCase();
      // "Validated" is also part of "Not validated".
      return terms.every((term) => text.includes(term === 'validated' ? '\nvalidated' : term));
    });
    const found = sortedBy(matching, SORTS[order.by], order.falling);
    const total = counted(rows.length, 'task');
    const table = html`<table class="table stacked tasks">
      <thead><tr>
        ${sortHeading('task', 'Task', order, false)}${sortHeading('checks', 'Its checks', order, false)}
        ${sortHeading('runs', 'Model runs', order, true)}${sortHeading('passed', 'Passed', order, true)}
      </tr></thead>
      <tbody>${found.slice(0, MOST_TASKS).map(renderRow)}</tbody>
    </table>`;
    return html`<div class="stack">
      <div class="task-search" role="search">
        ${searchField('Any word in a row', params)}
        <b role="status">${terms.length > 0 ? `${count(found.length)} of ${total}` : total}</b>
      </div>
      <div class="card">${found.length > 0 ? table : empty('No task matches', 'Try fewer words.')}</div>
      ${found.length > MOST_TASKS ? html`<p class="muted">Search to find the other ${count(found.length - MOST_TASKS)}.</p>` : ''}
    </div>`;
  }
}
