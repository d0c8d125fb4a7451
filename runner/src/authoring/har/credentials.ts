import { type Entry, isJson, type Pairs, requestBodyOf, responseBodyOf } from './format.ts';

const SECRET_NAME = new RegExp(
  '(token|secret|password|passwd|passphrase|credential|signature|cookie|authorization|assertion|verifier)s?$|' +
    '(api|access|secret|private|auth|app|subscription|consumer|license)_?key(_id)?s?$|' +
    '(^|_)(auth|pwd|pass|otp|pin|jwt|sig|sid|csrf|xsrf|bearer|session|j?session_?id|phpsessid)$',
);
/** These name a credential in a query or a form, and ordinary data in a JSON body. */
const SECRET_PARAMETER = /^(key|code|appid)$/;
const PAGING_NAME = /(^|_)(page|paging|pagination|next|prev|previous|continuation|cursor|sync)_?token$/;

const PARAMETER = /(^|[?&#;]|\\u0026)([\w.%[\]-]+)=([^&#;\s"'<>\\]+)/g;
const JSON_FIELD = /("(?:[^"\\]|\\.)*")(?:(\s*:\s*)("(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*))?/g;
const MARKUP_FIELD = /<([\w:.-]+)[^<>]*>([^<>]+)(?=<\/)|name="([^"]+)"[^<>]*?(?:value|content)="([^"]+)"/g;
const USER_INFO = /(?<=:\/\/)[^/\s"'<>@]+@/g;
const WEB_TOKEN = /\beyJ[\w-]{8,}\.[\w-]+\.[\w-]*/g;

/** A shorter value, such as a cookie of `1`, would be found in text that has nothing to do with it. */
const SHORTEST_TRACED = 6;

export function isSecretName(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[\W_]+/g, '_')
    .replace(/_$/, '')
    .toLowerCase();
  return SECRET_NAME.test(words) && !PAGING_NAME.test(words);
}

function isSecretParameter(name: string): boolean {
  return isSecretName(decode(name)) || SECRET_PARAMETER.test(name.toLowerCase());
}

function decode(text: string): string {
  return new URLSearchParams(`_=${text}`).get('_') ?? text;
}

/**
 * The credentials of a recording. Each gets one placeholder wherever it stands, so a token that one response hands
 * out still matches the request that sends it back.
 */
export class Credentials {
  private readonly placeholders = new Map<string, string>();
  private readonly traced: [spelling: string, secret: string][];

  constructor(entries: Entry[]) {
    for (const entry of entries) this.gather(entry);
    this.traced = [...this.placeholders.keys()]
      .filter((secret) => secret.length >= SHORTEST_TRACED)
      .flatMap((secret) => spellingsOf(secret).map((spelling): [string, string] => [spelling, secret]))
      .sort(([one], [other]) => other.length - one.length);
    this.placeholders.clear();
  }

  /** How many different values `remove` has replaced. */
  get count(): number {
    return this.placeholders.size;
  }

  remove(text: string): string {
    const named = this.replaceNamed(text.replace(USER_INFO, ''));
    return this.traced.reduce((rest, [spelling, secret]) => rest.replaceAll(spelling, () => this.hide(secret)), named);
  }

  private hide(secret: string): string {
    if (!this.placeholders.has(secret)) this.placeholders.set(secret, `REDACTED-${this.placeholders.size + 1}`);
    return this.placeholders.get(secret) ?? '';
  }

  private replaceNamed(text: string): string {
    const inField = (whole: string, name: string, colon?: string, value?: string): string =>
      value && value !== '""' && isSecretName(name)
        ? `${name}${colon}"${this.hide(String(JSON.parse(value)))}"`
        : whole;
    const inParameter = (whole: string, before: string, name: string, value: string): string =>
      isSecretParameter(name) && !value.startsWith('REDACTED-')
        ? `${before}${name}=${this.hide(decode(value))}`
        : whole;
    return (isJson(text) ? text.replace(JSON_FIELD, inField) : text)
      .replace(PARAMETER, inParameter)
      .replace(WEB_TOKEN, (token) => this.hide(token));
  }

  private gather(entry: Entry): void {
    const { request, response } = entry;
    const headers = [...request.headers, ...response.headers];
    const bodies = [requestBodyOf(entry), responseBodyOf(entry) ?? ''];
    for (const text of [request.url, ...headers.map(({ value }) => value), ...bodies]) this.replaceNamed(text);
    const secrets = [
      ...[...request.cookies, ...response.cookies].map(({ value }) => value),
      ...headers.flatMap(secretsOfHeader),
      ...secretsOfAddress(request.url),
      ...bodies.flatMap((body) => (isJson(body) ? secretsOfJson(JSON.parse(body), false) : secretsOfMarkup(body))),
    ];
    for (const secret of secrets) this.hide(secret);
  }
}

function spellingsOf(secret: string): string[] {
  const inJson = JSON.stringify(secret).slice(1, -1);
  const inForm = new URLSearchParams({ _: secret }).toString().slice(2);
  return [...new Set([secret, inJson, inJson.replaceAll('/', '\\/'), inForm, inForm.replaceAll('+', '%20')])];
}

function secretsOfHeader({ name, value }: Pairs[number]): string[] {
  const contentOf = (cookie: string): string => cookie.slice(cookie.indexOf('=') + 1).trim();
  if (/^cookie$/i.test(name)) return value.split(';').map(contentOf);
  if (/^set-cookie$/i.test(name)) return value.split('\n').map((cookie) => contentOf(cookie.split(';')[0] ?? ''));
  if (!isSecretName(name)) return [];
  const [, scheme = '', secret = value] = /^(\w+) +(.+)$/.exec(value) ?? [];
  if (!/^basic$/i.test(scheme)) return [secret];
  const [user = '', ...password] = Buffer.from(secret, 'base64').toString().split(':');
  // A service that wants no password takes the key as the user's name.
  return [secret, password.join(':') || user];
}

function secretsOfAddress(address: string): string[] {
  if (!URL.canParse(address)) return [];
  const { username, password } = new URL(address);
  return [decode(password || username)];
}

function secretsOfJson(value: unknown, isSecret: boolean): string[] {
  if (typeof value === 'string') return isSecret ? [value] : [];
  if (typeof value !== 'object' || value === null) return [];
  const isOwnValue = (name: string): boolean => isSecret && (Array.isArray(value) || /^(value|id|key)$/.test(name));
  return Object.entries(value).flatMap(([name, item]) => secretsOfJson(item, isSecretName(name) || isOwnValue(name)));
}

function secretsOfMarkup(text: string): string[] {
  return [...text.matchAll(MARKUP_FIELD)].flatMap(([, element, content, field, value]) =>
    isSecretName(element ?? field ?? '') ? (content ?? value ?? '').trim() : [],
  );
}
