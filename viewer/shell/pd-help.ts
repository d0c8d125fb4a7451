import { html, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import { prefer, preference } from '../data/preferences.ts';
import { go, link } from '../data/route.ts';
import { View } from '../ui/view.ts';

const KEYS = [
  ['/', 'Search the runs'],
  ['j', 'Next run or check'],
  ['k', 'Previous run or check'],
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

function search(): void {
  const field = document.querySelector<HTMLInputElement>('input[type=search]');
  if (field) field.select();
  else go(link('runs', { focus: 'search' }));
  field?.focus();
}

/** Moves to the next or previous element marked `data-stop`, counting from wherever the focus is. */
function move(forward: boolean): void {
  const from = document.activeElement ?? document.body;
  const side = forward ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const stops = [...document.querySelectorAll<HTMLElement>('[data-stop]')];
  const onThatSide = stops.filter((stop) => from.compareDocumentPosition(stop) & side);
  onThatSide.at(forward ? 0 : -1)?.focus();
}

export function showHelp(): void {
  document.querySelector<HTMLDialogElement>('pd-help dialog')?.showModal();
}

const ACTIONS: Record<string, () => void> = { '/': search, j: () => move(true), k: () => move(false), '?': showHelp };

export function onShortcut(event: KeyboardEvent): void {
  const action = ACTIONS[event.key];
  const isTyping = event.target instanceof Element && event.target.closest('input, textarea, select, dialog');
  if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey || preference('shortcuts') === 'off')
    return;
  event.preventDefault();
  action();
}
