import { html, type TemplateResult } from 'lit';
import { groupBy } from '../../../shared/collections.ts';
import { amend } from '../../data/route.ts';
import { counted } from '../format.ts';
import { visible } from '../visible.ts';
import type { PatchFile } from './patch-files.ts';

export function fileTree(files: PatchFile[], current: string | null, choose: (path: string) => void): TemplateResult {
  const item = ([name, inside]: [string, [PatchFile, ...PatchFile[]]], depth: number): TemplateResult => {
    if (name.endsWith('/'))
      return html`<li><details open><summary>${visible(name, 100)}</summary>${folder(inside, depth + 1)}</details></li>`;
    const [{ path }] = inside;
    const onClick = (event: Event): void => {
      event.preventDefault();
      choose(path);
    };
    return html`<li><a href=${amend({ file: path })} aria-current=${path === current} @click=${onClick}>${visible(name, 100)}</a></li>`;
  };
  const folder = (inside: PatchFile[], depth: number): TemplateResult => {
    const groups = groupBy(inside, ({ path }) => {
      const names = path.split('/');
      return `${names[depth]}${names.length > depth + 1 ? '/' : ''}`;
    });
    return html`<ul class="bare">${[...groups].map((group) => item(group, depth))}</ul>`;
  };
  const byPath = files.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  return html`<nav class="card" aria-label="Changed files">
    <header><b>${counted(files.length, 'file')}</b></header>
    <div class="file-tree small">${folder(byPath, 0)}</div>
  </nav>`;
}
