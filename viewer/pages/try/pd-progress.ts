import { html, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import type { LiveRun } from '../../../shared/live.ts';
import { go, link } from '../../data/route.ts';
import { counted } from '../../ui/format.ts';
import { notice } from '../../ui/states.ts';
import { timeline } from '../../ui/timeline.ts';
import { View } from '../../ui/view.ts';
import { visible } from '../../ui/visible.ts';
import { Refused, readRun, recordLink } from './workspace.ts';

const ASK_EVERY_MS = 700;

/** Follows one run through the journal's events, and ends on its ordinary page. */
@customElement('pd-progress')
export class PdProgress extends View {
  @property() runId = '';
  @state() private run: LiveRun | undefined;
  @state() private trouble: unknown;

  protected override firstUpdated(): void {
    void this.follow();
  }

  override render(): TemplateResult {
    const { run, trouble } = this;
    const again = html`<a href=${link('try')}>Back to the tasks</a>`;
    if (trouble instanceof Refused) return notice('warn', visible(trouble.message), again);
    if (run?.state === 'finished' && !run.bundle)
      return notice('warn', 'The run ended without a record that can be shown', again);
    const waiting = `Waiting its turn, behind ${counted(run?.ahead ?? 0, 'run')}`;
    return html`<div class="stack">
      ${trouble ? notice('warn', 'The workspace is not answering', 'The run is in its journal, and this page keeps asking.') : ''}
      ${run?.events.at(-1)?.type === 'paused' ? notice('warn', 'The run is paused', 'A stored reply is checked when the sandbox is back. The model is not asked for it again.') : ''}
      <div class="card">
        <header class="row spread">
          <h2>Repairing ${visible(run?.task ?? '…', 200)}</h2>
          <label class="row small muted">${run?.state === 'queued' ? waiting : 'Running'}<progress></progress></label>
        </header>
        <div role="log">${timeline(run?.events ?? [])}</div>
      </div>
      <p class="muted">You can reload or leave this page. The run goes on, and its record opens here when it ends.</p>
    </div>`;
  }

  private async follow(): Promise<void> {
    while (this.isConnected && this.run?.state !== 'finished' && !(this.trouble instanceof Refused)) {
      try {
        this.run = await readRun(this.runId);
        this.trouble = undefined;
      } catch (error) {
        this.trouble = error;
      }
      if (!this.run?.bundle) await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MS));
    }
    if (this.run?.bundle && this.isConnected) go(recordLink(this.run), { replace: true });
  }
}
