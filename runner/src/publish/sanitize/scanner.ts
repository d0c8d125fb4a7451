import { FORM_RULES, type Machine, machineRules, type Rule, type SecretKind, thisMachine } from './rules.ts';

const KIND_LABELS: Record<SecretKind, string> = {
  key: 'a key',
  'private-key': 'a private key',
  authorization: 'an authorization value',
  'url-credentials': 'credentials in a URL',
  account: 'an account id',
  home: 'a home path',
  host: 'a host name',
};

interface Hit {
  kind: SecretKind;
  start: number;
  end: number;
  isCertain: boolean;
}

export class Scanner {
  private readonly rules: Rule[];
  private readonly certainRules: Rule[];

  constructor(secrets: readonly string[] = [], machine: Machine = thisMachine()) {
    this.rules = [...machineRules(machine, secrets), ...FORM_RULES];
    this.certainRules = this.rules.filter(({ isCertain }) => isCertain);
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
    let redacted = '';
    let done = 0;
    for (const { kind, start, end, isCertain } of findHits(this.rules, text)) {
      if (end <= done || (!isCertain && isFixture(text.slice(start, end)))) continue;
      if (start >= done) redacted += `${text.slice(done, start)}[redacted:${kind}]`;
      done = end;
    }
    return redacted + text.slice(done);
  }

  /** Like `redactAll`, but what only looks like a secret stays. */
  redactCertain<T>(value: T): T {
    return this.redactAll(value, () => true);
  }

  /** Returns a copy of a record with every string in it redacted. */
  redactAll<T>(value: T, isFixture?: (value: string) => boolean): T {
    if (typeof value === 'string') return this.redact(value, isFixture) as T;
    if (Array.isArray(value)) return value.map((item) => this.redactAll(item, isFixture)) as T;
    if (typeof value !== 'object' || value === null) return value;
    const members = Object.entries(value).map(([key, item]) => [
      key,
      CODED.has(key) ? item : this.redactAll(item, isFixture),
    ]);
    return Object.fromEntries(members) as T;
  }
}

/** Fields that hold only ids, digests, times and codes of our own. A mark in one would break its form. */
const CODED = new Set(
  `id campaign follows run bundle contract harness at createdAt finishedAt kind fault origin approach feedback sandbox
  outcome reason stop result rule replyFormat recorded replayed usd reservedUsd chargedUsd price`.split(/\s+/),
);

function findHits(rules: Rule[], text: string): Hit[] {
  const hits: Hit[] = [];
  for (const { kind, pattern, isCertain } of rules) {
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const end = match.index + match[0].length;
      hits.push({ kind, start: end - (match[1]?.length ?? 0), end, isCertain: isCertain?.(match) ?? false });
    }
  }
  return hits.sort((a, b) => a.start - b.start || b.end - a.end);
}
