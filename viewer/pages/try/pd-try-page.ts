import { html, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import type { LiveRun, LiveState } from '../../../shared/live.ts';
import { amend, go, link } from '../../data/route.ts';
import { counted } from '../../ui/format.ts';
import { icon } from '../../ui/icons.ts';
import { Loader } from '../../ui/loader.ts';
import { Page } from '../../ui/view.ts';
import '../../ui/pd-command.ts';
import { type Option, section, select } from '../../ui/labelled.ts';
import { notice } from '../../ui/states.ts';
import { outcomeStatus, status } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';
import './pd-progress.ts';
import './pd-try-task.ts';
import { keepToken, Refused, readState } from './workspace.ts';

const START_COMMAND = 'patchdesk serve --live --base-url http://127.0.0.1:8080/v1 --model MODEL';

function refusedOrThrown(error: unknown): Refused {
  if (error instanceof Refused) return error;
  throw error;
}

/** "Try a repair". Only a site that `serve --live` serves can run one; any other says where to. */
@customElement('pd-try-page')
export class PdTryPage extends Page {
  private readonly workspace = new Loader<LiveState | Refused>(this);
  private tokensTaken = 0;

  protected override willUpdate(): void {
    if (!this.store.site.live) return;
    if (keepToken()) this.tokensTaken += 1;
    if (!this.route.subject) this.workspace.load([this.tokensTaken], () => readState().catch(refusedOrThrown));
  }

  override render(): TemplateResult {
    return html`<h1>Try a repair</h1>${this.store.site.live ? this.renderLive() : this.renderStatic()}`;
  }

  private renderStatic(): TemplateResult {
    const { liveUrl } = this.store.site;
    const hosted = html`<p><a class="button primary" href=${liveUrl ?? ''} rel="noreferrer">Open the live workspace ${icon('right')}</a></p>`;
    return html`<div class="stack prose">
      <p>This site only shows records, and asks no model. A live workspace does: pick a task, see the most that it could cost, and watch the patch be proposed and checked.</p>
      ${liveUrl ? hosted : ''}
      <p>To start one on your own machine, with any OpenAI-compatible model server:</p>
      <pd-command .text=${START_COMMAND}></pd-command>
      <p class="muted">It prints a link to this page. A provider’s key stays with that command, and never reaches the browser.</p>
    </div>`;
  }

  private renderLive(): unknown {
    if (this.route.subject) return html`<pd-progress .runId=${this.route.subject}></pd-progress>`;
    return this.workspace.render('Asking the workspace', (workspace) =>
      workspace instanceof Refused
        ? notice('warn', 'The workspace declined', visible(workspace.message), 'lock')
        : this.renderWorkspace(workspace),
    );
  }

  private renderWorkspace(workspace: LiveState): TemplateResult {
    const { tasks, model, policy, left, runs } = workspace;
    const chosen = (tasks.find(({ id }) => id === this.route.params.get('task')) ?? tasks[0])?.id ?? '';
    const options = tasks.map(({ id, title }): Option => [id, `${id}: ${title}`]);
    const allowance = Math.min(left.total ?? Number.POSITIVE_INFINITY, left.visitor ?? Number.POSITIVE_INFINITY);
    return html`
      ${runs.length > 0 ? section('Your runs', html`<ul class="card bare divided">${runs.map((run) => this.renderRun(run))}</ul>`) : ''}
      <div class="stack">
        <p class="muted">
          This asks <b>${visible(model, 200)}</b> now${policy.approach === 'correct' ? `, with up to ${counted(policy.corrections, 'correction')}` : ''}.
          ${Number.isFinite(allowance) ? `You can start ${counted(allowance, 'more run')}.` : ''}
        </p>
        <div class="row">${select('Task', options, chosen, (task) => go(amend({ task }), { replace: true }))}</div>
      </div>
      ${keyed(chosen, html`<pd-try-task .taskId=${chosen} .workspace=${workspace}></pd-try-task>`)}
    `;
  }

  private renderRun({ id, task, state, outcome, bundle }: LiveRun): TemplateResult {
    return html`<li class="padded row spread">
      <a href=${bundle ? link(['run', bundle]) : link(['try', id])}>${visible(task, 200)}</a>
      ${outcome ? outcomeStatus(outcome) : status(['info', 'clock'], state)}
    </li>`;
  }
}
