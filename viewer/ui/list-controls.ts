import { html, type TemplateResult } from 'lit';
import { amend, go } from '../data/route.ts';
import type { Order } from '../data/search.ts';
import { icon } from './icons.ts';
import './list-controls.css';

/** Each choice is a step that Back undoes. */
export function setFilter(name: string, value: string, { replace = false } = {}): void {
  go(amend({ [name]: value, page: null, focus: null }), { replace });
}

/** A whole search is one step in the history, however many keystrokes it took. */
export function searchField(placeholder: string, params: URLSearchParams): TemplateResult {
  const search = (event: Event): void =>
    setFilter('q', (event.target as HTMLInputElement).value, { replace: /[?&]q=/.test(location.hash) });
  return html`<label class="field">
    <span>Search</span>
    <input type="search" placeholder=${placeholder} spellcheck="false" .value=${params.get('q') ?? ''} @input=${search}>
  </label>`;
}

/** A column's heading that sorts by it. `fallsFirst` suits figures and dates. */
export function sortHeading(name: string, label: string, { by, falling }: Order, fallsFirst: boolean): TemplateResult {
  const willFall = by === name ? !falling : fallsFirst;
  const order = falling ? 'descending' : 'ascending';
  return html`<th scope="col" .ariaSort=${by === name ? order : null}>
    <a class="sort" href=${amend({ sort: willFall ? `-${name}` : name, page: null })}>
      <span class="offscreen">Sort by</span> ${label}${by === name ? icon(falling ? 'down' : 'up') : ''}
    </a>
  </th>`;
}
