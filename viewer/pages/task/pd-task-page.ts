import { html, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import { readSurvivors } from '../../../shared/evidence/index/survivors.ts';
import type { Task } from '../../../shared/formats/task.ts';
import type { Survivor } from '../../../shared/formats/validation.ts';
import { amend, link } from '../../data/route.ts';
import { type Version, versionsByTask } from '../../data/tasks.ts';
import { count, counted, moment, short } from '../../ui/format.ts';
import { Loader } from '../../ui/loader.ts';
import { Page } from '../../ui/page.ts';
import { problemList } from '../../ui/problems.ts';
import { runTable } from '../../ui/run-table.ts';
import { section } from '../../ui/section.ts';
import { empty, notice } from '../../ui/states.ts';
import { visible } from '../../ui/visible.ts';
import { describeEdits } from './edits.ts';
import { readTask, type TaskReading } from './read-task.ts';
import './task.css';
import { renderTerms } from './terms.ts';
import { renderValidation } from './validation.ts';

const MOST_RUNS = 10;

interface Loaded {
  versions: Version[];
  version: Version | undefined;
  reading: TaskReading;
  /** The versions just before and after this one, where they can be read. */
  neighbours: Map<Version | undefined, Task | null>;
}

@customElement('pd-task-page')
export class PdTaskPage extends Page {
  private readonly loaded = new Loader<Loaded>(this);
  private readonly survivors = new Loader<Survivor[] | 'withheld'>(this);

  protected override willUpdate(): void {
    const contract = this.route.params.get('contract');
    this.loaded.load([contract], () => this.read(contract));
    const entry = this.loaded.value?.version?.validation;
    if (entry) this.survivors.load([entry], () => readSurvivors(this.desk.opened.source, entry));
  }

  private async read(contract: string | null): Promise<Loaded> {
    const { desk } = this;
    await desk.loadAll();
    const versions = versionsByTask(desk).get(this.route.subject) ?? [];
    const at = contract ? versions.findIndex((each) => each.contract === contract) : 0;
    const reading = await readTask(desk, versions[at]);
    const neighbours = new Map([[versions[at], reading.task]]);
    for (const other of at < 0 ? [] : [versions[at - 1], versions[at + 1]]) {
      if (other) neighbours.set(other, (await readTask(desk, other)).task);
    }
    return { versions, version: versions[at], reading, neighbours };
  }

  override render(): unknown {
    return this.loaded.render('Verifying this task', (loaded) => {
      const { version, reading } = loaded;
      const id = reading.task?.id ?? this.route.subject;
      if (!version && !reading.task) {
        const body = html`This evidence has no such version of <code>${visible(id, 100)}</code>. <a href=${link('tasks')}>See every task</a>`;
        return html`<h1>No such task</h1><div class="card">${empty('Nothing to show', body)}</div>`;
      }
      return html`
        <header class="stack tight">
          <p class="row small muted">
            <span>Task ${visible(id, 100)}</span>
            <span>Version <code>${short(version?.contract ?? reading.task?.contract ?? '')}</code></span>
          </p>
          <h1>${visible(reading.task?.terms.title ?? version?.runs[0]?.summary.title ?? id, 300)}</h1>
        </header>
        ${loaded.versions.length > 1 ? this.renderVersions(loaded) : ''}
        ${reading.task ? renderTerms(reading.task.terms, !reading.task.hidden) : this.renderUnread(reading.problems)}
        ${version && this.renderRecord(id, version)}
      `;
    });
  }

  private renderUnread(problems: Extract<TaskReading, { task: null }>['problems']): TemplateResult {
    return problems.length > 0
      ? notice('bad', 'The run that holds this task did not verify', problemList(problems))
      : notice(
          'plain',
          'Its text is not published',
          'A task is published inside its runs, and no run of this version has files here.',
          'lock',
        );
  }

  private renderRecord(task: string, { runs, validation, contract }: Version): TemplateResult {
    const all = html`<p><a href=${link('runs', { task, contract })}>All ${count(runs.length)} runs of this version</a></p>`;
    const list = html`<div class="card">${runTable(runs.slice(0, MOST_RUNS))}</div>${runs.length > MOST_RUNS ? all : ''}`;
    const survivors = validation && this.survivors.value;
    return html`
      ${section('Validation of its checks', [
        renderValidation(validation, survivors),
        validation && !survivors ? this.survivors.render('Reading the mutants', () => '') : '',
      ])}
      ${runs.length > 0 ? section('Runs of this version', list) : ''}
    `;
  }

  private renderVersions({ versions, version, neighbours }: Loaded): TemplateResult {
    const item = (each: Version, index: number): TemplateResult => {
      const [before, after] = [neighbours.get(versions[index + 1]), neighbours.get(each)];
      const edits = before && after ? describeEdits(before, after) : [];
      return html`<li class="padded stack tight" aria-current=${each === version}>
        <p class="row">
          <a href=${amend({ contract: each.contract })}>Version <code>${short(each.contract)}</code></a>
          <span class="muted">from ${moment(each.since)}, ${counted(each.runs.length, 'run')}</span>
          ${each === version ? html`<span class="badge info">shown below</span>` : ''}
        </p>
        ${edits.length > 0 ? html`<ul class="prose">${edits.map((edit) => html`<li>${visible(edit, 500)}</li>`)}</ul>` : ''}
      </li>`;
    };
    return section(
      'Versions',
      html`<p class="muted">Editing a task starts a separate record. Results under two versions are never paired.</p>
        <ol class="card bare divided">${versions.map(item)}</ol>`,
    );
  }
}
