import { html, type TemplateResult } from 'lit';
import type { Run } from '../../../shared/formats/run.ts';
import { countPassed } from '../../../shared/judge/outcome.ts';
import { describeConverted } from '../../../shared/present/converted.ts';
import { CALL_WITNESS, SUITE_WITNESS } from '../../../shared/present/labels.ts';
import { reasonLabel } from '../../../shared/present/reasons.ts';
import { describeRemoved, removedBy } from '../../../shared/present/removed.ts';
import { withoutAdvice } from '../../../shared/present/without-advice.ts';
import { count, counted } from '../../ui/format.ts';
import { meaningOf } from '../../ui/meanings.ts';
import { OUTCOME_APPEARANCE, outcomeStatus } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';
import { renderMoves } from './attempts.ts';
import type { RunView } from './run-view.ts';

const STOP_WORDS = new Map([
  ['passed', 'every check passed'],
  ['samples-drawn', 'every sample was drawn'],
  ['single-answer', 'one answer was allowed'],
  ['corrections-used', 'no correction was left'],
  ['no-more-answers', 'no more answers were recorded'],
  ['clarify', 'a question needs a person'],
  ['rejected', 'a rejected proposal earns no correction'],
  ['truncated', 'a truncated reply earns no correction'],
  ['max-run-calls', 'the run’s calls were used up'],
  ['max-run-usd', 'the run’s dollars were used up'],
  ['max-run-seconds', 'the run’s time was up'],
  ['max-run-bytes', 'the record was full'],
]);

/** How many attempts were allowed, and why no more were made. A single attempt that ended as planned needs neither. */
function describeApproach({ policy, stop, outcome }: Run): string {
  const isPlanned = stop === outcome || stop === 'single-answer';
  if (policy.approach === 'single' && isPlanned) return '';
  const allowed = {
    single: 'One attempt',
    sample: `The best of ${policy.samples}, chosen by the hidden checks`,
    correct: `Up to ${counted(policy.corrections, 'correction')} allowed`,
  }[policy.approach];
  return stop === 'passed' ? `${allowed}.` : `${allowed}. Stopped: ${STOP_WORDS.get(stop) ?? reasonLabel(stop)}.`;
}

function describeFinding({ run, selected: { execution, attempt } }: RunView): string {
  if (!execution || (run.outcome !== 'passed' && run.outcome !== 'failed')) {
    return meaningOf(run.outcome, !!run.policy.agent);
  }
  const [passed, total] = [countPassed(execution), execution.results.length];
  const cause = run.outcome === 'failed' && passed === total ? ` Cause: ${reasonLabel(attempt?.reason ?? '')}.` : '';
  return `${count(passed)} of ${count(total)} checks passed, ${run.task.terms.suite ? SUITE_WITNESS : CALL_WITNESS}.${cause}`;
}

/** The run's outcome, which is that of its best attempt. */
export function renderVerdict(view: RunView): TemplateResult {
  const { run, selected } = view;
  const { attempt } = selected;
  // The detail of a truncated reply only repeats the outcome.
  const said =
    run.outcome === 'truncated' ? null : (attempt?.exchange?.question ?? withoutAdvice(attempt?.exchange?.detail));
  const removed = describeRemoved(removedBy(run.task.terms, attempt?.proposal));
  const broke = attempt?.execution?.suite?.findings.whole?.broke ?? [];
  const approach = describeApproach(run);
  return html`<div class="outcome padded stack tight ${OUTCOME_APPEARANCE[run.outcome][0]}">
    <p class="row">
      ${outcomeStatus(run.outcome)}
      <span>${describeFinding(view)} ${approach && html`<span class="muted">${approach}</span>`}</span>
      ${run.attempts.length === 1 ? renderMoves(view, selected) : ''}
    </p>
    ${broke.length > 0 ? html`<p><b>It breaks ${counted(broke.length, 'test')} outside the listed checks:</b> ${visible(broke.join(', '), 400)}</p>` : ''}
    ${removed ? html`<p><b>The patch removes definitions:</b> ${visible(removed, 2000)}.</p>` : ''}
    ${run.task.terms.converted && html`<p><b>${describeConverted(run.task.terms)}</b></p>`}
    ${said ? html`<blockquote class="quoted written prose">${visible(said, 400)}</blockquote>` : ''}
  </div>`;
}
