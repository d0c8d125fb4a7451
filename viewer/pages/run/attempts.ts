import { html, type TemplateResult } from 'lit';
import { countPassed, outcomeOfStart } from '../../../shared/judge/outcome.ts';
import type { Column } from '../../data/columns.ts';
import { amend } from '../../data/route.ts';
import { count } from '../../ui/format.ts';
import { badge, outcomeStatus, tally } from '../../ui/status.ts';
import type { RunView } from './run-view.ts';

/** The starting code and each attempt, of which one is open below. A run of one attempt has nothing to choose. */
export function renderAttempts(view: RunView): TemplateResult | string {
  if (view.run.attempts.length === 1) return '';
  return html`<ol class="track bare" aria-label="Attempts">${view.columns.map((column) => renderAttempt(view, column))}</ol>`;
}

function isScored({ attempt, execution }: Column): boolean {
  const outcome = attempt?.outcome ?? (execution && outcomeOfStart(execution).outcome);
  return outcome === 'passed' || outcome === 'failed';
}

function renderScore(column: Column): TemplateResult {
  const { attempt, execution } = column;
  if (execution && isScored(column)) return tally(countPassed(execution), execution.results.length);
  const outcome = attempt?.outcome ?? (execution && outcomeOfStart(execution).outcome);
  return outcome ? outcomeStatus(outcome) : html`<span class="muted">Not checked</span>`;
}

function renderAttempt(view: RunView, column: Column): TemplateResult {
  const isOpen = column === view.shown;
  const href = amend({ attempt: column.number, base: null, check: null, on: null, source: null, file: null });
  return html`<li>
    <span class="row">
      ${column.attempt ? html`<a href=${href} aria-current=${isOpen}>${column.name}</a>` : html`<span class="muted">${column.name}</span>`}
      ${column === view.selected && isScored(column) ? html`<span class="badge plain" title="It passed the most checks, and gives the run its outcome">Best</span>` : ''}
      ${isOpen ? html`<span class="badge info">Shown below</span>` : ''}
    </span>
    <span class="row">${renderScore(column)}${renderMoves(view, column)}</span>
  </li>`;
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

/** How many checks an attempt fixed and broke: against the attempt that it corrects, or else the starting code. */
export function renderMoves(view: RunView, column: Column): TemplateResult {
  const { recovered, broke } = column.changes;
  const same = sameCodeAs(view, column);
  return html`${recovered.length > 0 ? badge(['good', 'up'], `${count(recovered.length)} fixed`) : ''}
    ${broke.length > 0 ? badge(['bad', 'down'], `${count(broke.length)} broke`) : ''}
    ${same ? badge(['plain', 'again'], `same code as ${same}`) : ''}`;
}
