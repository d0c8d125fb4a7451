import { html, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import type { SuiteTrees, SuiteTry } from '../../../../shared/formats/suite.ts';
import { SUITE_WITNESS } from '../../../../shared/present/labels.ts';
import { reasonLabel } from '../../../../shared/present/reasons.ts';
import { type ListedTest, listTests, suiteFacts, weakeningEdit } from '../../../../shared/present/suite.ts';
import type { Column } from '../../../data/columns.ts';
import { renderFacts } from '../../../ui/facts.ts';
import { count, counted } from '../../../ui/format.ts';
import { duration } from '../../../ui/measures.ts';
import '../../../ui/pd-text.ts';
import { scrolling } from '../../../ui/scrolling.ts';
import { notice } from '../../../ui/states.ts';
import { checkStatus, status } from '../../../ui/status.ts';
import { View } from '../../../ui/view.ts';
import { visible } from '../../../ui/visible.ts';
import type { RunView } from '../run-view.ts';

const ROWS_AT_ONCE = 50;

/** A suite's tests on the shown attempt. Failures come first, and all that passed are one count until it is opened. */
@customElement('pd-suite-tests')
export class PdSuiteTests extends View {
  @property({ attribute: false }) view!: RunView;
  @state() private query = '';
  @state() private rows = { failed: ROWS_AT_ONCE, rest: ROWS_AT_ONCE };
  private listed: { of: Column; tests: ListedTest[] } | undefined;

  override render(): TemplateResult {
    const { run, shown, columns } = this.view;
    const column = shown.execution ? shown : (columns[0] as Column);
    const { execution, attempt } = column;
    if (!execution) return notice('plain', 'No test ran');
    if (this.listed?.of !== column)
      this.listed = {
        of: column,
        tests: listTests(run.task, run.start, execution).slice(run.task.terms.outline.length),
      };
    const { tests } = this.listed;
    const isFailure = ({ status, counts }: ListedTest): boolean => counts && status !== 'passed';
    const failed = tests.filter(isFailure);
    const rest = tests.filter((test) => !isFailure(test));
    const passed = rest.filter(({ counts }) => counts).length;
    const edit = weakeningEdit(run.task, run.start, execution, attempt?.proposal ?? null);
    const found = rest.filter(({ id }) => id.toLowerCase().includes(this.query.toLowerCase()));
    return html`<div class="stack">
      ${edit && notice('warn', 'This edit to the tests hides a regression', html`<pd-text class="block" name="edit.patch" .text=${edit}></pd-text>`)}
      ${run.task.hidden ? '' : notice('plain', 'Withheld', 'The hidden tests, what they said and each try are sealed. Their ids and statuses are not.', 'lock')}
      <div class="card">
        <header><b>${column.name}: ${counted(failed.length + passed, 'test')}</b> <span class="muted">· ${SUITE_WITNESS}</span></header>
        <div class="divided">
          ${failed.slice(0, this.rows.failed).map((test, index) => renderFailure(test, index === 0))}
          ${this.renderMore('failed', failed.length)}
          <details class="folded">
            <summary>${count(passed)} passed${rest.length > passed ? `, and ${count(rest.length - passed)} not counted` : ''}</summary>
            <div class="stack">
              <label class="field"><span>Find a test</span><input type="search" @input=${this.search}></label>
              <ul class="bare">${found.slice(0, this.rows.rest).map((test) => html`<li class="row">${renderTest(test)}</li>`)}</ul>
              <p class="small muted" role="status">${counted(found.length, 'test')}</p>
              ${this.renderMore('rest', found.length)}
            </div>
          </details>
          ${renderTries(this.view, column)}
        </div>
      </div>
      <div class="card">
        <header><h3>What ran</h3></header>
        ${renderFacts(suiteFacts(run.task, execution, shown.attempt?.proposal ?? null))}
      </div>
    </div>`;
  }

  private renderMore(list: 'failed' | 'rest', total: number): TemplateResult | string {
    const more = (): void => {
      this.rows = { ...this.rows, [list]: this.rows[list] * 4 };
    };
    const left = total - this.rows[list];
    return left > 0
      ? html`<p class="padded"><button class="button" @click=${more}>Show more (${counted(left, 'test')} left)</button></p>`
      : '';
  }

  private search({ target }: Event): void {
    this.query = (target as HTMLInputElement).value;
  }
}

function renderTest({ id, status: value, reason, counts }: ListedTest): TemplateResult {
  const mark =
    counts && value !== 'skipped'
      ? checkStatus(value, value === 'passed' ? value : reasonLabel(reason))
      : status(['plain', 'none'], `${value}, not counted`);
  return html`${mark} <code>${visible(id, 300)}</code>`;
}

function renderFailure(test: ListedTest, isOpen: boolean): TemplateResult {
  if (!test.output) return html`<p class="padded row">${renderTest(test)}</p>`;
  return html`<details class="folded" ?open=${isOpen}>
    <summary>${renderTest(test)}</summary>
    <div><pd-text class="block" name="output.txt" limit="5000" .text=${test.output}></pd-text></div>
  </details>`;
}

function nameOfTree(tree: string, { start, patched, reference, head }: SuiteTrees): string {
  if (tree === start) return head ? 'The base' : 'The starting code';
  if (tree === head) return 'The head';
  if (tree === patched) return head ? 'The base’s tests on the head' : 'The patch';
  return tree === reference ? 'The reference' : 'The head’s tests on the base';
}

function scopeOf({ selection, shards, cached }: SuiteTry): string {
  const { ids, files } = selection ?? {};
  const part = ids ? `${counted(ids.length, 'test')} again` : files ? counted(files.length, 'changed file') : 'whole';
  return [part, shards && `in ${shards} parts`, cached && 'cached'].filter(Boolean).join(', ');
}

function renderTries({ run }: RunView, { execution }: Column): TemplateResult | string {
  const [start, own] = [run.start?.suite, execution?.suite];
  if (!start?.tries || !own?.tries) return '';
  const tries = [
    ...start.tries.map((each) => ({ each, name: nameOfTree(each.tree, { ...start.trees, head: own.trees.head }) })),
    ...(own === start ? [] : own.tries.map((each) => ({ each, name: nameOfTree(each.tree, own.trees) }))),
  ];
  const row = ({ each, name }: (typeof tries)[number]): TemplateResult => {
    const total = (kind: 'passed' | 'failed'): string =>
      count(each.files.reduce((sum, file) => sum + (file[kind]?.length ?? 0), 0));
    const control = { failed: 'failed, as it must', passed: 'passed', missing: 'missing', none: 'none' }[
      each.control ?? 'none'
    ];
    return html`<tr>
      <th scope="row">${name}</th><td>${scopeOf(each)}${each.finished ? '' : ', unfinished'}</td>
      <td class="number">${total('passed')}</td><td class="number">${total('failed')}</td>
      <td>${control}</td><td class="number">${duration(each.ms)}</td>
    </tr>`;
  };
  const table = html`<table class="table">
    <thead><tr><th>Code</th><th>Tests</th><th class="number">Passed</th><th class="number">Failed</th><th>Control</th><th class="number">Time</th></tr></thead>
    <tbody>${tries.map(row)}</tbody>
  </table>`;
  return html`<details class="folded flush"><summary>Every run of the command (${tries.length})</summary>${scrolling('Runs of the command', table)}</details>`;
}
