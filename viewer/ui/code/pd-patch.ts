import { html, type PropertyValues, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import type { Files } from '../../../shared/formats/common.ts';
import { amend, currentRoute, go } from '../../data/route.ts';
import { count, counted } from '../format.ts';
import '../pd-text.ts';
import { empty } from '../states.ts';
import { badge } from '../status.ts';
import { View } from '../view.ts';
import { visible } from '../visible.ts';
import { fileTree } from './file-tree.ts';
import { type DiffNote, renderNote } from './notes.ts';
import './patch.css';
import { type Diff, openAtFirst, type PatchFile, toPatchFiles } from './patch-files.ts';
import './pd-diff.ts';

/** A patch of more files has a tree of them beside it. */
const MOST_WITHOUT_TREE = 6;

/** A patch to a repository. Each file is a fold, and those that most need review come first and stand open. */
@customElement('pd-patch')
export class PdPatch extends View {
  @property({ attribute: false }) diff!: Diff;
  @property({ attribute: false }) testPaths: string[] = [];
  /** Files that a finding points at. */
  @property({ attribute: false }) suspects: string[] = [];
  /** What is said of its lines, the worst first. */
  @property({ attribute: false }) notes: DiffNote[] = [];
  /** What is said of each file that belongs to the tests. */
  @property() testNote = '';
  /** The path that the link names. */
  @property({ attribute: false }) chosen: string | null = null;
  @property({ type: Boolean }) split = false;
  @state() private open = new Set<string>();
  private files: PatchFile[] = [];

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (changed.has('diff') && changed.get('diff')?.patch !== this.diff.patch) {
      const concerns = this.notes.flatMap(({ path, isConcern }) => (isConcern ? path : []));
      this.files = toPatchFiles(this.diff.patch, this.testPaths, this.suspects, concerns);
      this.open = openAtFirst(this.files);
    }
    if (changed.has('chosen') && this.chosen !== null) void this.show(this.chosen, currentRoute().params.get('note'));
  }

  override render(): TemplateResult {
    const { files } = this;
    if (files.length === 0) return html`<div class="card">${empty('No changes', 'The patch is empty.')}</div>`;
    const edited = files.filter(({ isOnlyRenamed }) => !isOnlyRenamed);
    const renamed = files.filter(({ isOnlyRenamed }) => isOnlyRenamed);
    const list = html`<div class="stack">${edited.map((file) => this.renderFile(file))}${renderRenames(renamed)}</div>`;
    if (edited.length <= MOST_WITHOUT_TREE) return list;
    const choose = (path: string): void => {
      go(amend({ file: path, note: null }), { replace: true });
      void this.show(path);
    };
    return html`<div class="with-tree">${fileTree(edited, this.chosen, choose)}${list}</div>`;
  }

  private renderFile(file: PatchFile): TemplateResult {
    const { path, isTest } = file;
    const isOpen = this.open.has(path);
    const notes = this.notes.filter((note) => note.path === path);
    const onToggle = ({ target }: Event): void => this.setOpen(path, (target as HTMLDetailsElement).open);
    return html`<details class="card patch-file" data-path=${path} ?open=${isOpen} @toggle=${onToggle}>
      <summary data-stop>
        <code><b>${visible(path)}</b></code> ${isTest ? badge(['plain', 'book'], 'Test file') : ''}
        ${notes[0] && badge(notes[0].look, notes[0].label)} ${renderSize(file)}
      </summary>
      ${isOpen ? this.renderBody(file, notes) : ''}
    </details>`;
  }

  private renderBody({ path, from, to, text, isTest, isBinary }: PatchFile, notes: DiffNote[]): TemplateResult {
    const [before, after] = [textOf(this.diff.before, from), textOf(this.diff.after, to)];
    const [, oldMode, newMode] = /^old mode (\d+)\nnew mode (\d+)$/m.exec(text) ?? [];
    const facts = [
      from && to && from !== to && `Renamed from ${from}.`,
      oldMode && `Its mode changes from ${oldMode} to ${newMode}.`,
      isBinary && 'A binary file. The patch holds its bytes.',
      isTest && this.testNote,
    ].filter(Boolean);
    const lines =
      before !== undefined && after !== undefined && before !== after
        ? html`<pd-diff folded .path=${path} .oldText=${before} .newText=${after} .split=${this.split} .notes=${notes}></pd-diff>`
        : html`${notes.map(renderNote)}<pd-text class="padded" name="file.patch" .text=${text}></pd-text>`;
    return html`<div class="divided">
      ${facts.length > 0 ? html`<p class="padded small muted">${visible(facts.join(' '))}</p>` : ''}${isBinary ? notes.map(renderNote) : lines}
    </div>`;
  }

  private setOpen(path: string, isOpen: boolean): void {
    if (isOpen === this.open.has(path)) return;
    this.open = new Set(isOpen ? [...this.open, path] : [...this.open].filter((each) => each !== path));
  }

  async show(path: string, noteId: string | null = null): Promise<void> {
    this.setOpen(path, true);
    // The diffs above it take their height only when they have rendered.
    await new Promise(requestAnimationFrame);
    const fold = this.querySelector(`[data-path="${CSS.escape(path)}"]`);
    const note = fold?.querySelector<HTMLElement>(`[data-note="${CSS.escape(noteId ?? '')}"]`);
    (note ?? fold)?.scrollIntoView({ block: note ? 'center' : 'start' });
    // The reader may have walked on meanwhile.
    if (note || !fold?.contains(document.activeElement))
      (note ?? fold?.querySelector('summary'))?.focus({ preventScroll: true });
  }
}

function textOf(files: Files, path: string | undefined): string | undefined {
  if (path === undefined) return '';
  return Object.hasOwn(files, path) ? files[path] : undefined;
}

function renderSize({ from, to, added, removed, isBinary }: PatchFile): TemplateResult {
  const kind = from === undefined ? 'new' : to === undefined ? 'deleted' : from !== to && 'renamed';
  return html`<span class="size small">
    <span class="muted">${[kind, isBinary && 'binary'].filter(Boolean).join(', ')}</span>
    ${added > 0 ? html`<span class="status good">+${count(added)}</span>` : ''}
    ${removed > 0 ? html`<span class="status bad">−${count(removed)}</span>` : ''}
  </span>`;
}

function renderRenames(files: PatchFile[]): TemplateResult | string {
  if (files.length === 0) return '';
  return html`<details class="card patch-file">
    <summary data-stop>${counted(files.length, 'file')} renamed, with no other change</summary>
    <ul class="bare padded">
      ${files.map(({ from = '', path }) => html`<li><code>${visible(from)}</code> → <code>${visible(path)}</code></li>`)}
    </ul>
  </details>`;
}
