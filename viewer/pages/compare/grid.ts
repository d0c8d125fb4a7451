import { html, type TemplateResult } from 'lit';
import { groupBy } from '../../../shared/collections.ts';
import type { ListedRun } from '../../../shared/evidence/index/format.ts';
import { type TaskResult, taskKey } from '../../../shared/present/statistics/task-results.ts';
import { amend, link } from '../../data/route.ts';
import { count, short } from '../../ui/format.ts';
import { scrolling } from '../../ui/scrolling.ts';
import { type Appearance, OUTCOME_APPEARANCE, status } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';
import { type Side, sideLabel } from './sides.ts';

const PAGE = 100;
const LOOKS: Record<TaskResult['state'], Appearance> = {
  solved: OUTCOME_APPEARANCE.passed,
  unsolved: OUTCOME_APPEARANCE.failed,
  inconclusive: OUTCOME_APPEARANCE.inconclusive,
};

type Runs = ReadonlyMap<string, ListedRun>;

/** One task under one contract, with each side's result. */
interface TaskRow {
  name: string;
  results: (TaskResult | undefined)[];
}

function toRows(sides: Side[]): TaskRow[] {
  const columns = sides.map(({ figures }) => new Map(figures.tasks.map((result) => [taskKey(result), result])));
  const tasks = [...new Map(columns.flatMap((column) => [...column])).values()];
  return [...groupBy(tasks, ({ task }) => task).values()].flatMap((versions) =>
    versions.map((version) => ({
      name: versions.length > 1 ? `${version.task} (version ${short(version.contract)})` : version.task,
      results: columns.map((column) => column.get(taskKey(version))),
    })),
  );
}

const isShared = ({ results }: TaskRow): boolean => results.every(Boolean);

const VIEWS = {
  shared: ['Shared', isShared],
  differing: ['A and B differ', ({ results: [a, b] }) => a !== undefined && b !== undefined && a.state !== b.state],
  all: ['All', () => true],
} satisfies Record<string, [label: string, holds: (row: TaskRow) => boolean]>;
type ViewName = keyof typeof VIEWS;
const VIEW_NAMES = Object.keys(VIEWS) as ViewName[];

export function renderGrid(sides: Side[], runs: Runs, params: URLSearchParams): TemplateResult {
  const all = toRows(sides);
  const view = VIEW_NAMES.find((name) => name === params.get('tasks')) ?? (all.some(isShared) ? 'shared' : 'all');
  const rows = all.filter(VIEWS[view][1]);
  const shown = Math.max(PAGE, Number(params.get('rows')) || 0);
  const heading = ({ letter, figures }: Side) =>
    html`<th scope="col">${sideLabel(letter, figures, figures.approachLabel)}</th>`;
  const table = html`<table class="table each-task">
    <thead><tr><th scope="col">Task</th>${sides.map(heading)}</tr></thead>
    <tbody>${rows.slice(0, shown).map((row) => renderRow(row, runs))}</tbody>
  </table>`;
  const more = html`<p class="row muted">
    The first ${count(shown)} of ${count(rows.length)}. <a href=${amend({ rows: shown * 2 })}>Show more tasks</a>
  </p>`;
  const none = all.some(isShared) ? 'have the same result on every task that they share' : 'share no task';
  return html`<section class="stack" aria-labelledby="each-task">
    <div class="row spread">
      <h2 id="each-task">Task by task</h2>
      ${sides.length > 1 ? renderViews(view, all) : ''}
    </div>
    <div class="card">
      ${rows.length > 0 ? scrolling('Result of each task', table) : html`<p class="padded muted">A and B ${none}.</p>`}
    </div>
    ${rows.length > shown ? more : ''}
  </section>`;
}

function renderViews(current: ViewName, all: TaskRow[]): TemplateResult {
  return html`<nav class="segments" aria-label="Tasks to show">
    ${VIEW_NAMES.map((name) => {
      const [label, holds] = VIEWS[name];
      return html`<a href=${amend({ tasks: name })} aria-current=${name === current ? 'true' : 'false'}>${label} (${count(all.filter(holds).length)})</a>`;
    })}
  </nav>`;
}

function renderRow({ name, results }: TaskRow, runs: Runs): TemplateResult {
  return html`<tr>
    <th scope="row">${visible(name, 120)}</th>
    ${results.map((result) => html`<td>${result ? renderResult(result, runs) : html`<span class="muted">not planned</span>`}</td>`)}
  </tr>`;
}

/** Of several runs, it links to one that passed if there is one. */
function renderResult({ state, passed, runs: ids }: TaskResult, runs: Runs): TemplateResult {
  const listed = ids.flatMap((id) => runs.get(id) ?? []);
  const run = listed.find(({ summary }) => summary.outcome === 'passed') ?? listed[0];
  if (!run) return status(['warn', 'none'], 'no record');
  const asked = ids.length === 1 && run.summary.outcome === 'clarify';
  const word = ids.length > 1 ? `${state}: ${passed} of ${ids.length} runs passed` : state;
  const shown = asked ? status(OUTCOME_APPEARANCE.clarify, 'asked') : status(LOOKS[state], word);
  return html`<a class="result" href=${link(['run', run.bundle ?? run.summary.id])}>${shown}</a>`;
}
