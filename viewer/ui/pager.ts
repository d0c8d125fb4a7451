import { html, type TemplateResult } from 'lit';
import { amend } from '../data/route.ts';
import { count } from './format.ts';
import { icon } from './icons.ts';

const PAGE_SIZE = 25;

/** The page of a list that the link names, and the controls that turn it. */
export function paged<T>(items: T[], params: URLSearchParams, what: string): [T[], TemplateResult | string] {
  const pages = Math.ceil(items.length / PAGE_SIZE);
  const page = Math.min(pages, Math.max(1, Math.floor(Number(params.get('page'))) || 1));
  const turn = (to: number, label: unknown) =>
    to < 1 || to > pages
      ? html`<button class="button" disabled>${label}</button>`
      : html`<a class="button" href=${amend({ page: to })}>${label}</a>`;
  const pager = html`<nav class="row spread" aria-label="Pages of ${what}">
    ${turn(page - 1, html`${icon('left')} Previous`)}
    <span class="muted">Page ${count(page)} of ${count(pages)}</span>
    ${turn(page + 1, html`Next ${icon('right')}`)}
  </nav>`;
  return [items.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE), pages > 1 ? pager : ''];
}
