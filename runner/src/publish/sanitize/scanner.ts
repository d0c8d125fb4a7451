import { type Machine, machineRules, settingRules, thisMachine } from './machine.ts';
import { FORM_RULES, MADE_UP, type Rule, type SecretKind } from './rules.ts';
import { secretsSetIn } from './settings.ts';
import { findVendorTokens } from './vendors.ts';

const KIND_LABELS: Record<SecretKind, string> = {
  key: 'a key',
  'private-key': 'a private key',
  authorization: 'an authorization value',
  'url-credentials': 'credentials in a URL',
  account: 'an account id',
  home: 'a home path',
  host: 'a host name',
};

/** These say who or where somebody is, and open nothing. */
const NAMES: SecretKind[] = ['account', 'home', 'host'];

interface Hit {
  kind: SecretKind;
  start: number;
  end: number;
  isCertain: boolean;
}

export class Scanner {
  private readonly certainRules: Rule[];

  constructor(
    secrets: readonly string[] = [],
    machine?: Machine,
    private readonly rules = [...machineRules(machine ?? thisMachine(), secrets), ...FORM_RULES],
  ) {
    this.certainRules = rules.filter(({ isCertain }) => isCertain);
  }

  /** A scanner that is also sure of the secrets that these commands or files of credentials set. */
  knowing(settings: readonly string[]): Scanner {
    const learned = settings.flatMap((text) => secretsSetIn(text)).flatMap(settingRules);
    return learned.length > 0 ? withRules([...this.rules, ...learned]) : this;
  }

  /** A scanner that leaves paths, hosts and account ids alone. */
  forCredentials(): Scanner {
    return withRules(this.rules.filter(({ kind }) => !NAMES.includes(kind)));
  }

  /** Returns the kind and place of the first certain secret, never its value. */
  findCertain(text: string, place: string): string | null {
    const hit = findHits(this.certainRules, text).find(({ isCertain }) => isCertain);
    if (!hit) return null;
    const line = text.includes('\n') ? `, line ${text.slice(0, hit.start).split('\n').length}` : '';
    return `${KIND_LABELS[hit.kind]} in ${this.redact(place)}${line}`;
  }

  /** Puts a mark in each secret's place. A possible secret stays if `isFixture` knows it. */
  redact(text: string, isFixture: (value: string) => boolean = () => false): string {
    const hits = findHits(this.rules, text);
    return withMarks(
      text,
      hits.filter(({ start, end, isCertain }) => isCertain || !isFixture(text.slice(start, end))),
    );
  }

  /** Like `redactAll`, but what only looks like a secret stays. */
  redactCertain<T>(value: T): T {
    const certainIn = (text: string): Hit[] => findHits(this.certainRules, text).filter(({ isCertain }) => isCertain);
    return mapTexts(value, (text) => withMarks(text, certainIn(text)), CODED);
  }

  /** Returns a copy of a record with every string in it redacted. */
  redactAll<T>(value: T, isFixture?: (value: string) => boolean): T {
    return mapTexts(value, (text) => this.redact(text, isFixture), CODED);
  }
}

function withRules(rules: Rule[]): Scanner {
  return new Scanner([], undefined, rules);
}

/** Fields that hold only ids, digests, times and codes of our own. A mark in one would break its form. */
const CODED = new Set(
  `id campaign follows run bundle contract harness at createdAt finishedAt kind fault origin approach feedback sandbox
  outcome reason stop result rule replyFormat recorded replayed usd reservedUsd chargedUsd price`.split(/\s+/),
);

/** A copy of a record in which every string, but those of the `kept` fields, has been through `map`. */
export function mapTexts<T>(value: T, map: (text: string) => string, kept?: ReadonlySet<string>): T {
  if (typeof value === 'string') return map(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, map, kept)) as T;
  if (typeof value !== 'object' || value === null) return value;
  const members = Object.entries(value).map(([key, item]) => [key, kept?.has(key) ? item : mapTexts(item, map, kept)]);
  return Object.fromEntries(members) as T;
}

function findHits(rules: Rule[], text: string): Hit[] {
  const hits = findVendorTokens(text).map(([start, end]): Hit => {
    const token = text.slice(start, end);
    return { kind: 'key', start, end, isCertain: new Set(token.slice(-20)).size >= 10 && !MADE_UP.test(token) };
  });
  for (const { kind, pattern, isCertain } of rules) {
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const end = match.index + match[0].length;
      hits.push({ kind, start: end - (match[1]?.length ?? 0), end, isCertain: isCertain?.(match) ?? false });
    }
  }
  return hits.sort((a, b) => a.start - b.start || b.end - a.end);
}

function withMarks(text: string, hits: Hit[]): string {
  let redacted = '';
  let done = 0;
  for (const { kind, start, end } of hits) {
    if (end <= done) continue;
    if (start >= done) redacted += `${text.slice(done, start)}[redacted:${kind}]`;
    done = end;
  }
  return redacted + text.slice(done);
}
