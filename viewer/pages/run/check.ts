import { html, type TemplateResult } from 'lit';
import type { Observation, Stream } from '../../../shared/formats/observation.ts';
import type { CheckResult } from '../../../shared/formats/result.ts';
import { type Check, knownChecks } from '../../../shared/formats/task.ts';
import {
  describeDifference,
  describeExpected,
  describeInput,
  describeObserved,
  differenceOf,
  trafficRows,
} from '../../../shared/present/checks.ts';
import { reasonLabel } from '../../../shared/present/reasons.ts';
import type { Column } from '../../data/columns.ts';
import { amend } from '../../data/route.ts';
import { splitLines } from '../../ui/code/line.ts';
import { duration } from '../../ui/measures.ts';
import '../../ui/pd-text.ts';
import { notice } from '../../ui/states.ts';
import { checkStatus } from '../../ui/status.ts';
import { trafficTable } from '../../ui/traffic.ts';
import { visible } from '../../ui/visible.ts';
import { marksOf } from './marks.ts';
import type { RunView } from './run-view.ts';

/** One check on one version of the code: its input, what was expected and what was observed. */
export function renderCheck({ run }: RunView, id: string, column: Column): TemplateResult {
  const check = knownChecks(run.task).find((each) => each.id === id);
  const result = column.results.get(id);
  const observation = result?.observation;
  const body = check
    ? html`${renderValues(check, result, column)}${trafficTable(trafficRows(run.task.terms, check, observation), !!observation)}`
    : notice(
        'plain',
        'Withheld',
        'This hidden check is sealed, so its input and values are not published. Its status is as recorded, and was not recomputed.',
        'lock',
      );
  return html`<div class="stack">
    <p class="row spread">
      <span class="row"><b>${column.name}</b>${result ? renderVerdict(result) : html`<span class="muted">Not run</span>`}</span>
      <span class="row small muted">
        ${observation && html`<span>${duration(observation.ms)}</span>`}
        ${result?.fingerprint && html`<span title="It names this failure, and is the same on every rerun and machine">Failure id <code>${visible(result.fingerprint, 64)}</code></span>`}
      </span>
    </p>
    ${body}
  </div>`;
}

function renderVerdict({ status, reason }: CheckResult): TemplateResult {
  return checkStatus(status, status === 'passed' ? status : `${status}: ${reasonLabel(reason)}`);
}

function renderValues(check: Check, result: CheckResult | undefined, column: Column): TemplateResult {
  const observation = result?.observation;
  const expected = describeExpected(check);
  const observed = observation && describeObserved(check, observation);
  const isFailure = observation && result.status === 'failed';
  const difference = isFailure ? differenceOf(check, observation) : null;
  const marks = result && marksOf(check, result);
  return html`<dl class="facts values">
    <dt>Input</dt><dd><pd-text name="input.txt" .text=${describeInput(check)}></pd-text></dd>
    <dt>Expected</dt><dd class="expected"><pd-text name="expected.txt" .text=${expected} .mark=${marks?.expected}></pd-text></dd>
    ${
      observed === undefined
        ? ''
        : html`<dt>Observed</dt><dd class="observed"><pd-text name="observed.txt" .text=${observed} .mark=${marks?.observed}></pd-text></dd>`
    }
    ${difference ? html`<dt>First difference</dt><dd><code>${visible(describeDifference(difference), 400)}</code></dd>` : ''}
    ${observation && renderRaisedAt(observation, column)}
    ${renderStream('Output', 'stdout.txt', observation?.stdout)}
    ${renderStream('Error output', 'stderr.txt', observation?.stderr)}
  </dl>`;
}

function renderRaisedAt({ end }: Observation, column: Column): TemplateResult | string {
  if (end.kind !== 'raised' || end.file === undefined || end.line === undefined) return '';
  const source = column.files && Object.hasOwn(column.files, end.file) ? column.files[end.file] : undefined;
  if (source === undefined) return '';
  const href = amend({ step: 'patch', source: column.number, file: end.file, line: end.line });
  return html`<dt>Raised at</dt>
    <dd>
      <a href=${href}>${visible(end.file)}, line ${end.line}</a>
      <pre>${visible(splitLines(source)[end.line - 1]?.trim() ?? '', 300)}</pre>
    </dd>`;
}

function renderStream(label: string, name: string, stream: Stream | undefined): TemplateResult | string {
  if (!stream) return '';
  return html`<dt>${label}</dt>
    <dd>
      <pd-text name=${name} limit="1500" .text=${stream.text}></pd-text>
      ${stream.cut ? html`<p class="small muted">The sandbox cut this output at its limit.</p>` : ''}
    </dd>`;
}
