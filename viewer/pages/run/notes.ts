import { html, type TemplateResult } from 'lit';
import { describeFault } from '../../../shared/derive/advice.ts';
import type { Decision } from '../../../shared/formats/task.ts';
import { describeOtherModel } from '../../../shared/present/derived.ts';
import { explainSuite } from '../../../shared/present/suite.ts';
import { short } from '../../ui/format.ts';
import '../../ui/pd-text.ts';
import { isDecided } from '../../../shared/judge/outcome.ts';
import { link } from '../../data/route.ts';
import { icon } from '../../ui/icons.ts';
import { notice } from '../../ui/states.ts';
import { visible } from '../../ui/visible.ts';
import type { RunView } from './run-view.ts';

const DECISION_WORDS: Record<Decision, string> = { clarify: 'ask a question', patch: 'go ahead with a patch' };

/** What a reader must know beside the verdict. Most runs have none of these. */
export function renderNotes(view: RunView): unknown[] {
  return [renderFault, renderSuiteCause, renderOtherModels, renderDecision, renderRelatedRuns, renderTryAgain].map(
    (render) => render(view),
  );
}

/** The cause of a suite's outcome, where no failed test explains it. */
function renderSuiteCause({ run, shown: { execution } }: RunView): TemplateResult | string {
  const [cause, ...details] = (execution?.suite && explainSuite(run.task, run.start, execution))?.split('\n') ?? [];
  const log = html`<details><summary>What the runner said</summary><pd-text class="block" name="log.txt" .text=${details.join('\n')}></pd-text></details>`;
  return cause ? notice('warn', visible(cause), details.length > 0 && log) : '';
}

function renderOtherModels({ run, report }: RunView): TemplateResult[] {
  return report.answeredAs.map((name) =>
    notice('warn', 'Another model answered', visible(`${describeOtherModel(run.model, name)}.`)),
  );
}

/** The outcome is the best attempt's, so it would hide a provider's fault that ended the run after that attempt. */
function renderFault({ run }: RunView): TemplateResult | string {
  const last = run.attempts.at(-1);
  const what = last && !isDecided(last.outcome) && describeFault(last.reason);
  if (!what) return '';
  const missing = last.kind === 'correction' ? 'The correction' : `Attempt ${last.number}`;
  // The one reason in the list that is the runner's own.
  const whose = last.reason === 'interrupted' ? 'The runner' : 'The provider';
  return notice('warn', `${whose}’s fault: ${what}`, `${missing} got no answer. That says nothing of a patch.`);
}

/** A live workspace closes a run that stops, so the way on is a new run. */
function renderTryAgain({ run, store }: RunView): TemplateResult | string {
  if (!store.site.live || store.dropped !== null || run.origin !== 'live' || run.outcome === 'passed') return '';
  return html`<p><a class="button" href=${link('try', { task: run.task.id })}>${icon('again')} Try again</a></p>`;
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
  const isEdited = store.runs.some(({ summary }) => summary.task === id && summary.contract !== contract);
  const edited = html`This run belongs to version <code>${short(contract)}</code>. Runs of other versions are separate
    records, not corrections of this one. <a href=${link(['task', id], { contract })}>See what changed</a>`;
  const later = html`It checks the replies of <a href=${link(['run', run.follows ?? ''])}>an earlier run</a> again, and
    stands beside that run without replacing it.`;
  return html`${isEdited ? notice('plain', 'This task has been edited', edited, 'pen') : ''}
    ${run.follows ? notice('plain', 'A later verification', later, 'again') : ''}`;
}
