import { html, type TemplateResult } from 'lit';
import { customElement, state } from 'lit/decorators.js';
import { messageOf } from '../../../shared/text.ts';
import { go, link } from '../../data/route.ts';
import { icon } from '../../ui/icons.ts';
import { notice } from '../../ui/states.ts';
import { View } from '../../ui/view.ts';
import { visible } from '../../ui/visible.ts';
import { chosenFiles, droppedFiles, keepDrop } from './dropped.ts';

@customElement('pd-drop-zone')
export class PdDropZone extends View {
  @state() private isOver = false;
  @state() private refusal = '';

  override render(): TemplateResult {
    return html`<div class="stack">
      <div class="drop-zone empty ${this.isOver ? 'over' : ''}" @dragover=${this.hover} @dragleave=${this.hover} @drop=${this.drop}>
        <strong>Drop a bundle’s zip, a bundle folder or a whole evidence folder</strong>
        <span class="muted">It is verified here, and sent nowhere.</span>
        <div class="row">
          <label class="button">
            ${icon('tray')} Choose a zip<input class="offscreen" type="file" accept=".zip" @change=${this.choose}>
          </label>
          <label class="button">
            ${icon('tray')} Choose a folder<input class="offscreen" type="file" webkitdirectory @change=${this.choose}>
          </label>
        </div>
      </div>
      ${this.refusal && notice('bad', 'That could not be opened', visible(this.refusal))}
    </div>`;
  }

  private hover(event: DragEvent): void {
    event.preventDefault();
    this.isOver = event.type === 'dragover';
  }

  private drop(event: DragEvent): void {
    this.hover(event);
    if (event.dataTransfer) void this.open(droppedFiles(event.dataTransfer));
  }

  private choose(event: Event): void {
    const input = event.target as HTMLInputElement;
    void this.open(Promise.resolve(chosenFiles(input.files)));
    input.value = '';
  }

  private async open(found: ReturnType<typeof droppedFiles>): Promise<void> {
    try {
      go(link('verify', { in: await keepDrop(await found) }));
    } catch (error) {
      this.refusal = messageOf(error);
    }
  }
}
