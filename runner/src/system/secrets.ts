import { existsSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { parse } from 'dotenv';
import { InputError } from './errors.ts';
import { terminal } from './events.ts';
import { readText } from './text.ts';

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
  const fromFile = readDotEnv()[name]?.trim();
  return fromFile ? { value: fromFile, source: '.env' } : null;
}

export function readDotEnv(): Record<string, string> {
  // A folder named .env is a Python virtual environment.
  return existsSync('.env') && statSync('.env').isFile() ? parse(readText('.env')) : {};
}

const CREDENTIAL_NAME = new RegExp(
  [
    String.raw`^\.env|^[._](npmrc|pypirc|netrc|pgpass|my\.cnf|git-credentials|htpasswd|dockercfg|dev\.vars)$`,
    String.raw`\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|har|tfvars|tfstate)$`,
    String.raw`^id_(rsa|dsa|ecdsa|ed25519)(?!.*\.(py|go|rs|java|[cm]?[jt]sx?)$)`,
    String.raw`^\.?(credentials|secrets?|passwords?|kubeconfig)((\.\w+)?\.(json|ya?ml|toml|ini|txt))?$`,
    String.raw`^(client[-_]secret|service[-_]?account).*\.json$`,
  ].join('|'),
  'i',
);
const CREDENTIAL_FOLDER = /(^|\/)\.(ssh|aws|kube|gnupg|secrets)\//;
const TEMPLATE = /[._-](example|sample|template|dist)(\.\w+)?$/i;

/** Whether a file is named as files of credentials are. A template such as `.env.example` is meant to be shared. */
export function isCredentialFile(path: string): boolean {
  return (CREDENTIAL_NAME.test(basename(path)) || CREDENTIAL_FOLDER.test(path)) && !TEMPLATE.test(path);
}

export function isSecret(key: string | null | undefined): key is string {
  return typeof key === 'string' && key.length >= SHORTEST_SECRET;
}

/** The key in the named variable: from the environment, from `.env`, or typed at a terminal. */
export async function requireKey(name: string): Promise<string> {
  const key = findKey(name)?.value ?? (await terminal.askHidden?.(`${name} (not shown, not stored): `)) ?? '';
  if (key === '')
    throw new InputError(`${name} is not set. Set it in the environment, or in a .env file in this folder.`);
  if (!/^[\x21-\x7e]+$/.test(key)) {
    throw new InputError(`${name} holds a space or a character that no key has. Copy the key again.`);
  }
  return key;
}

export type Scrub = (text: string) => string;

/** Matches a secret as it is, and under the escapes of JSON and of URLs. */
function spellingsOf(secret: string): RegExp {
  const units = secret.split('').map((unit) => {
    const hex = unit.charCodeAt(0).toString(16).padStart(4, '0');
    const anyCase = hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
    const backslash = '/\\"'.includes(unit) ? '\\\\?' : '';
    return `(?:${backslash}\\u${hex}|\\\\u${anyCase}|%${anyCase.replace(/^00/, '')})`;
  });
  return new RegExp(units.join(''), 'g');
}

/** Takes keys out of any text, and replaces each of `others` by its stand-in. JSON stays valid JSON. */
export function toScrub(keys: string[], others: [secret: string, standIn: string][] = []): Scrub {
  const longestFirst = [...new Set(keys)].sort((a, b) => b.length - a.length);
  const pairs = [...longestFirst.map((key) => [key, '[key removed]'] as const), ...others];
  const rules = pairs.map(([secret, standIn]) => [spellingsOf(secret), JSON.stringify(standIn).slice(1, -1)] as const);
  return (text) => rules.reduce((rest, [pattern, standIn]) => rest.replace(pattern, () => standIn), text);
}
