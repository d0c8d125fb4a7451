import { ANY_PROVIDER, ELSEWHERE } from '../../../shared/derive/dialects.ts';
import type { Endpoint } from '../journal/records.ts';
import { InputError } from '../system/errors.ts';
import { isLoopback } from '../system/network.ts';
import { knownKeys } from './keys.ts';
import { PROVIDER_NAMES, type ProviderName, profileOf } from './profiles.ts';

export interface EndpointFlags {
  model: string;
  provider?: ProviderName;
  baseUrl?: string;
  apiKeyEnv?: string;
}

export function toEndpoint(flags: EndpointFlags): Endpoint {
  if (!flags.provider && flags.baseUrl === undefined) {
    throw new InputError(`--model needs --provider (${PROVIDER_NAMES.join(', ')}) or --base-url URL.`);
  }
  if (flags.model.trim() === '')
    throw new InputError("--model is empty. Give the model's id, as its server spells it.");
  const named = flags.provider ?? null;
  if (flags.baseUrl === undefined && profileOf(named).baseUrl === '') {
    throw new InputError(`--provider ${named} needs --base-url, such as https://RESOURCE.openai.azure.com/openai/v1.`);
  }
  const baseUrl = toBaseUrl(flags.baseUrl ?? profileOf(named).baseUrl, flags.apiKeyEnv);
  const keyEnv = flags.apiKeyEnv === undefined ? profileKeyFor(named, baseUrl) : toKeyEnv(flags.apiKeyEnv);
  // A known service gets requests in its own dialect however it was named, or it would ignore their settings.
  const provider = named ?? PROVIDER_NAMES.find((name) => profileOf(name).paid && isProfileHost(name, baseUrl)) ?? null;
  const model = publicModelName(flags.model);
  return { provider, baseUrl, keyEnv, model, modelIsPath: model !== flags.model };
}

/** No message here repeats the URL, because it may hold a key. */
export function toBaseUrl(text: string, keyEnv?: string | null): string {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new InputError('--base-url must be an http or https URL, such as http://127.0.0.1:8080/v1.');
  }
  const hasQuery = !/^(\?api-version=[\w.-]{1,40})?$/.test(url.search);
  if (url.username || url.password || hasQuery || url.hash || knownKeys(keyEnv).some((key) => text.includes(key))) {
    throw new InputError(
      '--base-url must hold no key, user name or fragment, and no query but api-version. ' +
        'Put the key in an environment variable or in .env, and name it with --api-key-env.',
    );
  }
  return (
    url.origin + url.pathname.replace(/\/+$/, '').replace(/\/(chat\/completions|responses|messages)$/, '') + url.search
  );
}

export function toKeyEnv(name: string): string {
  if (/^[A-Za-z_]\w{0,63}$/.test(name) && !knownKeys().includes(name)) return name;
  throw new InputError('--api-key-env takes the name of an environment variable, such as MY_API_KEY, never the key.');
}

/** A provider's key goes to that provider, or to this machine. Any other host has to be given a key by name. */
function profileKeyFor(provider: string | null, baseUrl: string): string | null {
  const { keyEnv } = profileOf(provider);
  if (keyEnv === null || isProfileHost(provider, baseUrl) || isLoopback(baseUrl)) return keyEnv;
  throw new InputError(
    `${keyEnv} is the key for ${provider}, and --base-url points at ${new URL(baseUrl).host}. ` +
      'Name the key for that host with --api-key-env.',
  );
}

function isProfileHost(provider: string | null, baseUrl: string): boolean {
  const [{ hosts, baseUrl: own }, url] = [profileOf(provider), new URL(baseUrl)];
  if (hosts) return url.protocol === 'https:' && hosts.test(url.host);
  return own !== '' && new URL(own).origin === url.origin;
}

/** Local servers name a model by its weights' path, which tells of the operator's machine. */
export function publicModelName(id: string): string {
  const isPath = /^(\/|\\\\|~[\\/]|\.{1,2}[\\/]|[A-Za-z]:[\\/])/.test(id);
  return isPath ? (id.split(/[\\/]/).findLast(Boolean) ?? 'local-model') : id;
}

/** What evidence says of the provider. It names no host, and no company whose service was not the one called. */
export function providerLabel({ provider, baseUrl }: Endpoint): string {
  if (!provider) return ANY_PROVIDER;
  return profileOf(provider).paid && !isProfileHost(provider, baseUrl) ? provider + ELSEWHERE : provider;
}

/** A server may name the model by its path in a reply, whatever the request called it. */
export function scrubModelField(body: string): string {
  return body.replace(/("model"\s*:\s*)("(?:[^"\\]|\\.){1,4096}")/g, (field, name: string, quoted: string) => {
    try {
      const id: string = JSON.parse(quoted);
      return publicModelName(id) === id ? field : name + JSON.stringify(publicModelName(id));
    } catch {
      return field;
    }
  });
}
