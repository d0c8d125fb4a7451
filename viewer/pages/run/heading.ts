import { html, type TemplateResult } from 'lit';
import { agentName } from '../../../shared/formats/agent.ts';
import { link } from '../../data/route.ts';
import { short } from '../../ui/format.ts';
import { ORIGIN_MEANINGS } from '../../ui/meanings.ts';
import { moment } from '../../ui/measures.ts';
import '../../ui/pd-decisions.ts';
import { originBadge } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';
import { renderAttempts } from './attempts.ts';
import './heading.css';
import { renderVerification } from '../../ui/record/verification.ts';
import { renderNotes } from './notes.ts';
import type { RunView } from './run-view.ts';
import { renderVerdict } from './verdict.ts';

/** The top of a run: what it is, who wrote the patch, how it ended, and whether the record verifies. */
export function renderHeading(view: RunView): TemplateResult {
  const { run, bundle } = view;
  const { agent } = run.policy;
  const taskLink = link(['task', run.task.id], { contract: run.task.contract });
  return html`<header class="stack run-heading">
    <div class="stack tight">
      <h1>${visible(run.task.terms.title, 300)}</h1>
      <p class="row byline">
        <span title=${ORIGIN_MEANINGS[run.origin]}>${originBadge(run.origin)}</span>
        <span><b>${visible(run.model, 200)}</b>${agent && html` through ${agent.preset ? html`<b>${visible(agentName(agent), 100)}</b>` : 'an agent'}`}</span>
        <span class="muted">Task <a href=${taskLink}>${visible(run.task.id, 100)}</a></span>
        <span class="muted">${moment(run.finishedAt)}</span>
        <span class="muted">Bundle <code title=${bundle}>${short(bundle)}</code></span>
        <pd-decisions .bundle=${bundle} .attempts=${run.attempts.length}></pd-decisions>
      </p>
    </div>
    <div class="card divided">${renderVerdict(view)}${renderVerification(view.store, view.report)}</div>
    ${renderNotes(view)}${renderAttempts(view)}
  </header>`;
}
