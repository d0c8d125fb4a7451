import { html, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { MANIFEST } from '../../../shared/evidence/bundle/format.ts';
import { LIMITS } from '../../../shared/evidence/limits.ts';
import { locate } from '../../../shared/evidence/locate.ts';
import { randomHex } from '../../../shared/evidence/signature.ts';
import { unwrapSingleFile } from '../../../shared/evidence/sources/single-file.ts';
import { messageOf } from '../../../shared/text.ts';
import { folderOf, openLocation } from '../../data/location.ts';
import { go, link } from '../../data/route.ts';
import { type DroppedEvidence, drops, type EvidenceStore } from '../../data/store.ts';
import { icon } from '../../ui/icons.ts';
import { notice } from '../../ui/states.ts';
import { View } from '../../ui/view.ts';
import { visible } from '../../ui/visible.ts';
import { type DroppedReplay, keepReceipts, renderDropped } from './receipts.ts';

@customElement('pd-drop-zone')
export class PdDropZone extends View {
  @property({ attribute: false }) store!: EvidenceStore;
  @state() private receipts: DroppedReplay[] = [];
  @state() private isOver = false;
  @state() private refusal = '';

  override render(): TemplateResult {
    return html`<div class="stack">
      <div class="drop-zone empty ${this.isOver ? 'over' : ''}" @dragover=${this.hover} @dragleave=${this.hover} @drop=${this.drop}>
        <strong>Drop a bundle, an evidence folder, a site, a zip of one of these, a single-file site, or a signed receipt</strong>
        <span class="muted">It is verified here, and sent nowhere.</span>
        <div class="row">
          <label class="button">
            ${icon('tray')} Choose a file<input class="offscreen" type="file" accept=".zip,.html,.htm,.jsonl,.json" @change=${this.choose}>
          </label>
          <label class="button">
            ${icon('tray')} Choose a folder<input class="offscreen" type="file" webkitdirectory @change=${this.choose}>
          </label>
        </div>
      </div>
      ${this.refusal && notice('bad', 'That could not be opened', visible(this.refusal))}
      ${this.receipts.length > 0 ? renderDropped(this.receipts) : ''}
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
      this.refusal = '';
      this.receipts = [];
      const files = await found;
      if (!files.every(isReceipt) || files.length === 0) return go(link('verify', { in: await keepDrop(files) }));
      this.receipts = await keepReceipts(
        files.map(([, file]) => file),
        this.store,
      );
      this.dispatchEvent(new Event('receipts'));
    } catch (error) {
      this.refusal = messageOf(error);
    }
  }
}

type Found = [path: string, file: File];

function isReceipt([path]: Found): boolean {
  return path !== MANIFEST && /^[^/]+\.jsonl?$/i.test(path);
}

/** Only the latest dropped files are kept, so that they do not fill the browser's storage. */
const MOST_KEPT = 5;

const MOST_FILES = 1_000_000;

/** Folders that hold no evidence and can hold very many files, as when a whole checkout is dropped. */
const SKIPPED = ['.git', 'node_modules'];

async function walk(entry: FileSystemEntry, found: Found[]): Promise<void> {
  if (found.length > MOST_FILES) throw new Error(`It holds more than ${MOST_FILES} files. Use patchdesk verify.`);
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    found.push([entry.fullPath.slice(1), file]);
    return;
  }
  if (SKIPPED.includes(entry.name)) return;
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const next = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  for (let batch = await next(); batch.length > 0; batch = await next()) {
    for (const child of batch) await walk(child, found);
  }
}

function chosenFiles(files: FileList | null): Found[] {
  return [...(files ?? [])].map((file) => [file.webkitRelativePath || file.name, file]);
}

/** Call it within the drop event: a transfer is emptied when the event ends. */
async function droppedFiles(transfer: DataTransfer): Promise<Found[]> {
  if (transfer.files.length === 0 && transfer.types.includes('text/uri-list')) {
    throw new Error(
      'This page asks no other host for anything. Give that address to patchdesk verify, or drop a download.',
    );
  }
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some(({ isDirectory }) => isDirectory)) return chosenFiles(transfer.files);
  const found: Found[] = [];
  try {
    for (const entry of entries) await walk(entry, found);
  } catch (error) {
    if (location.protocol !== 'file:' || !(error instanceof DOMException)) throw error;
    throw new Error(
      'This browser does not let a page that was opened from disk read a dropped folder. Use “Choose a folder”.',
    );
  }
  return found;
}

async function toDroppedEvidence(found: Found[]): Promise<DroppedEvidence> {
  const [path = '', file] = found[0] ?? [];
  if (!file) throw new Error('It holds no files.');
  if (found.length > 1 || path.includes('/')) {
    const name = folderOf(found.map(([each]) => each)) ?? `${found.length} files`;
    return { name, location: { kind: 'files', files: new Map(found) } };
  }
  if (path === MANIFEST) throw new Error(`A page cannot read the files beside ${path}. Drop the folder that holds it.`);
  if (file.size > LIMITS.zipBytes) throw new Error(`${path} is larger than the limit of ${LIMITS.zipBytes} bytes.`);
  return {
    name: path,
    location: { kind: 'zip', bytes: unwrapSingleFile(new Uint8Array(await file.arrayBuffer()), path) },
  };
}

/** Keeps a dropped zip or folder, and returns the id that links to it. Throws when it holds no evidence. */
async function keepDrop(found: Found[]): Promise<string> {
  const drop = await toDroppedEvidence(found);
  const opened = await openLocation(drop.location);
  if (opened.kind === 'index' && !(await locate(opened.source, drop.name))) {
    throw new Error(`${drop.name} holds neither a bundle (manifest.json) nor an evidence folder (index/).`);
  }
  const older = (await drops.keys()).sort().slice(0, 1 - MOST_KEPT);
  for (const id of older) await drops.delete(id);
  const id = `${Date.now().toString(36)}${randomHex(2)}`;
  await drops.put(id, drop);
  return id;
}
