import { html, type TemplateResult } from 'lit';
import { customElement, state } from 'lit/decorators.js';
import { icon } from '../../ui/icons.ts';
import { notice } from '../../ui/states.ts';
import { View } from '../../ui/view.ts';

/** A recording of this viewer. Nothing of it is fetched until the reader asks. */
@customElement('pd-walkthrough')
export class PdWalkthrough extends View {
  @state() private isWanted = false;
  @state() private hasFailed = false;

  protected override updated(): void {
    this.querySelector('video')?.focus();
  }

  override render(): TemplateResult {
    if (this.hasFailed) return notice('warn', 'Could not load the walkthrough');
    if (!this.isWanted) {
      return html`<button class="button" @click=${this.play}>${icon('play')} Watch a recorded walkthrough (1 minute)</button>`;
    }
    return html`<figure class="stack tight">
      <video class="card" src="walkthrough.webm" controls autoplay muted playsinline @error=${this.fail}>
        <track kind="captions" src="walkthrough.vtt" srclang="en" label="English">
      </video>
      <figcaption class="small muted">
        A recording of this viewer on the evidence that comes with patchdesk. It is not live, and has no sound.
      </figcaption>
    </figure>`;
  }

  private fail(): void {
    this.hasFailed = true;
  }

  private play(): void {
    this.isWanted = true;
  }
}
