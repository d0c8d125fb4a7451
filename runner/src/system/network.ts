import { getProxyForUrl } from 'proxy-from-env';
import type { Dispatcher } from 'undici';
import { CERTIFICATE_ADVICE, CERTIFICATE_ERROR } from '../../../shared/derive/advice.ts';
import { messageOf } from '../../../shared/text.ts';
import { codeOf, InputError } from './errors.ts';

export function isLoopback(url: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

/** The proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY name for an address. A plain local server is never proxied. */
export function proxyFor(url: string): string | null {
  const proxy = url.startsWith('http:') && isLoopback(url) ? '' : getProxyForUrl(url);
  if (proxy === '' || (/^https?:/.test(proxy) && URL.canParse(proxy))) return proxy || null;
  throw new InputError(
    'HTTPS_PROXY, HTTP_PROXY or ALL_PROXY must be an http or https URL. Correct it, or set NO_PROXY.',
  );
}

/** Connections to one server, with no time limits of their own. `onConnect` means the server, never the proxy. */
export async function openDispatcher(url: string, onConnect = (): void => {}): Promise<Dispatcher> {
  const { Agent, Pool, ProxyAgent } = await import('undici');
  const factory = (origin: string | URL, options: object): Dispatcher =>
    new Pool(origin, options).on('connect', onConnect);
  const options = { headersTimeout: 0, bodyTimeout: 0, factory };
  const uri = proxyFor(url);
  return uri ? new ProxyAgent({ ...options, uri }) : new Agent(options);
}

/** The way out of an error whose code says that a certificate is not trusted. */
export function certificateAdvice(code: string | undefined): string | null {
  return CERTIFICATE_ERROR.test(code ?? '') ? CERTIFICATE_ADVICE : null;
}

/** The innermost cause, by its code where it has one: its message would name the operator's hosts. */
export function causeOf(error: unknown): string {
  if (error instanceof Error && error.cause !== undefined) return causeOf(error.cause);
  if (error === undefined) return '';
  return /^Proxy response \(\d+\)/.exec(messageOf(error))?.[0] ?? codeOf(error) ?? messageOf(error);
}
