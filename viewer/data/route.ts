import { percentDecoded } from '../../shared/text.ts';
export interface Route {
  /** The first part of the path, such as `run`. Empty for the start page. */
  page: string;
  /** The rest of the path, such as a bundle's id. */
  subject: string;
  params: URLSearchParams;
}

/** `null`, `undefined` and the empty string leave a parameter out. */
export type Params = Record<string, string | number | null | undefined>;

/** These follow the reader from page to page: the dropped evidence being shown, and the signer that a link named. */
const CARRIED = ['in', 'key'];

export function currentRoute(): Route {
  const [, page = '', subject = '', query = ''] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { page, subject: percentDecoded(subject) ?? subject, params: new URLSearchParams(query) };
}

function toHash([page, subject]: [string, string?], kept: [string, string][], params: Params): string {
  const query = new URLSearchParams(kept);
  for (const [name, value] of Object.entries(params)) {
    if (value === null || value === undefined || value === '') query.delete(name);
    else query.set(name, String(value));
  }
  const path = subject ? `${page}/${encodeURIComponent(subject)}` : page;
  return query.size > 0 ? `#/${path}?${query}` : `#/${path}`;
}

/** A link to a page, as `link('runs')` or `link(['run', bundle], { check })`. */
export function link(path: string | [page: string, subject: string], params: Params = {}): string {
  const kept = [...currentRoute().params].filter(([name]) => CARRIED.includes(name));
  return toHash(typeof path === 'string' ? [path] : path, kept, params);
}

/** A link to the present view with some parameters changed. */
export function amend(params: Params): string {
  const route = currentRoute();
  return toHash([route.page, route.subject], [...route.params], params);
}

/** Shows a link's view. `replace` keeps it out of the history, for changes as small as one keystroke. */
export function go(hash: string, { replace = false } = {}): void {
  if (replace) location.replace(hash);
  else location.hash = hash;
}
