import { html, type PropertyValues } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import type { LiveState, LiveTask, Refusal } from '../../../shared/live.ts';
import { go, link } from '../../data/route.ts';
import { counted } from '../../ui/format.ts';
import { icon } from '../../ui/icons.ts';
import { Loader } from '../../ui/loader.ts';
import { loading, notice } from '../../ui/states.ts';
import { View } from '../../ui/view.ts';
import { visible } from '../../ui/visible.ts';
import { renderTerms } from '../task/terms.ts';
import { beginStart, keepStart, pendingStart } from './pending-start.ts';
import { Refused, readLiveTask, startRun } from './workspace.ts';

const UNANSWERED: Refusal = {
  reason: 'unanswered',
  message:
    'The run may have started. If so, this page goes to it. Pressing again is safe: it cannot start a second run.',
};

/** One listed task: what a model would be given, the most that it could cost, and the button that asks. */
@customElement('pd-try-task')
export class PdTryTask extends View {
  @property() taskId = '';
  @property({ attribute: false }) workspace!: LiveState;
  /** How often the workspace has come back, perhaps on other terms. */
  @property({ attribute: false }) outages = 0;
  @state() private isStarting = false;
  @state() private refusal: Refusal | undefined;
  private readonly task = new Loader<LiveTask>(this);

  protected override willUpdate(changed: PropertyValues<this>): void {
    this.task.load([this.taskId, this.outages], () => readLiveTask(this.taskId), { keep: true });
    const before = changed.get('workspace');
    if (before && this.refusal !== UNANSWERED && limitsOf(before) !== limitsOf(this.workspace))
      this.refusal = undefined;
    if (!this.hasUpdated && pendingStart(this.taskId)?.isInFlight) void this.start();
    if (!this.isStarting) this.settleLostAnswer();
  }

  /** The list of runs shows that a press was accepted after all. The next press then means a new run. */
  private settleLostAnswer(): void {
    const pending = pendingStart(this.taskId);
    const run = this.workspace.runs.find(({ key }) => key === pending?.key);
    if (!run) return;
    keepStart(this.taskId, null);
    if (this.refusal === UNANSWERED) go(link(['try', run.id]));
  }

  override render(): unknown {
    const refusal = this.isStarting ? null : (this.workspace.refusal ?? this.refusal);
    return this.task.render(
      'Reading the task',
      (task) => html`<div class="stack loose">
        <div class="card padded row spread">
          <div><h2>${visible(task.terms.title, 300)}</h2><p class="muted">${this.describeCost(task)}</p></div>
          <button class="button primary" ?disabled=${this.isStarting || this.workspace.refusal !== null} @click=${this.start}>
            ${icon('bolt')} Generate patch
          </button>
        </div>
        ${this.isStarting ? loading('Starting your run') : ''}
        <div role="status" ?hidden=${!refusal}>${refusal && notice('warn', titleOf(refusal), visible(refusal.message))}</div>
        ${renderTerms(task.terms)}
      </div>`,
    );
  }

  private describeCost({ worstCase: { calls, tokens, usd } }: LiveTask): string {
    const unpriced = this.workspace.paid ? 'its price is not known' : 'no price is set for this model';
    const most = `Worst case: ${counted(calls, 'call')} and ${counted(tokens, 'token')}`;
    return usd === null ? `${most}; ${unpriced}.` : `${most}, an estimated $${usd}.`;
  }

  private async start(): Promise<void> {
    const { taskId: task } = this;
    const key = beginStart(task);
    this.isStarting = true;
    this.refusal = undefined;
    // Leaving the page fails the request, which the server may yet accept.
    let isLeaving = false;
    const settled = new AbortController();
    const onLeave = (): void => {
      isLeaving = true;
    };
    addEventListener('beforeunload', onLeave, { signal: settled.signal });
    try {
      const run = await startRun({ task, key });
      if (this.isConnected) go(link(['try', run.id]));
      if (!isLeaving) keepStart(task, null);
    } catch (error) {
      keepStart(task, { key, isInFlight: isLeaving });
      this.refusal = error instanceof Refused ? error.refusal : UNANSWERED;
      this.isStarting = false;
    } finally {
      settled.abort();
    }
  }
}

function titleOf(refusal: Refusal): string {
  return refusal === UNANSWERED
    ? 'The workspace did not answer'
    : `Not started: ${refusal.reason.replaceAll('-', ' ')}`;
}

/** All that a refusal can follow from. Once any of it changes, the refusal may no longer hold. */
function limitsOf({ budget, left, refusal, runs }: LiveState): string {
  return JSON.stringify([budget, left, refusal, runs.map(({ state }) => state)]);
}
