import { type Finding, notDerived } from './findings.ts';

/** What the runner and the publisher leave in a secret's place. */
const MARK = /\[redacted:[a-z-]+\]|\[key removed\]/;

export function isRedacted(value: unknown): boolean {
  return MARK.test(JSON.stringify(value) ?? '');
}

/** Whether the recorded text is the original one with some stretches of it replaced by marks. */
export function isRedactionOf(recorded: string, original: string): boolean {
  const [first = '', ...rest] = recorded.split(MARK);
  const last = rest.pop();
  if (last === undefined || !original.startsWith(first)) return false;
  let at = first.length;
  for (const piece of rest) {
    at = original.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return original.slice(at).endsWith(last);
}

/** The runner worked from the text before its redaction, so a redacted source can contradict nothing. */
export function unlessRedacted(finding: Finding, source: unknown): Finding {
  return finding.answer === 'no' && isRedacted(source) ? notDerived(finding.part, 'redacted') : finding;
}
