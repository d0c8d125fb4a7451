import { html, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import { prefer, preference } from '../data/preferences.ts';
import { View } from '../ui/view.ts';

const KEYS = [
  ['/', 'Search'],
  ['j', 'Next row, check, file or edit'],
  ['k', 'The one before'],
  ['Enter', 'Open it'],
  ['?', 'Show this help'],
];

@customElement('pd-help')
export class PdHelp extends View {
  override render(): TemplateResult {
    return html`<dialog aria-labelledby="help-title" closedby="any">
      <form method="dialog" class="stack">
        <h2 id="help-title">Keyboard shortcuts</h2>
        <dl class="facts">${KEYS.map(([key, does]) => html`<dt><kbd>${key}</kbd></dt><dd>${does}</dd>`)}</dl>
        <label class="row">
          <input type="checkbox" .checked=${preference('shortcuts') !== 'off'} @change=${this.toggle}>
          Use single-key shortcuts
        </label>
        <button class="button" autofocus>Close</button>
      </form>
    </dialog>`;
  }

  private toggle(event: Event): void {
    prefer('shortcuts', (event.target as HTMLInputElement).checked ? 'on' : 'off');
  }
}
