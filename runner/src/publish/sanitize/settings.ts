import { isCredentialFile } from '../../system/secrets.ts';
import { FORM_RULES, rule, SECRET_NAME, SHORT_SECRET_NAME } from './rules.ts';

/** A secret that a command or a file of credentials sets, with the few characters that stand before it. */
export interface Setting {
  before: string;
  value: string;
}

const VALUE = String.raw`(?:\\?["'])?((?<=["'])[^"'\\\n]{4,}|[^\s"'\\;&|()<>]{4,})`;
const ADDRESS_RULES = [
  rule('url-credentials', String.raw`://[^\s/:@"'[]*:([^\s/"'\\]{4,})(?=@)`),
  rule('url-credentials', String.raw`://([\w.~%-]{16,})(?=(?::[^\s/@]*)?@)`),
  rule('url-credentials', String.raw`[?&](?:key|sig|signature|auth|\w*token|password)=([\w.~+%-]{8,})`, 'i'),
];

/** These would match too much of source code, where `token = parse(text)` is no secret. */
const SETTING_RULES = [
  ...ADDRESS_RULES,
  ...FORM_RULES.filter(({ kind }) => kind === 'key' || kind === 'authorization'),
  rule('key', `${SECRET_NAME}["']?(?: ?= ?|: )${VALUE}`, 'i'),
  rule('key', `${SHORT_SECRET_NAME}["']?(?: ?= ?|: )${VALUE}`),
  rule('key', String.raw`(?:--[\w-]{0,40}${SECRET_NAME}|_authToken) +(?!-)${VALUE}`, 'i'),
  rule('key', String.raw`\bcurl\b[^\n;|]{0,400} (?:-u|--user) ?["']?[^\s:]+:${VALUE}`),
];

const STOCK_WORDS = new RegExp(
  `^(?:${[
    'test(?:ing)?|fake|dummy|example|sample|placeholder|changeme|insecure|unused|empty|none|null|true|false',
    'not|a|real|my|your|ci|dev|local|django|postgres|mysql|git|root|admin|x-oauth-basic',
    String.raw`sk|api|key|token|secret|password|pass|x|0|1234?|[\W_]`,
  ].join('|')})*$`,
  'i',
);
const REFERENCE = /^[$`]|^\[redacted|^(?:~|\.{1,2}|\/[A-Za-z][a-z]*)\/|\.(?:json|pem|key|txt|ya?ml)$/;

/** Whether a value is a variable or a path, or says that it is no secret, as `not-a-real-key` does. */
export function isPlaceholder(value: string): boolean {
  return REFERENCE.test(value) || (value.length <= 80 && STOCK_WORDS.test(value));
}

export function secretsSetIn(text: string, rules = SETTING_RULES): Setting[] {
  return rules
    .flatMap(({ pattern }) => [...text.matchAll(pattern)])
    .map(({ 0: whole, 1: value = '' }) => ({ before: whole.slice(0, -value.length).slice(-8), value }))
    .filter(({ value }) => !isPlaceholder(value));
}

/** The credentials of the URLs in a text. */
export function passwordsIn(text: string): string[] {
  return text.includes('://') ? secretsSetIn(text, ADDRESS_RULES).map(({ value }) => value) : [];
}

/** The commands and the files of credentials that a record holds, at any depth. */
export function settingsOf(record: unknown): string[] {
  if (typeof record !== 'object' || record === null) return [];
  if (Array.isArray(record)) return record.flatMap(settingsOf);
  return Object.entries(record).flatMap(([key, item]) => {
    if (key === 'install' && Array.isArray(item)) return item.map(String);
    if (typeof item !== 'string') return settingsOf(item);
    return key === 'command' || (key.includes('.') && isCredentialFile(key)) ? [item] : [];
  });
}
