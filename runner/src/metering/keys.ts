import { existsSync, statSync } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { parseEnv } from 'node:util';
import { InputError } from '../system/errors.ts';
import { readText } from '../system/text.ts';
import { PROVIDER_NAMES, profileOf } from './profiles.ts';

/** Anything shorter is a placeholder such as `none`, and scrubbing it would damage the code in a reply. */
const SHORTEST_SECRET = 8;

export interface FoundKey {
  value: string;
  source: 'environment' | '.env';
}

/** `.env` is read and never loaded into the environment, so no child process inherits what it holds. */
export function findKey(name: string): FoundKey | null {
  const fromEnvironment = process.env[name]?.trim();
  if (fromEnvironment) return { value: fromEnvironment, source: 'environment' };
  // A folder named .env is a Python virtual environment.
  if (!existsSync('.env') || !statSync('.env').isFile()) return null;
  const fromFile = (parseEnv(readText('.env')) as Record<string, string | undefined>)[name]?.trim();
  return fromFile ? { value: fromFile, source: '.env' } : null;
}

/** For each provider that needs a key: its variable, and where that is set. */
export function providerKeys(): { provider: string; variable: string; source: FoundKey['source'] | null }[] {
  return PROVIDER_NAMES.flatMap((provider) => {
    const variable = profileOf(provider).keyEnv;
    return variable ? [{ provider, variable, source: findKey(variable)?.source ?? null }] : [];
  });
}

export function isSecret(key: string | null | undefined): key is string {
  return typeof key === 'string' && key.length >= SHORTEST_SECRET;
}

/** The providers' keys that are at hand, and the one in the named variable. */
export function knownKeys(keyEnv?: string | null): string[] {
  const names = [keyEnv, ...PROVIDER_NAMES.map((provider) => profileOf(provider).keyEnv)];
  return names.map((name) => (name ? findKey(name)?.value : null)).filter(isSecret);
}

/** The key in the named variable: from the environment, from `.env`, or typed at a terminal. */
export async function requireKey(name: string): Promise<string> {
  const canAsk = process.stdin.isTTY && process.stderr.isTTY;
  const key = findKey(name)?.value ?? (canAsk ? await askHidden(`${name} (not shown, not stored): `) : '');
  if (key === '')
    throw new InputError(`${name} is not set. Set it in the environment, or in a .env file in this folder.`);
  if (!/^[\x21-\x7e]+$/.test(key)) {
    throw new InputError(`${name} holds a space or a character that no key has. Copy the key again.`);
  }
  return key;
}

async function askHidden(question: string): Promise<string> {
  const silence = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: process.stdin, output: silence, terminal: true });
  process.stderr.write(question);
  try {
    const left = new Promise<string>((resolve) => lines.once('close', () => resolve('')));
    return (await Promise.race([lines.question('').catch(() => ''), left])).trim();
  } finally {
    lines.close();
    process.stderr.write('\n');
  }
}
