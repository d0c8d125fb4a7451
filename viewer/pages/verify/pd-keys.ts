import { html, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { pins, toFingerprint } from '../../data/pins.ts';
import { signerRow } from '../../ui/answer-list.ts';
import { linkMatch } from '../../ui/answers.ts';
import { status } from '../../ui/status.ts';
import { Page } from '../../ui/view.ts';

/** The keys that signed this evidence, and those that the reader has pinned. */
@customElement('pd-keys')
export class PdKeys extends Page {
  @property({ attribute: false }) signers: string[] = [];
  @state() private isMistyped = false;

  override render(): TemplateResult {
    const keys = [...new Set([...this.signers, ...this.store.pinned])];
    return html`<div class="stack">
      <p class="prose muted">
        A key that is served beside the evidence proves nothing about who signed. Get the fingerprint from the publisher by
        another way, and pin it. From then on, this browser warns of evidence that any other key signed.
      </p>
      <ul class="card bare divided">
        ${keys.map((key) => html`<li class="padded stack tight">${this.renderStanding(key)}${signerRow(this.store, key)}</li>`)}
        <li class="padded">
          <form class="pin row" @submit=${this.pin}>
            <label class="field">
              <span>Fingerprint from the publisher</span>
              <input type="text" name="fingerprint" autocomplete="off" spellcheck="false" aria-invalid=${this.isMistyped}>
            </label>
            <button class="button">Pin</button>
          </form>
          <p role="status">${this.isMistyped ? status(['bad', 'failed'], 'A fingerprint is 64 hexadecimal digits.') : ''}</p>
        </li>
      </ul>
    </div>`;
  }

  private renderStanding(key: string): TemplateResult {
    const isSigner = this.signers.includes(key);
    const standing = this.store.pinned.includes(key)
      ? status(['good', 'passed'], pins.isUnsaved(key) ? 'Pinned for this page only' : 'Pinned')
      : status(['info', 'info'], 'Not pinned');
    return html`<p class="row">
      ${standing}<span class="muted">${isSigner ? 'Signed this evidence' : 'Signed nothing here'}</span>
      ${isSigner ? linkMatch([key]) : ''}
    </p>`;
  }

  private async pin(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    const fingerprint = toFingerprint(String(new FormData(form).get('fingerprint')));
    this.isMistyped = fingerprint === null;
    if (!fingerprint) return;
    form.reset();
    await this.store.setPinned(fingerprint, true);
  }
}
