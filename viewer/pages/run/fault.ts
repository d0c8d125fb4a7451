import { html, type TemplateResult } from 'lit';
import { describeFault } from '../../../shared/derive/advice.ts';
import { isDecided } from '../../../shared/judge/outcome.ts';
import { link } from '../../data/route.ts';
import { icon } from '../../ui/icons.ts';
import { notice } from '../../ui/states.ts';
import type { RunView } from './run-view.ts';

/** The outcome is the best attempt's, so it would hide a provider's fault that ended the run after that attempt. */
export function renderFault({ run }: RunView): TemplateResult | string {
  const last = run.attempts.at(-1);
  const what = last && !isDecided(last.outcome) && describeFault(last.reason);
  if (!what) return '';
  const missing = last.kind === 'correction' ? 'The correction' : `Attempt ${last.number}`;
  // The one reason in the list that is the runner's own.
  const whose = last.reason === 'interrupted' ? 'The runner' : 'The provider';
  return notice('warn', `${whose}’s fault: ${what}`, `${missing} got no answer. That says nothing of a patch.`);
}

/** A live workspace closes a run that stops, so the way on is a new run. */
export function renderTryAgain({ run, store }: RunView): TemplateResult | string {
  if (!store.site.live || store.dropped !== null || run.origin !== 'live' || run.outcome === 'passed') return '';
  return html`<p><a class="button" href=${link('try', { task: run.task.id })}>${icon('again')} Try again</a></p>`;
}
