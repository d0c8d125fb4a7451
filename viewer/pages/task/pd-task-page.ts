import './task.css';
import { html, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import { canonicalJson } from '../../../shared/digest.ts';
import { hasFiles } from '../../../shared/evidence/index/format.ts';
import { readWrongCode, type WrongCode } from '../../../shared/evidence/index/survivors.ts';
import type { Problem } from '../../../shared/evidence/problems.ts';
import { type Check, knownChecks, type Task, type Terms } from '../../../shared/formats/task.ts';
import { openRecord } from '../../data/open-record.ts';
import { amend, go, link } from '../../data/route.ts';
import type { EvidenceStore } from '../../data/store.ts';
import { type Version, versionsByTask } from '../../data/tasks.ts';
import { count, counted, short } from '../../ui/format.ts';
import { section } from '../../ui/labelled.ts';
import { Loader } from '../../ui/loader.ts';
import { moment } from '../../ui/measures.ts';
import { notLookedUp } from '../../ui/not-looked-up.ts';
import { unverifiedNotice } from '../../ui/problems.ts';
import { runTable } from '../../ui/run-table.ts';
import { empty, notice } from '../../ui/states.ts';
import { Page } from '../../ui/view.ts';
import { visible } from '../../ui/visible.ts';
import { renderTerms } from './terms.ts';
import { renderValidation } from './validation.ts';
import { renderWrongCode } from './wrong-code.ts';

const MOST_RUNS = 10;

interface Loaded {
  versions: Version[];
  version: Version | undefined;
  reading: LoadedTask;
  /** The versions just before and after this one, where they can be read. */
  neighbours: Map<Version | undefined, Task | null>;
}

@customElement('pd-task-page')
export class PdTaskPage extends Page {
  private readonly loaded = new Loader<Loaded>(this);
  private readonly wrongCode = new Loader<WrongCode | 'withheld'>(this);

  protected override willUpdate(): void {
    const contract = this.route.params.get('contract');
    this.loaded.load([contract, this.store.index, this.store.pinned], () => this.read(contract));
    const entry = this.loaded.value?.version?.validation;
    if (entry) this.wrongCode.load([entry], () => readWrongCode(this.store.opened.source, entry));
  }

  protected override updated(): void {
    const title = this.querySelector('h1')?.textContent;
    if (title && this.isConnected) document.title = `${title} · Task · patchdesk`;
    if (this.loaded.value?.versions.length === 0 && this.isConnected) this.leaveForChanges();
  }

  /** Format 2 made up a task for a repository's gates, and links to it are still about. */
  private leaveForChanges(): void {
    const { changes, index } = this.store;
    const gate = changes.find(({ summary }) => index.runs.get(summary.id)?.summary.task === this.route.subject);
    if (gate) go(link('changes', { repository: gate.summary.repository }), { replace: true });
  }

  private async read(contract: string | null): Promise<Loaded> {
    const { store } = this;
    await store.loadAll();
    const versions = versionsByTask(store).get(this.route.subject) ?? [];
    const at = contract ? versions.findIndex((each) => each.contract === contract) : 0;
    const reading = await readTask(store, versions[at]);
    const neighbours = new Map([[versions[at], reading.task]]);
    for (const other of at < 0 ? [] : [versions[at - 1], versions[at + 1]]) {
      if (other) neighbours.set(other, (await readTask(store, other)).task);
    }
    return { versions, version: versions[at], reading, neighbours };
  }

  override render(): unknown {
    return this.loaded.render('Verifying this task', (loaded) => {
      const { version, reading } = loaded;
      const id = reading.task?.id ?? this.route.subject;
      if (!version && !reading.task) {
        if (this.store.hasIndex && this.store.indexProblems.length > 0) return notLookedUp('task');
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
        ${reading.task ? renderTerms(reading.task.terms, !reading.task.hidden, reading.task.repository) : this.renderUnread(reading.problems)}
        ${version && this.renderRecord(id, version)}
      `;
    });
  }

  private renderUnread(problems: Extract<LoadedTask, { task: null }>['problems']): TemplateResult {
    return problems.length > 0
      ? unverifiedNotice('The run that holds this task', problems)
      : notice(
          'plain',
          'Its text is not published',
          'A task is published inside its runs, and no run of this version has files here.',
          'lock',
        );
  }

  private renderRecord(task: string, { runs, validation, contract }: Version): TemplateResult {
    const all = html`<p><a href=${link('runs', { task, contract })}>All ${count(runs.length)} runs of this version</a></p>`;
    const list = html`<div class="card">${runTable(runs.slice(0, MOST_RUNS), { damaged: this.store.damaged })}</div>${runs.length > MOST_RUNS ? all : ''}`;
    return html`
      ${section('Validation of its checks', renderValidation(validation))}
      ${validation && this.wrongCode.render('Reading the near misses and mutants', renderWrongCode)}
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

type LoadedTask = { task: Task } | { task: null; problems: Problem[] };

/** A task is published only inside its runs, so it is read from one of them: an unsealed one, if there is any. */
async function readTask(store: EvidenceStore, version: Version | undefined): Promise<LoadedTask> {
  const runs = version?.runs.filter(hasFiles) ?? [];
  const run = runs.find(({ state }) => state !== 'sealed') ?? runs[0];
  if (!run && store.opened.kind === 'index') return { task: null, problems: [] };
  const opened = await openRecord(store, run?.bundle ?? '');
  if (opened.kind === 'run') return { task: opened.run.task };
  return { task: null, problems: 'report' in opened ? opened.report.problems : [] };
}

const FIELDS: [keyof Terms, string][] = [
  ['title', 'title'],
  ['request', 'request'],
  ['editable', 'editable files'],
  ['function', 'function to repair'],
  ['setup', 'setup'],
  ['api', 'API'],
  ['decision', 'expected decision'],
  ['image', 'image'],
  ['limits', 'limits'],
  ['project', 'starting commit'],
  ['suite', 'suite'],
];

function differ(a: unknown, b: unknown): boolean {
  return canonicalJson(a ?? null) !== canonicalJson(b ?? null);
}

function compareItems(noun: string, before: Map<string, unknown>, after: Map<string, unknown>): string[] {
  const kinds: [string, string[]][] = [
    ['added', [...after.keys()].filter((id) => !before.has(id))],
    ['removed', [...before.keys()].filter((id) => !after.has(id))],
    ['changed', [...after.keys()].filter((id) => before.has(id) && differ(before.get(id), after.get(id)))],
  ];
  return kinds.filter(([, ids]) => ids.length > 0).map(([verb, ids]) => `${noun} ${verb}: ${ids.join(', ')}`);
}

/** What was edited between two versions of a task, in sentences. */
function describeEdits(before: Task, after: Task): string[] {
  const isSealed = !before.hidden || !after.hidden;
  const requirements = ({ terms }: Task) => new Map(terms.requirements.map(({ id, text }) => [id, text]));
  const files = ({ terms }: Task) => new Map(Object.entries(terms.files));
  const checks = (task: Task) => {
    const readable: Check[] = isSealed ? task.terms.examples : knownChecks(task);
    return new Map([...task.terms.outline, ...readable].map((check) => [check.id, check]));
  };
  const edits = [
    ...FIELDS.filter(([field]) => differ(before.terms[field], after.terms[field])).map(
      ([, name]) => `The ${name} changed`,
    ),
    ...compareItems('Requirements', requirements(before), requirements(after)),
    ...compareItems('Files', files(before), files(after)),
    ...compareItems('Checks', checks(before), checks(after)),
    ...(!isSealed && differ(before.hidden?.suite, after.hidden?.suite)
      ? ['The hidden tests or the reference changed']
      : []),
    ...(isSealed && before.terms.hidden !== after.terms.hidden ? ['The hidden checks changed, and are withheld'] : []),
  ];
  return edits.length > 0 ? edits : ['Only the salt, or the order of checks or requirements, changed'];
}
