import { html, type TemplateResult } from 'lit';
import { hasFiles, type ListedRun } from '../../shared/evidence/index/format.ts';
import type { RunSummary } from '../../shared/formats/run.ts';
import { STATE_LABELS } from '../../shared/present/answers.ts';
import { SUITE_WITNESS } from '../../shared/present/labels.ts';
import { recordLink } from '../data/listed-run.ts';
import type { SortName } from '../data/run-query.ts';
import './pd-decisions.ts';
import { approachWords, attemptWords, decisionWords, scoreOf } from '../data/run-words.ts';
import { short } from './format.ts';
import { moment } from './measures.ts';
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

function renderScore(summary: RunSummary): TemplateResult {
  if (summary.decision) {
    const [made, right] = decisionWords(summary.decision);
    return html`<span class="small">${made}</span><div class="small muted">${right}</div>`;
  }
  const score = scoreOf(summary);
  return score ? tally(score.passed, score.total) : html`<span class="muted">no score</span>`;
}

function renderRow(run: ListedRun, { edited, damaged }: RunTableOptions): TemplateResult {
  const { summary, state } = run;
  return html`<tr>
    <th scope="row">
      <a data-stop href=${recordLink(run)}>${visible(summary.title, 200)}</a>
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
    <td>${visible(summary.agent ? `${summary.agent} with ${summary.model}` : summary.model, 160)}<div>${originBadge(summary.origin)}</div></td>
    <td class="small muted">${moment(summary.finishedAt)}<div>${approachWords(summary)}</div></td>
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
