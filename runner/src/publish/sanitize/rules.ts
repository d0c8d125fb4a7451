import { homedir, hostname } from 'node:os';

export type SecretKind = 'key' | 'private-key' | 'authorization' | 'url-credentials' | 'account' | 'home' | 'host';

/**
 * The secret is the pattern's first group, and ends the match. No pattern takes in a quotation mark or half an escape,
 * so a request or reply is still JSON once it is redacted.
 */
export interface Rule {
  kind: SecretKind;
  pattern: RegExp;
  /** Whether a match is surely real. Only such a match counts in source code, where made-up tokens are common. */
  isCertain?: (match: RegExpExecArray) => boolean;
}

/** The start of a word, also after an escape such as `\n` in JSON text. */
export const START = String.raw`(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))`;
const ASSIGN = String.raw`\\{0,3}["']?\s{0,3}[:=]\s{0,3}\\{0,3}["']?`;
const TOKEN = String.raw`[\w.~+/=-]`;
const HAS_DIGIT = String.raw`(?=${TOKEN}{0,200}\d)`;
const PEM = '[A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,6}-----';

const MADE_UP = /test|fake|example|dummy|sample|fixture|demo|placeholder|made.?up|not.?a?.?real|xxxx|abcd|1234|0000/i;

function looksRandom(text: string): boolean {
  const longest = text.split(/[-_.]/).reduce((a, b) => (b.length > a.length ? b : a));
  return new Set(longest).size >= 11 && /\d/.test(longest) && /[A-Za-z]/.test(longest) && !MADE_UP.test(text);
}

function rule(kind: SecretKind, source: string, flags = '', isCertain?: Rule['isCertain']): Rule {
  return { kind, pattern: new RegExp(source, `g${flags}`), isCertain };
}

const KEY_FORMS = [
  String.raw`(?:sk-|[sr]k_(?:live|test)_|glpat-|nvapi-|xox[abprs]-|github_pat_|AIza)[\w-]{16,}`,
  '(?:gh[pousr]|hf|gsk|npm)_[A-Za-z0-9]{24,}',
  'A[KS]IA[0-9A-Z]{16}',
  String.raw`v1\.C[\w.-]{80,}`,
];

/** What secrets look like, whoever they belong to. */
export const FORM_RULES: Rule[] = [
  rule(
    'private-key',
    String.raw`(-----BEGIN ${PEM}(?:(?:(?!-----)[^]){0,16000}-----END ${PEM}|(?:[A-Za-z0-9+/=\r\n]|\\{1,2}[nr]){0,16000}))`,
    '',
    ([key]) => new Set(/[A-Za-z0-9+/]{60}/.exec(key)?.[0]).size >= 20,
  ),
  rule('key', `${START}(${KEY_FORMS.join('|')})`, '', ([key]) => looksRandom(key)),
  rule('key', String.raw`${START}(eyJ[\w-]{8,4000}\.eyJ[\w-]{8,8000}\.[\w-]{8,})`),
  rule('authorization', `authorization${ASSIGN}(?:bearer|basic|token|digest) {1,3}(${TOKEN}{6,})`, 'i'),
  rule('authorization', `bearer ${HAS_DIGIT}(${TOKEN}{12,})`, 'i'),
  rule(
    'authorization',
    `(?:authorization|api[-_]?key|access[-_]key|(?:auth|access|session)[-_]token|secret|password)${ASSIGN}${HAS_DIGIT}(${TOKEN}{8,})`,
    'i',
  ),
  rule('authorization', String.raw`cookie${ASSIGN}[\w.-]{1,60}=(${TOKEN}{8,})`, 'i'),
  rule(
    'url-credentials',
    String.raw`://([^\s/@"'\\{}<>[\]]{3,300})(?=@([\w.-]{1,200}))`,
    '',
    ([, credentials = '', host = '']) =>
      looksRandom(credentials.split(':').at(-1) ?? '') && !/example|localhost|\.(test|invalid)$/.test(host),
  ),
  rule(
    'url-credentials',
    String.raw`[?&](?:api[-_]?key|key|(?:access_)?token|sig|signature|password)=([\w.~+%-]{8,})`,
    'i',
  ),
  rule(
    'account',
    String.raw`${START}((?:org-|proj_|acct_)(?=\w{0,60}[\dA-Z])[A-Za-z0-9]{12,}|(?:ai)?(?:project|tenant|serviceaccount)-[eu]\d\d[a-z0-9]{10,})`,
  ),
  rule('account', `(?:account|organi[sz]ation|org|tenant|project)[-_]?id${ASSIGN}${HAS_DIGIT}(${TOKEN}{8,})`, 'i'),
  rule('account', String.raw`arn:aws[\w-]{0,10}:[\w-]{1,40}:[\w-]{0,30}:(\d{12})`),
  // The two names that are left out are the sandbox's own, and the same everywhere.
  rule('home', String.raw`${START}(/(?:home|Users)/(?!pyodide\b|web_user\b)[\p{L}\d_][\p{L}\d_.-]{0,60})`, 'u'),
  rule('home', String.raw`${START}([A-Z]:\\{1,4}Users\\{1,4}[\p{L}\d_][\p{L}\d_.-]{0,60})`, 'u'),
  rule(
    'host',
    String.raw`(?:://|@)([\w.-]{1,200}\.(?:internal|local|lan|corp|intranet|home\.arpa)|(?:10\.\d{1,3}|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d{1,3}\.\d{1,3})(?![\w-]|\.\w)`,
  ),
];

/** Values that are known to be private on this machine. */
export interface Machine {
  environment: Record<string, string | undefined>;
  home: string;
  host: string;
}

const SECRET_VARIABLE = /(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD)$/i;
const ACCOUNT_VARIABLE = /_(PROJECT|ORG|ACCOUNT|TENANT)_ID$|^(NEBIUS_AI|CONTREE)_PROJECT$/;
/** Names that fixtures use as readily as machines do. */
const COMMON_USER = /^(root|user|admin|app|node|test|dev|me|ubuntu|runner|guest|alice|bob|pyodide|web_user|home|tmp)$/i;
const SHORTEST_SECRET = 8;

export function thisMachine(): Machine {
  return { environment: process.env, home: homedir(), host: hostname() };
}

export function machineRules({ environment, home, host }: Machine, secrets: readonly string[]): Rule[] {
  const valuesOf = (names: RegExp): string[] =>
    Object.entries(environment).flatMap(([name, value]) =>
      names.test(name) && value && value[0] !== '/' ? value : [],
    );
  return [
    ...[...new Set([...secrets, ...valuesOf(SECRET_VARIABLE)])].flatMap((value) => valueRules('key', value.trim())),
    ...valuesOf(ACCOUNT_VARIABLE).flatMap((value) => valueRules('account', value.trim())),
    ...homeRules(home),
    ...hostRules(host),
  ];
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
