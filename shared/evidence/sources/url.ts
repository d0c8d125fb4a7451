import { type DigestCache, type ReadOptions, type ReadResult, type Source, tooLarge } from './source.ts';

const TIMEOUT_MS = 120_000;
const MOST_REDIRECTS = 3;
const WEB_PAGE = /^\s*<(!doctype html|html|head|body|!--|meta|title|h1)/i;

type Headers = Record<string, string>;
type RequestOptions = ReadOptions & { headers?: Headers };

/** An evidence folder, or one bundle, on a static host. `base` is an absolute URL. `headers` are asked for at each read. */
export function urlSource(base: string | URL, cache?: DigestCache, headers?: () => Headers): Source {
  const folder = new URL(base);
  if (!folder.pathname.endsWith('/')) folder.pathname += '/';
  return {
    isRemote: true,
    cache,
    read: (path, options) =>
      download(new URL(path.split('/').map(encodeURIComponent).join('/'), folder), {
        ...options,
        headers: headers?.(),
      }),
  };
}

export function download(url: URL, options: RequestOptions): Promise<ReadResult> {
  return request(url, options, 0).catch(({ message, cause }: Error) =>
    notLoaded(cause instanceof Error && cause.message ? cause.message : message),
  );
}

async function request(url: URL, options: RequestOptions, redirects: number): Promise<ReadResult> {
  const response = await fetch(url, {
    // The answers are about what the host serves now. Revalidating is not enough: a changed file can keep its date.
    cache: 'no-store',
    headers: options.headers,
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (response.status === 200) return readBody(response, options.limit);
  await response.body?.cancel();
  if (response.status === 404 || response.status === 410) return { kind: 'missing' };
  const location = response.headers.get('location');
  if (!location) return notLoaded(`the host answered with ${response.status || 'a redirect'}`);
  const next = new URL(location, url);
  const isUpgrade = next.protocol === 'https:' && next.host === url.host;
  if (next.origin !== url.origin && !isUpgrade) return notLoaded(`it redirects to another origin, ${next.origin}`);
  return redirects < MOST_REDIRECTS ? request(next, options, redirects + 1) : notLoaded('it redirects too often');
}

/** Counts bytes as they arrive, because `Content-Length` is the compressed size, and is only a claim. */
async function readBody(response: Response, limit: number): Promise<ReadResult> {
  const reader = response.body?.getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for (let step = await reader?.read(); step && !step.done; step = await reader?.read()) {
    size += step.value.length;
    if (size > limit) {
      await reader?.cancel();
      return tooLarge(limit);
    }
    chunks.push(step.value);
  }
  const bytes = concatenate(chunks);
  const isPage =
    response.headers.get('content-type')?.includes('html') &&
    WEB_PAGE.test(new TextDecoder().decode(bytes.subarray(0, 256)));
  return isPage ? notLoaded('the host sent a web page in its place') : { kind: 'found', bytes };
}

function concatenate(chunks: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}

function notLoaded(cause: string): ReadResult {
  return { kind: 'failed', code: 'not-loaded', detail: `It could not be loaded: ${cause}.` };
}
