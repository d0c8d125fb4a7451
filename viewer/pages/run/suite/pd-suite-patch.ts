import { html, type TemplateResult } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { groupBy } from '../../../../shared/collections.ts';
import type { Proposal } from '../../../../shared/formats/run.ts';
import { type FilePatch, splitPatch } from '../../../../shared/judge/suite/patch.ts';
import { amend, go } from '../../../data/route.ts';
import '../../../ui/code/pd-diff.ts';
import { count, counted } from '../../../ui/format.ts';
import '../../../ui/pd-text.ts';
import { empty } from '../../../ui/states.ts';
import { View } from '../../../ui/view.ts';
import { visible } from '../../../ui/visible.ts';
import type { RunView } from '../run-view.ts';

/** A patch of more files shows one at a time, beside a tree of them all. */
const ALL_AT_ONCE = 6;

const pathOf = ({ from, to }: FilePatch): string => to ?? from ?? '';

/** A patch to a repository, with its code before its tests. */
@customElement('pd-suite-patch')
export class PdSuitePatch extends View {
  @property({ attribute: false }) view!: RunView;
  private split: { of: Proposal; parts: FilePatch[] } | undefined;

  override render(): TemplateResult | string {
    const { shown, params } = this.view;
    const proposal = shown.attempt?.proposal;
    if (!proposal) return '';
    if (this.split?.of !== proposal) this.split = { of: proposal, parts: splitPatch(proposal.change?.patch ?? '') };
    const { parts } = this.split;
    if (parts.length === 0) return html`<div class="card">${empty('No changes', 'The patch is empty.')}</div>`;
    const setAside = new Set(shown.execution?.suite?.setAside);
    const code = parts.filter((part) => !setAside.has(pathOf(part)));
    const ordered = [...code, ...parts.filter((part) => !code.includes(part))];
    const chosen = parts.find((part) => pathOf(part) === params.get('file'));
    const render = (part: FilePatch): TemplateResult =>
      renderFile(part, proposal, setAside.has(pathOf(part)), params.get('diff') === 'split');
    if (parts.length <= ALL_AT_ONCE) return html`<div class="stack">${ordered.map(render)}</div>`;
    const open = chosen ?? (ordered[0] as FilePatch);
    return html`<div class="suite-patch">
      <nav class="card" aria-label="Changed files">
        <header><b>${counted(parts.length, 'file')}</b></header>
        <div class="file-tree small">${renderFolder(parts, 0, open)}</div>
      </nav>
      <div class="stack">${render(open)}</div>
    </div>`;
  }
}

function renderFolder(parts: FilePatch[], depth: number, current: FilePatch): TemplateResult {
  const groups = groupBy(parts, (part) => {
    const names = pathOf(part).split('/');
    return `${names[depth]}${names.length > depth + 1 ? '/' : ''}`;
  });
  const item = ([name, inside]: [string, [FilePatch, ...FilePatch[]]]): TemplateResult => {
    if (name.endsWith('/'))
      return html`<li><details open><summary>${visible(name, 100)}</summary>${renderFolder(inside, depth + 1, current)}</details></li>`;
    const [part] = inside;
    const href = amend({ file: pathOf(part) });
    const choose = (event: Event): void => {
      event.preventDefault();
      go(href, { replace: true });
    };
    return html`<li><a href=${href} aria-current=${part === current} @click=${choose}>${visible(name, 100)}</a> <span class="muted">${sizeOf(part)}</span></li>`;
  };
  return html`<ul class="bare">${[...groups].map(item)}</ul>`;
}

function isBinary({ text }: FilePatch): boolean {
  return /^GIT binary patch$/m.test(text);
}

function sizeOf(part: FilePatch): string {
  const lines = part.parsed.hunks.flatMap((hunk) => hunk.lines);
  const marked = (mark: string): string => count(lines.filter((line) => line.startsWith(mark)).length);
  const kind = part.from === undefined ? 'new' : part.to === undefined ? 'deleted' : part.from !== part.to && 'renamed';
  return [kind, isBinary(part) ? 'binary' : lines.length > 0 && `+${marked('+')} −${marked('-')}`]
    .filter(Boolean)
    .join(', ');
}

function renderFile(part: FilePatch, { files, change }: Proposal, isSetAside: boolean, split: boolean): TemplateResult {
  const { from, to, text } = part;
  const textOf = (all: Record<string, string>, path: string | undefined): string | undefined =>
    path === undefined ? '' : Object.hasOwn(all, path) ? all[path] : undefined;
  const [before, after] = [textOf(change?.before ?? {}, from), textOf(files, to)];
  const [, oldMode, newMode] = /^old mode (\d+)\nnew mode (\d+)$/m.exec(text) ?? [];
  const notes = [
    from === undefined && 'A new file.',
    to === undefined && 'Deleted.',
    from && to && from !== to && `Renamed from ${from}.`,
    oldMode && `Its mode changes from ${oldMode} to ${newMode}.`,
    isSetAside && 'It belongs to the tests, so the trusted ones ran without this change.',
  ].filter(Boolean);
  const body =
    before !== undefined && after !== undefined && before !== after
      ? html`<pd-diff .path=${pathOf(part)} .oldText=${before} .newText=${after} .split=${split}></pd-diff>`
      : html`<div class="card">
          <header><code><b>${visible(pathOf(part))}</b></code></header>
          <div class="padded">${isBinary(part) ? 'A binary file. The patch holds its bytes.' : html`<pd-text name="file.patch" .text=${text}></pd-text>`}</div>
        </div>`;
  return html`<div class="stack tight">${notes.length > 0 ? html`<p class="small muted">${visible(notes.join(' '))}</p>` : ''}${body}</div>`;
}
