import { html, type TemplateResult } from 'lit';
import { hasFiles, type ListedRun } from '../../shared/evidence/index/format.ts';
import type { RunSummary } from '../../shared/formats/run.ts';
import { SUITE_WITNESS } from '../../shared/present/labels.ts';
import { STATE_LABELS } from '../../shared/present/questions.ts';
import { runLink, selectedAttempt } from '../data/listed-run.ts';
import type { SortName } from '../data/run-query.ts';
import { counted, moment, short } from './format.ts';
import './pd-decisions.ts';
import './run-table.css';
import { badge, originBadge, outcomeStatus, tally } from './status.ts';
import { visible } from './visible.ts';

const COLUMNS: [SortName, string][] = [
  ['task', 'Task'],
  ['outcome', 'Outcome'],
  ['checks', 'Checks passed'],
  ['model', 'Model'],
  ['finished', 'Finished'],
];

/** Each attempt in a word, so that a rejected or cut-off one shows even where another was selected. */
function attemptWords({ attempts, approach }: RunSummary): string {
  if (attempts.length === 1) return counted(1, 'attempt');
  const outcomes = attempts.slice(0, 5).map(({ outcome }) => outcome);
  const more = attempts.length > outcomes.length ? ` and ${attempts.length - outcomes.length} more` : '';
  return approach === 'sample'
    ? `best of ${attempts.length}: ${outcomes.join(', ')}${more}`
    : outcomes.join(' → ') + more;
}

function renderScore(summary: RunSummary): TemplateResult {
  const { decision } = summary;
  if (decision) {
    return html`<span class="small">Decision: ${decision.made ?? 'none'}</span>
      <div class="small muted">expected ${decision.expected}</div>`;
  }
  const attempt = selectedAttempt(summary);
  const isScored = attempt?.outcome === 'passed' || attempt?.outcome === 'failed';
  return isScored ? tally(attempt.passed, attempt.total) : html`<span class="muted">no score</span>`;
}

function renderRow(run: ListedRun, { edited, damaged }: RunTableOptions): TemplateResult {
  const { summary, state } = run;
  return html`<tr>
    <th scope="row">
      <a data-stop href=${runLink(run)}>${visible(summary.title, 200)}</a>
      <div class="row small muted">
        <span>${visible(summary.task, 100)}</span>
        ${edited?.has(summary.task) ? badge(['plain', 'pen'], `version ${short(summary.contract).slice(0, 7)}`) : ''}
        ${state === 'published' ? '' : badge(['plain', 'lock'], STATE_LABELS[state])}
        ${hasFiles(run) ? html`<pd-decisions .bundle=${run.bundle} .attempts=${summary.attempts.length}></pd-decisions>` : ''}
        ${hasFiles(run) && damaged?.has(run.bundle) ? badge(['bad', 'failed'], 'Failed verification') : ''}
      </div>
    </th>
    <td>${outcomeStatus(summary.outcome)}<div class="small muted">${attemptWords(summary)}</div></td>
    <td>${renderScore(summary)}${summary.suite && html`<div class="small muted">${SUITE_WITNESS}</div>`}</td>
    <td>${visible(summary.model, 100)}<div>${originBadge(summary.origin)}</div></td>
    <td class="small muted">${moment(summary.finishedAt)}<div>approach: ${summary.approach}</div></td>
  </tr>`;
}

export interface RunTableOptions {
  /** Tasks that have more than one version. Their runs say which is theirs. */
  edited?: ReadonlySet<string>;
  /** Bundles that failed verification. */
  damaged?: ReadonlySet<string>;
  heading?: (name: SortName, label: string) => TemplateResult;
}

export function runTable(runs: ListedRun[], options: RunTableOptions = {}): TemplateResult {
  return html`<table class="table runs">
    <thead><tr>${COLUMNS.map(([name, label]) => options.heading?.(name, label) ?? html`<th scope="col">${label}</th>`)}</tr></thead>
    <tbody>${runs.map((run) => renderRow(run, options))}</tbody>
  </table>`;
}
