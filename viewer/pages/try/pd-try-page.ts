import { html, type TemplateResult } from 'lit';
import { customElement, state } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import type { LiveRun, LiveState } from '../../../shared/live.ts';
import { amend, go } from '../../data/route.ts';
import { counted } from '../../ui/format.ts';
import { icon } from '../../ui/icons.ts';
import { moment } from '../../ui/measures.ts';
import { Page } from '../../ui/view.ts';
import '../../ui/pd-command.ts';
import { type Option, section, select } from '../../ui/labelled.ts';
import { loading, notice } from '../../ui/states.ts';
import { outcomeStatus, status } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';
import { renderLimits } from './limits.ts';
import './pd-progress.ts';
import './pd-try-task.ts';
import { keepToken, Refused, readState, recordLink } from './workspace.ts';

const START_COMMAND = 'patchdesk serve --live --base-url http://127.0.0.1:8080/v1 --model MODEL';
const ASK_EVERY_MS = 2000;

/** "Try a repair". Only a site that `serve --live` serves can run one; any other says where to. */
@customElement('pd-try-page')
export class PdTryPage extends Page {
  @state() private workspace: LiveState | Refused | undefined;
  @state() private isAway = false;
  private outages = 0;
  private isFollowing = false;

  protected override willUpdate(): void {
    if (!this.store.site.live) return;
    const hasNewToken = keepToken();
    if (this.route.subject) return;
    if (!this.isFollowing) void this.follow();
    else if (hasNewToken) void this.ask();
  }

  /** Runs end, the queue empties and refusals pass, so the page keeps asking while it is seen. */
  private async follow(): Promise<void> {
    this.isFollowing = true;
    while (this.isConnected) {
      if (!document.hidden || !this.workspace) await this.ask();
      await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MS));
    }
    this.isFollowing = false;
  }

  private async ask(): Promise<void> {
    const answer = await readState().catch((error: unknown) => (error instanceof Refused ? error : null));
    if (answer && this.isAway) this.outages += 1;
    this.isAway = answer === null;
    this.workspace = answer ?? this.workspace;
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
    const { workspace } = this;
    const away = this.isAway ? notice('warn', 'The workspace is not answering', 'This page keeps asking.') : '';
    if (!workspace) return away || loading('Asking the workspace');
    if (workspace instanceof Refused)
      return notice('warn', 'The workspace declined', visible(workspace.message), 'lock');
    return html`${away}${this.renderWorkspace(workspace)}`;
  }

  private renderWorkspace(workspace: LiveState): TemplateResult {
    const { tasks, model, policy, runs } = workspace;
    const asked = this.route.params.get('task');
    const chosen = (tasks.find(({ id }) => id === asked) ?? tasks[0])?.id ?? '';
    const options = tasks.map(({ id, title }): Option => [id, `${id}: ${title}`]);
    return html`
      ${runs.length > 0 ? section('Your runs', html`<ul class="card bare divided">${runs.map((run) => this.renderRun(run))}</ul>`) : ''}
      <div class="stack">
        <p class="muted">
          This asks <b>${visible(model, 200)}</b> now${policy.approach === 'correct' ? `, with up to ${counted(policy.corrections, 'correction')}` : ''}.
        </p>
        ${renderLimits(workspace)}
        ${asked !== null && asked !== chosen ? notice('plain', html`This workspace does not list ${visible(asked, 200)}`) : ''}
        <div class="row">${select('Task', options, chosen, (task) => go(amend({ task }), { replace: true }))}</div>
      </div>
      ${keyed(chosen, html`<pd-try-task .taskId=${chosen} .workspace=${workspace} .outages=${this.outages}></pd-try-task>`)}
    `;
  }

  private renderRun(run: LiveRun): TemplateResult {
    const { task, at, state, outcome } = run;
    return html`<li class="padded row spread">
      <span class="row">
        <a href=${recordLink(run)}>${visible(task, 200)}</a>
        <time class="small muted" datetime=${at}>${moment(at)}</time>
      </span>
      ${outcome ? outcomeStatus(outcome) : status(['info', 'clock'], state)}
    </li>`;
  }
}
