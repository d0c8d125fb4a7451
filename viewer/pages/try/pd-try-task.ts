import { html } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { randomHex } from '../../../shared/evidence/signature.ts';
import type { LiveState, LiveTask, Refusal } from '../../../shared/live.ts';
import { go, link } from '../../data/route.ts';
import { counted } from '../../ui/format.ts';
import { icon } from '../../ui/icons.ts';
import { Loader } from '../../ui/loader.ts';
import { notice } from '../../ui/states.ts';
import { View } from '../../ui/view.ts';
import { visible } from '../../ui/visible.ts';
import { renderTerms } from '../task/terms.ts';
import { Refused, readLiveTask, startRun } from './workspace.ts';

const UNANSWERED: Refusal = {
  reason: 'unanswered',
  message: 'The workspace did not answer. Pressing again is safe: it cannot start a second run.',
};

/** One listed task: what a model would be given, the most that it could cost, and the button that asks. */
@customElement('pd-try-task')
export class PdTryTask extends View {
  @property() taskId = '';
  @property({ attribute: false }) workspace!: LiveState;
  @state() private isStarting = false;
  @state() private refusal: Refusal | undefined;
  private readonly task = new Loader<LiveTask>(this);
  /** One key for as long as this task is shown, so that a double click or a retry names the same run. */
  private readonly key = randomHex(16);

  protected override willUpdate(): void {
    this.task.load([this.taskId], () => readLiveTask(this.taskId));
  }

  override render(): unknown {
    const refusal = this.refusal ?? this.workspace.refusal;
    return this.task.render(
      'Reading the task',
      (task) => html`<div class="stack loose">
        <div class="card padded row spread">
          <div><h2>${visible(task.terms.title, 300)}</h2><p class="muted">${this.describeCost(task)}</p></div>
          <button class="button primary" ?disabled=${this.isStarting || this.workspace.refusal !== null} @click=${this.start}>
            ${icon('bolt')} Generate patch
          </button>
        </div>
        <div role="status" ?hidden=${!refusal}>${refusal && notice('warn', `Not started: ${refusal.reason.replaceAll('-', ' ')}`, visible(refusal.message))}</div>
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
    this.isStarting = true;
    try {
      const run = await startRun({ task: this.taskId, key: this.key });
      go(link(['try', run.id]));
    } catch (error) {
      this.refusal = error instanceof Refused ? error.refusal : UNANSWERED;
      this.isStarting = false;
    }
  }
}
