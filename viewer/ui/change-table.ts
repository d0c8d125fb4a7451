import { html, type TemplateResult } from 'lit';
import { hasFiles, type ListedChange } from '../../shared/evidence/index/format.ts';
import type { ChangeSummary } from '../../shared/formats/change.ts';
import { STATE_LABELS } from '../../shared/present/answers.ts';
import { outcomeLabel } from '../../shared/present/change/headline.ts';
import { reasonLabel } from '../../shared/present/reasons.ts';
import type { ChangeSort } from '../data/change-query.ts';
import { recordLink } from '../data/listed-run.ts';
import { count, counted } from './format.ts';
import { moment } from './measures.ts';
import './pd-decisions.ts';
import './run-table.css';
import { type Appearance, badge, OUTCOME_APPEARANCE, status, tally } from './status.ts';
import { visible } from './visible.ts';

const COLUMNS: [ChangeSort, string][] = [
  ['title', 'Change'],
  ['outcome', 'Outcome'],
  ['tests', 'Tests passed'],
  ['author', 'Author'],
  ['finished', 'Finished'],
];

type Verdict = Pick<ChangeSummary, 'outcome' | 'reason'>;

/** A changed expectation asks for approval, so it does not look like a failure. */
export function changeAppearance({ outcome, reason }: Verdict): Appearance {
  return reason === 'expectations-changed' ? ['warn', 'question'] : OUTCOME_APPEARANCE[outcome];
}

export function changeStatus(verdict: Verdict): TemplateResult {
  return status(changeAppearance(verdict), outcomeLabel(verdict));
}

export function commitRange({ base, head }: Pick<ChangeSummary, 'base' | 'head'>): TemplateResult {
  const commit = (id: string): TemplateResult => html`<code title=${id}>${id.slice(0, 7)}</code>`;
  return html`<span>${commit(base)} → ${head === null ? 'uncommitted work' : commit(head)}</span>`;
}

function describeEffects({ outcome, reason, fixed, regressed, unchecked = 0 }: ChangeSummary): string {
  const cause = outcome !== 'passed' && reasonLabel(reason);
  const effects = [fixed > 0 && `${count(fixed)} fixed`, regressed > 0 && `${count(regressed)} regressed`];
  return [cause, ...effects, unchecked > 0 && `${counted(unchecked, 'change')} that no test checks`]
    .filter(Boolean)
    .join(', ');
}

export interface ChangeTableOptions {
  /** Bundles that failed verification. */
  damaged: ReadonlySet<string>;
  heading?: (name: ChangeSort, label: string) => TemplateResult;
}

function renderRow(change: ListedChange, { damaged }: ChangeTableOptions): TemplateResult {
  const { summary, state } = change;
  return html`<tr>
    <th scope="row">
      <a data-stop href=${recordLink(change)}>${visible(summary.title, 200)}</a>
      <div class="row small muted">
        <span>${visible(summary.repository, 100)}</span>${commitRange(summary)}
        ${state === 'published' ? '' : badge(['plain', 'lock'], STATE_LABELS[state])}
        ${hasFiles(change) ? html`<pd-decisions .bundle=${change.bundle}></pd-decisions>` : ''}
        ${hasFiles(change) && damaged.has(change.bundle) ? badge(['bad', 'failed'], 'Failed verification') : ''}
      </div>
    </th>
    <td>${changeStatus(summary)}<div class="small muted">${describeEffects(summary)}</div></td>
    <td>${summary.total > 0 ? tally(summary.passed, summary.total) : html`<span class="muted">none counted</span>`}</td>
    <td>${visible(summary.author, 160)}</td>
    <td class="small muted">${moment(summary.finishedAt)}</td>
  </tr>`;
}

export function changeTable(changes: ListedChange[], options: ChangeTableOptions): TemplateResult {
  return html`<table class="table runs">
    <thead><tr>${COLUMNS.map(([name, label]) => options.heading?.(name, label) ?? html`<th scope="col">${label}</th>`)}</tr></thead>
    <tbody>${changes.map((change) => renderRow(change, options))}</tbody>
  </table>`;
}
