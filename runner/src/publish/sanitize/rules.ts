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
export const ASSIGN = String.raw`\\{0,3}["']?\s{0,3}[:=]\s{0,3}\\{0,3}["']?`;
const TOKEN = String.raw`[\w.~+/=-]`;
const HAS_DIGIT = String.raw`(?=${TOKEN}{0,200}\d)`;
const PEM = '[A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,6}-----';

/** How the name of a secret ends. The short words count only in capitals or as a variable's name. */
export const SECRET_NAME = String.raw`(?:TOKEN|SECRET(?:_KEY)?|PASSW(?:OR)?D|PASSPHRASE|CREDENTIALS?|API[-_]?KEY)(?:[-_](?:BASE|PROD|STAGING|DEV|\d+))?`;
export const SHORT_SECRET_NAME = '(?:(?<![A-Za-z])(?:KEY|PAT|PASS|AUTH)|(?<=_)PWD)';

export const MADE_UP =
  /test|fake|example|dummy|sample|fixture|demo|placeholder|made.?up|not.?a?.?real|xxxx|abcd|1234|0000/i;

export function looksRandom(text: string): boolean {
  const longest = text.split(/[-_.]/).reduce((a, b) => (b.length > a.length ? b : a));
  return new Set(longest).size >= 11 && /\d/.test(longest) && /[A-Za-z]/.test(longest) && !MADE_UP.test(text);
}

export function rule(kind: SecretKind, source: string, flags = '', isCertain?: Rule['isCertain']): Rule {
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
    `(?:authorization|api[-_]?key|access[-_]key|(?:api|auth|access|private|refresh|session)[-_]token|secret|password)${ASSIGN}${HAS_DIGIT}(${TOKEN}{8,})`,
    'i',
  ),
  rule('authorization', String.raw`(?:${SECRET_NAME}|${SHORT_SECRET_NAME})=\\{0,3}["']?(?![$=[{])([^\s"'\\]{6,})`),
  rule('authorization', `(?:${SECRET_NAME}|${SHORT_SECRET_NAME})${ASSIGN}${HAS_DIGIT}(${TOKEN}{8,})`),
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
    String.raw`[?&](?:api[-_]?key|key|(?:access_|auth_|private_)?token|sig|signature|password)=([\w.~+%-]{8,})`,
    'i',
  ),
  rule(
    'account',
    String.raw`${START}((?:org-|proj_|acct_)(?=\w{0,60}[\dA-Z])[A-Za-z0-9]{12,}|(?:ai)?(?:project|tenant|serviceaccount)-[eu]\d\d[a-z0-9]{10,})`,
  ),
  rule('account', `(?:account|organi[sz]ation|org|tenant|project)[-_]?id${ASSIGN}${HAS_DIGIT}(${TOKEN}{8,})`, 'i'),
  rule('account', String.raw`arn:aws[\w-]{0,10}:[\w-]{1,40}:[\w-]{0,30}:(\d{12})`),
  // The names that are left out are the sandboxes' own, and the same everywhere.
  rule(
    'home',
    String.raw`${START}(/(?:home|Users)/(?!pyodide\b|web_user\b|patchdesk(?![\w.-]))[\p{L}\d_][\p{L}\d_.-]{0,60})`,
    'u',
  ),
  rule('home', String.raw`${START}([A-Z]:\\{1,4}Users\\{1,4}[\p{L}\d_][\p{L}\d_.-]{0,60})`, 'u'),
  rule(
    'host',
    String.raw`(?:://|@)([\w.-]{1,200}\.(?:internal|local|lan|corp|intranet|home\.arpa)|(?:10\.\d{1,3}|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d{1,3}\.\d{1,3})(?![\w-]|\.\w)`,
  ),
];
