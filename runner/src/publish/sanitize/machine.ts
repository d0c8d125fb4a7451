import { homedir, hostname } from 'node:os';
import { InputError } from '../../system/errors.ts';
import { readDotEnv } from '../../system/secrets.ts';
import { type Rule, SECRET_NAME, type SecretKind, SHORT_SECRET_NAME, START } from './rules.ts';
import { isPlaceholder, passwordsIn, type Setting } from './settings.ts';

/** Values that are known to be private on this machine. */
export interface Machine {
  environment: Record<string, string | undefined>;
  /** The variables of `.env` in the current folder. */
  dotEnv?: Record<string, string>;
  home: string;
  host: string;
}

const SECRET_VARIABLE = new RegExp(`(?:${SECRET_NAME}|${SHORT_SECRET_NAME})$`, 'i');
const ACCOUNT_VARIABLE = /_(PROJECT|ORG|ACCOUNT|TENANT)_ID$|^(NEBIUS_AI|CONTREE)_PROJECT$/;
/** Names that fixtures use as readily as machines do. */
const COMMON_USER = /^(root|user|admin|app|node|test|dev|me|ubuntu|runner|guest|alice|bob|pyodide|web_user|home|tmp)$/i;
const SHORTEST_SECRET = 8;

export function thisMachine(): Machine {
  return { environment: process.env, dotEnv: readableDotEnv(), home: homedir(), host: hostname() };
}

/** The message that says what is wrong with `.env` is sanitized too. */
function readableDotEnv(): Record<string, string> {
  try {
    return readDotEnv();
  } catch (error) {
    if (error instanceof InputError) return {};
    throw error;
  }
}

export function machineRules({ environment, dotEnv = {}, home, host }: Machine, secrets: readonly string[]): Rule[] {
  const variables = [...Object.entries(environment), ...Object.entries(dotEnv)];
  const valuesOf = (names: RegExp): string[] =>
    variables.flatMap(([name, value]) => (names.test(name) && value && !isPlaceholder(value) ? value : []));
  const inAddresses = variables.flatMap(([, value = '']) => passwordsIn(value));
  const keys = new Set([...secrets, ...valuesOf(SECRET_VARIABLE), ...inAddresses]);
  return [
    ...[...keys].flatMap((value) => valueRules('key', value.trim())),
    ...valuesOf(ACCOUNT_VARIABLE).flatMap((value) => valueRules('account', value.trim())),
    ...homeRules(home),
    ...hostRules(host),
  ];
}

/** A secret that a command sets is sure where it stands after `before`, however short. Elsewhere it is a known value. */
export function settingRules({ before, value }: Setting): Rule[] {
  return [toRule('key', `${literal(before)}(${literal(value)})`, true), ...valueRules('key', value)];
}

function literal(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
}

/** The text as it stands in JSON, and in JSON within JSON. */
function spellings(text: string): string[] {
  const escaped = (each: string): string => JSON.stringify(each).slice(1, -1);
  return [...new Set([escaped(escaped(text)), escaped(text), text])];
}

function toRule(kind: SecretKind, source: string, isCertain: boolean): Rule {
  return { kind, pattern: new RegExp(source, 'g'), isCertain: isCertain ? () => true : undefined };
}

/** A short or wordy value, such as a local server's `test-key`, can occur by chance, so it is never certain. */
function valueRules(kind: SecretKind, value: string): Rule[] {
  if (value.length < SHORTEST_SECRET) return [];
  const isDistinct = value.length >= 20 || (value.length >= 10 && /\d/.test(value) && /[a-z]/i.test(value));
  if (!isDistinct) return [toRule(kind, `${START}(${spellings(value).map(literal).join('|')})(?![A-Za-z0-9])`, false)];
  const forms = [...spellings(value), encodeURIComponent(value), value.replaceAll('/', '\\/'), ...base64Forms(value)];
  return [toRule(kind, `(${[...new Set(forms)].map(literal).join('|')})`, true)];
}

/** Inside longer base64, such as a Basic header, a value has one of three spellings, by its offset. */
function base64Forms(value: string): string[] {
  const bytes = Buffer.from(value);
  return [0, 1, 2].map((skipped) => {
    const rest = bytes.subarray(skipped);
    return rest.subarray(0, rest.length - (rest.length % 3)).toString('base64');
  });
}

function homeRules(home: string): Rule[] {
  const parts = home.split(/[\\/]/).filter(Boolean);
  const name = parts.at(-1);
  if (!name) return [];
  const forms = [...spellings(home.replace(/[\\/]$/, '')), ...(home.includes('\\') ? [parts.join('/')] : [])];
  const isDistinct = parts.length >= 2 && name.length >= 3 && !COMMON_USER.test(name);
  const end = isDistinct ? String.raw`(?![\w-])` : String.raw`(?=[\\/][\w.\\])`;
  return [toRule('home', `${START}(${forms.map(literal).join('|')})${end}`, isDistinct)];
}

/** A host called `build` or `python` is taken for a host only where nothing else could stand. */
function hostRules(host: string): Rule[] {
  if (host.length < 3 || host.startsWith('localhost')) return [];
  const name = String.raw`(${literal(host)})(?![\w-]|\.\w)`;
  if (host.length < 8 || !/[\d.-]/.test(host)) return [toRule('host', String.raw`(?:://|\w@)${name}`, false)];
  return [toRule('host', START + name, /\d|\./.test(host) && /[a-z]/i.test(host))];
}
