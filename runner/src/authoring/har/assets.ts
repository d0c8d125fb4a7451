import { type Entry, headerIn } from './format.ts';

const NAMED = ['image', 'font', 'stylesheet', 'script', 'media', 'manifest', 'preflight', 'websocket'];
/** Each kind of asset, with the values of Sec-Fetch-Dest, the media types and the file endings that show it. */
const SIGNS: [string, RegExp, RegExp, RegExp][] = [
  ['image', /^image$/, /^image\//, /\.(png|jpe?g|gif|webp|avif|svg|ico)$/],
  ['font', /^font$/, /^font\/|^application\/(x-)?font|fontobject/, /\.(woff2?|[ot]tf|eot)$/],
  ['stylesheet', /^style$/, /^text\/css/, /\.css$/],
  ['script', /^(script|\w*worker)$/, /(java|ecma)script|^application\/wasm/, /\.(m?js|wasm|(js|css)\.map)$/],
  ['media', /^(audio|video|track)$/, /^(audio|video)\//, /\.(mp[34]|webm|ogg)$/],
  ['manifest', /^manifest$/, /manifest\+json/, /\.webmanifest$/],
];

/** What kind of page asset an entry is, or `undefined` for a call on an API. Only Chromium says so itself. */
export function assetKindOf({ _resourceType: named, request, response }: Entry): string | undefined {
  if (NAMED.includes(named ?? '')) return named ?? undefined;
  const header = (name: string): string | undefined => headerIn(request.headers, name)?.toLowerCase();
  const method = request.method.toUpperCase();
  if (method === 'OPTIONS' && header('access-control-request-method')) return 'preflight';
  if (header('upgrade') === 'websocket') return 'websocket';
  const destination = header('sec-fetch-dest') ?? '';
  if (method !== 'GET' || named === 'xhr' || named === 'fetch' || destination === 'empty') return undefined;
  const type = (headerIn(response.headers, 'content-type') ?? response.content.mimeType ?? '').toLowerCase();
  const path = request.url.replace(/[?#].*/, '').toLowerCase();
  // An API may well answer for a name such as `/packages/chart.js`.
  const isData = /^application\/json/.test(type) && !path.endsWith('.map');
  return SIGNS.find(
    ([, asked, media, ending]) => asked.test(destination) || media.test(type) || (!isData && ending.test(path)),
  )?.[0];
}
