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
  const tasks = [...new Map(columns.slice(0, 2).flatMap((column) => [...column])).values()];
  return [...groupBy(tasks, ({ task }) => task).values()].flatMap((versions) =>
    versions.map((version) => ({
      name: versions.length > 1 ? `${version.task} (contract ${short(version.contract)})` : version.task,
      results: columns.map((column) => column.get(taskKey(version))),
    })),
  );
}

export function renderGrid(sides: Side[], runs: Runs, params: URLSearchParams): TemplateResult {
  const all = toRows(sides);
  const differing = all.filter(({ results: [a, b] }) => a && b && a.state !== b.state);
  const onlyDiffering = params.get('tasks') === 'differing';
  const rows = onlyDiffering ? differing : all;
  const shown = Math.max(PAGE, Number(params.get('rows')) || 0);
  const table = html`<table class="table sides">
    <thead>
      <tr><th scope="col">Task</th>${sides.map((side) => html`<th scope="col">${sideLabel(side, side.approach)}</th>`)}</tr>
    </thead>
    <tbody>${rows.slice(0, shown).map((row) => renderRow(row, runs))}</tbody>
  </table>`;
  const more = html`<p class="row muted">
    The first ${count(shown)} of ${count(rows.length)}. <a href=${amend({ rows: shown * 2 })}>Show more tasks</a>
  </p>`;
  return html`<section class="stack" aria-labelledby="each-task">
    <div class="row spread">
      <h2 id="each-task">Task by task</h2>
      ${sides.length > 1 ? renderFilter(onlyDiffering, all.length, differing.length) : ''}
    </div>
    <div class="card">
      ${rows.length > 0 ? scrolling('Result of each task', table) : html`<p class="padded muted">A and B have the same result on every task that both planned.</p>`}
    </div>
    ${rows.length > shown ? more : ''}
  </section>`;
}

function renderFilter(onlyDiffering: boolean, all: number, differing: number): TemplateResult {
  return html`<nav class="segments" aria-label="Tasks to show">
    <a href=${amend({ tasks: null })} aria-current=${onlyDiffering ? 'false' : 'true'}>All (${count(all)})</a>
    <a href=${amend({ tasks: 'differing' })} aria-current=${onlyDiffering ? 'true' : 'false'}>A and B differ (${count(differing)})</a>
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
