import { html, type TemplateResult } from 'lit';
import type { CheckResult, Execution } from '../../../shared/formats/result.ts';
import { knownChecks } from '../../../shared/formats/task.ts';
import { describeExpected, describeInput, describeObserved } from '../../../shared/present/checks.ts';
import { reasonLabel } from '../../../shared/present/reasons.ts';
import type { Column } from '../../data/columns.ts';
import { count } from '../../ui/format.ts';
import type { Span } from '../../ui/pd-text.ts';
import { checkStatus } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';
import { marksOf } from './marks.ts';
import { firstFailure, linkToCheck, type RunView } from './run-view.ts';

const REQUEST_LENGTH = 200;
const REQUEST_LINES = 4;
const VALUE_LENGTH = 110;
const OUTPUT_LINES = 6;

/** The first step: what was asked for, and the failure that matters most, both short enough to leave room for the diff. */
export function renderFailure(view: RunView): TemplateResult {
  return html`${renderRequest(view.run.task.terms.request)}${renderFirstFailure(view)}`;
}

function renderRequest(request: string): TemplateResult {
  const isLong = request.length > REQUEST_LENGTH || request.trim().split('\n').length > REQUEST_LINES;
  return html`<div class="card request">
    <header><h3>The request</h3></header>
    <p class="written ${isLong ? 'clamped' : ''}">${visible(request.trim(), 10_000)}</p>
    ${isLong ? html`<details class="small"><summary>The whole request</summary></details>` : ''}
  </div>`;
}

function renderFirstFailure(view: RunView): TemplateResult {
  const found = firstFailure(view);
  if (!found) {
    const hasRun = view.columns.some(({ execution }) => execution?.results.length);
    return html`<p class="card padded muted">${hasRun ? 'No check fails, before or after the patch.' : 'No check ran.'}</p>`;
  }
  const { result, column, others } = found;
  const title = result.status === 'failed' ? 'First failure' : 'First check without a verdict';
  const isCall = view.run.task.terms.outline.some(({ id }) => id === result.id);
  const name = html`<code>${visible(result.id, 200)}</code>`;
  return html`<div class="card first-failure">
    <header class="row spread"><h3>${title}</h3><span class="small muted">${column.name}</span></header>
    <div class="padded stack tight">
      <p class="row">${isCall ? html`<a class="to-check" href=${linkToCheck(result.id, column)}>${name}</a>` : name}${checkStatus(result.status, reasonLabel(result.reason))}</p>
      ${isCall ? renderValues(view, result) : renderOutput(result, column)}
      ${others > 0 ? html`<p class="small muted">${count(others)} more did not pass.</p>` : ''}
    </div>
  </div>`;
}

function renderValues({ run }: RunView, result: CheckResult): TemplateResult {
  const check = knownChecks(run.task).find(({ id }) => id === result.id);
  if (!check) return html`<p class="muted">Its input and values are sealed.</p>`;
  const { observation } = result;
  const marks = marksOf(check, result);
  return html`<dl class="facts small">
    <dt>Input</dt><dd>${renderGlimpse(check.call ?? describeInput(check))}</dd>
    <dt>Expected</dt><dd class="wanted">${renderGlimpse(describeExpected(check), marks.expected)}</dd>
    ${observation && html`<dt>Observed</dt><dd>${renderGlimpse(describeObserved(check, observation), marks.observed)}</dd>`}
  </dl>`;
}

/** A short stretch of a value, around its mark. The check itself has all of it. */
function renderGlimpse(text: string, { start, end }: Span = { start: 0, end: 0 }): TemplateResult {
  const from = text.length <= VALUE_LENGTH ? 0 : Math.max(0, start - VALUE_LENGTH / 2);
  const to = from + VALUE_LENGTH;
  const last = Math.min(end, to);
  const part = (first: number, after: number): unknown => visible(text.slice(first, after));
  const marked = last > start ? html`<mark>${part(start, last)}</mark>` : '';
  return html`<pre>${from > 0 ? '…' : ''}${part(from, start)}${marked}${part(last, to)}${to < text.length ? '…' : ''}</pre>`;
}

/** Test runners end with the cause, and pytest marks it with an E. */
function renderOutput({ id }: CheckResult, { execution }: Column): TemplateResult | string {
  const output = outputOf(id, execution);
  if (!output) return '';
  const lines = output.split('\n').filter((line) => line.trim());
  const marked = lines.filter((line) => /^[>E] /.test(line));
  const cause = marked.length > 0 ? marked.slice(0, OUTPUT_LINES) : lines.slice(-OUTPUT_LINES);
  return html`<pre class="block">${visible(cause.join('\n'), 360)}</pre>`;
}

/** What the runner said of a test or of its file. */
function outputOf(id: string, execution: Execution | null): string | undefined {
  const outputs = (execution?.suite?.tries ?? []).flatMap((each) => each.outputs);
  return (outputs.find((each) => each.id === id) ?? outputs.find((each) => id.startsWith(`${each.id}::`)))?.text;
}
