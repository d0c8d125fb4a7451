import { type FoundKey, findKey, isSecret } from '../system/secrets.ts';
import { PROVIDER_NAMES, profileOf } from './profiles.ts';

/** For each provider that needs a key: its variable, and where that is set. */
export function providerKeys(): { provider: string; variable: string; source: FoundKey['source'] | null }[] {
  return PROVIDER_NAMES.flatMap((provider) => {
    const variable = profileOf(provider).keyEnv;
    return variable ? [{ provider, variable, source: findKey(variable)?.source ?? null }] : [];
  });
}

/** The providers' keys that are at hand, and the one in the named variable. */
export function knownKeys(keyEnv?: string | null): string[] {
  const names = [keyEnv, ...PROVIDER_NAMES.map((provider) => profileOf(provider).keyEnv)];
  return names.map((name) => (name ? findKey(name)?.value : null)).filter(isSecret);
}
