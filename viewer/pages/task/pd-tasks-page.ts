import { html, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import { link } from '../../data/route.ts';
import { type Version, versionsByTask } from '../../data/tasks.ts';
import { count, counted } from '../../ui/format.ts';
import { noRuns } from '../../ui/missing-runs.ts';
import { scrolling } from '../../ui/scrolling.ts';
import { isFromModel } from '../../ui/status.ts';
import { Page } from '../../ui/view.ts';
import { visible } from '../../ui/visible.ts';
import { validationStatus } from './validation.ts';

const MOST_TASKS = 1000;

@customElement('pd-tasks-page')
export class PdTasksPage extends Page {
  protected override willUpdate(): void {
    if (!this.store.index.done) void this.store.loadAll();
  }

  override render(): TemplateResult {
    const tasks = [...versionsByTask(this.store)].sort(([a], [b]) => a.localeCompare(b));
    const table = html`<table class="table">
      <thead><tr>
        <th scope="col">Task</th><th scope="col">Its checks</th>
        <th scope="col" class="number">Model runs<br>that passed</th>
      </tr></thead>
      <tbody>${tasks.slice(0, MOST_TASKS).map(([task, versions]) => this.renderRow(task, versions))}</tbody>
    </table>`;
    return html`
      <header class="stack tight">
        <h1>Tasks</h1>
        <p class="muted">A task is faulty code, a request and checks. The figures are for each task’s newest version.</p>
      </header>
      <div class="card">${tasks.length > 0 ? scrolling('Tasks', table) : noRuns(this.store)}</div>
      ${tasks.length > MOST_TASKS ? html`<p class="muted">The search on the Runs page finds the other ${count(tasks.length - MOST_TASKS)}.</p>` : ''}
    `;
  }

  private renderRow(task: string, versions: Version[]): TemplateResult {
    const [{ runs, validation }] = versions as [Version];
    const byModel = runs.map(({ summary }) => summary).filter(({ origin, follows }) => isFromModel(origin) && !follows);
    const passed = byModel.filter(({ outcome }) => outcome === 'passed').length;
    const score = byModel.length === 0 ? 'no runs' : `${count(passed)} of ${count(byModel.length)}`;
    return html`<tr>
      <th scope="row">
        <a data-stop href=${link(['task', task])}>${visible(runs[0]?.summary.title ?? task, 200)}</a>
        <div class="small muted">${visible(task, 100)}${versions.length > 1 ? ` · ${counted(versions.length, 'version')}` : ''}</div>
      </th>
      <td>${validationStatus(validation)}</td>
      <td class="number">${byModel.some(({ decision }) => decision) ? html`decision<br>control` : score}</td>
    </tr>`;
  }
}
