import { html, type TemplateResult } from 'lit';
import type { Run } from '../../../shared/formats/run.ts';
import type { Decision } from '../../../shared/formats/task.ts';
import { countPassed, outcomeOf } from '../../../shared/judge/outcome.ts';
import { describeConverted } from '../../../shared/present/converted.ts';
import { CALL_WITNESS, reasonLabel, SUITE_WITNESS } from '../../../shared/present/labels.ts';
import { describeRemoved, removedBy } from '../../../shared/present/removed.ts';
import type { Column } from '../../data/columns.ts';
import { amend, link } from '../../data/route.ts';
import { answerStrip, linkMatch } from '../../ui/answers.ts';
import { count, counted, moment, short } from '../../ui/format.ts';
import { ORIGIN_MEANINGS, OUTCOME_MEANINGS } from '../../ui/meanings.ts';
import { notice } from '../../ui/states.ts';
import { badge, OUTCOME_APPEARANCE, originBadge, outcomeStatus, tally } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';
import { renderFault, renderTryAgain } from './fault.ts';
import type { RunView } from './run-view.ts';
import { renderSuiteSummary } from './suite/summary.ts';

const DECISION_WORDS: Record<Decision, string> = { clarify: 'ask a question', patch: 'go ahead with a patch' };

const STOP_WORDS = new Map([
  ['passed', 'every check passed'],
  ['samples-drawn', 'every sample was drawn'],
  ['single-answer', 'one answer was allowed'],
  ['corrections-used', 'no correction was left'],
  ['no-more-answers', 'no more answers were recorded'],
  ['clarify', 'a question needs a person'],
  ['rejected', 'a rejected proposal earns no correction'],
  ['truncated', 'a truncated reply earns no correction'],
]);

function approachOf({ policy }: Run): string {
  if (policy.approach === 'sample') return `best of ${policy.samples}, chosen by the hidden checks`;
  return policy.approach === 'correct' ? `up to ${counted(policy.corrections, 'correction')}` : 'single attempt';
}

/** The top of a run: what it is, how it ended, where its proposals came from, and whether the record holds. */
export function renderHeading(view: RunView): TemplateResult {
  const { run, report, bundle } = view;
  const taskLink = link(['task', run.task.id], { contract: run.task.contract });
  return html`<header class="stack">
    <p class="row small muted">
      <span>Run of <a href=${taskLink}>${visible(run.task.id, 100)}</a></span>
      <span>${moment(run.finishedAt)}</span>
      <span>Bundle <code title=${bundle}>${short(bundle)}</code></span>
    </p>
    <h1>${visible(run.task.terms.title, 300)}</h1>
    <p class="row">
      ${originBadge(run.origin)}
      <b>${visible(run.model, 200)}</b>
      <span class="muted">${ORIGIN_MEANINGS[run.origin]}</span>
    </p>
    ${renderFault(view)}
    <div class="card divided">
      ${renderOutcome(view)}
      <ol class="track bare" aria-label="Attempts">${view.columns.map((column) => renderColumnSummary(view, column))}</ol>
      <div class="padded row spread">
        ${answerStrip(report)}
        <span class="row small">
          ${report.sealed ? badge(['plain', 'lock'], 'Hidden checks withheld') : ''}
          ${linkMatch(report.signer ? [report.signer] : [])}
          <a href=${amend({ step: 'evidence' })}>${report.problems.length === 0 ? 'Verified in this browser' : 'What was verified'}</a>
        </span>
      </div>
    </div>
    ${run.task.terms.suite && renderSuiteSummary(view)}
    ${renderTryAgain(view)}${renderDecision(view)}${renderRelatedRuns(view)}
  </header>`;
}

function renderOutcome({ run, selected }: RunView): TemplateResult {
  const { execution, attempt } = selected;
  // The detail of a truncated reply only repeats the outcome, with advice for the operator.
  const said = run.outcome === 'truncated' ? null : (attempt?.exchange?.question ?? attempt?.exchange?.detail);
  const removed = describeRemoved(removedBy(run.task.terms, attempt?.proposal));
  const finding =
    execution && (run.outcome === 'passed' || run.outcome === 'failed')
      ? `${count(countPassed(execution))} of ${count(execution.results.length)} checks passed, ${run.task.terms.suite ? SUITE_WITNESS : CALL_WITNESS}.`
      : OUTCOME_MEANINGS[run.outcome];
  return html`<div class="outcome padded stack tight ${OUTCOME_APPEARANCE[run.outcome][0]}">
    <p class="row">${outcomeStatus(run.outcome)}<span>${finding}</span></p>
    ${removed ? html`<p><b>The patch removes definitions:</b> ${visible(removed, 2000)}.</p>` : ''}
    ${run.task.terms.converted && html`<p><b>${describeConverted(run.task.terms)}</b></p>`}
    ${said ? html`<blockquote class="quoted written prose">${visible(said, 400)}</blockquote>` : ''}
    <p class="muted" ?hidden=${run.task.terms.suite?.gate}>Approach: ${approachOf(run)}. Stopped: ${STOP_WORDS.get(run.stop) ?? reasonLabel(run.stop)}.</p>
  </div>`;
}

/** A reply that changes nothing is checked like any other, and its score is easily taken for the model's own work. */
function sameCodeAs({ run, summary }: RunView, { attempt, number }: Column): string | null {
  if (summary.attempts[number - 1]?.repeats) return `attempt ${number - 1}`;
  if (!attempt?.proposal || attempt.proposal.change?.patch) return null;
  const isUnchanged = Object.entries(attempt.proposal.files).every(
    ([path, text]) => run.task.terms.files[path] === text,
  );
  return isUnchanged ? 'the start' : null;
}

function renderColumnSummary(view: RunView, column: Column): TemplateResult {
  const { columns, selected, shown } = view;
  const { attempt, execution, changes } = column;
  const same = sameCodeAs(view, column);
  const outcome = attempt?.outcome ?? (execution && outcomeOf(execution).outcome);
  const isScored = execution && (outcome === 'passed' || outcome === 'failed');
  const unscored = outcome ? outcomeStatus(outcome) : html`<span class="muted">Not checked</span>`;
  const name =
    attempt && columns.length > 2
      ? html`<a href=${amend({ attempt: column.number, base: null, check: null, on: null, source: null })} aria-current=${column === shown}>${column.name}</a>`
      : column.name;
  return html`<li class="stack tight">
    <span class="small">${name}${column === selected && columns.length > 2 ? html`<span class="muted"> · selected</span>` : ''}</span>
    <span class="row">
      ${isScored ? tally(countPassed(execution), execution.results.length) : unscored}
      ${changes.recovered.length > 0 ? badge(['good', 'up'], `${count(changes.recovered.length)} recovered`) : ''}
      ${changes.broke.length > 0 ? badge(['bad', 'down'], `${count(changes.broke.length)} broke`) : ''}
      ${same ? badge(['plain', 'again'], `same code as ${same}`) : ''}
    </span>
  </li>`;
}

function renderDecision({ summary }: RunView): TemplateResult | string {
  if (!summary.decision) return '';
  const { expected, made } = summary.decision;
  const verdict = made === expected ? 'the expected decision' : 'not the expected decision';
  return notice(
    made === expected ? 'info' : 'warn',
    `Decision control: ${made ? verdict : 'no decision was made'}`,
    html`Expected: ${DECISION_WORDS[expected]}. Made: ${made ? DECISION_WORDS[made] : 'none'}.
      This task tests whether a model asks when it should. It is no test of a patch.`,
    'question',
  );
}

/** Other records that this one could be mistaken for a correction of. */
function renderRelatedRuns({ run, store }: RunView): TemplateResult {
  const { id, contract } = run.task;
  // Each gate has terms of its own, and none is an edit of another.
  const isEdited =
    !run.task.terms.suite?.gate &&
    store.runs.some(({ summary }) => summary.task === id && summary.contract !== contract);
  const edited = html`This run belongs to version <code>${short(contract)}</code>. Runs of other versions are separate
    records, not corrections of this one. <a href=${link(['task', id], { contract })}>See what changed</a>`;
  const later = html`It checks the replies of <a href=${link(['run', run.follows ?? ''])}>an earlier run</a> again, and
    stands beside that run without replacing it.`;
  return html`${isEdited ? notice('plain', 'This task has been edited', edited, 'pen') : ''}
    ${run.follows ? notice('plain', 'A later verification', later, 'again') : ''}`;
}
