import { countOf } from '../../../shared/collections.ts';
import type { Analysis } from '../../../shared/formats/analysis.ts';
import type { Change } from '../../../shared/formats/change.ts';
import { explainChange, nextStep } from '../../../shared/present/change/advice.ts';
import { describeFailure } from '../../../shared/present/change/facts.ts';
import { headlineOf, outcomeLabel } from '../../../shared/present/change/headline.ts';
import { failuresOf } from '../../../shared/present/change/tests.ts';
import { reasonLabel } from '../../../shared/present/reasons.ts';
import { excerpt } from '../../../shared/text.ts';
import type { GateResult } from '../gate/gate.ts';
import { sanitize } from '../publish/sanitize/sanitize.ts';

/** What an agent's context can spare. */
const MOST = { failures: 10, outputs: 3, outputLines: 15, gaps: 10, line: 300, text: 1500 };
/** The agent cannot settle these, so they come after those that it can. */
export const FOR_A_PERSON = ['expectation-changed', 'already-failing'];

/** A result of the gate, sanitized and bounded in size, for a coding agent to read. */
export interface Digest {
  outcome: GateResult['outcome'];
  reason: string;
  headline: string;
  detail?: string;
  next?: string;
  passed: number;
  total: number;
  failures: { reason: string; summary: string; output?: string }[];
  moreFailures: number;
  /** The changes that no test checks, worst first. */
  gaps: Gap[];
  moreGaps: number;
}

export interface Gap {
  path: string;
  lines: number[];
  status: string;
  difference?: { call: string; without: string; with: string };
}

export function toDigest(raw: GateResult): Digest {
  const result = sanitize(raw);
  const { outcome, reason, change } = result;
  const failures = change ? listFailures(change) : [];
  const gaps = listGaps(change?.analysis);
  const [detail, next] = change ? [explainChange(change), nextStep(change)] : [result.detail];
  return {
    outcome,
    reason,
    headline: change ? headlineOf(change) : `${outcomeLabel(result)} (${reasonLabel(reason)}): no test ran.`,
    detail: detail && excerpt(detail, MOST.text),
    next: next && excerpt(next, MOST.text),
    passed: countOf(change?.checks ?? [], ({ status }) => status === 'passed'),
    total: change?.checks.length ?? 0,
    failures: failures.slice(0, MOST.failures),
    moreFailures: Math.max(0, failures.length - MOST.failures),
    gaps: gaps.slice(0, MOST.gaps),
    moreGaps: Math.max(0, gaps.length - MOST.gaps),
  };
}

function listFailures(change: Change): Digest['failures'] {
  const rank = ({ reason }: { reason: string }): number => Number(FOR_A_PERSON.includes(reason));
  const tail = (output: string): string =>
    output.trimEnd().split('\n').slice(-MOST.outputLines).join('\n').slice(-MOST.text);
  return failuresOf(change)
    .sort((a, b) => rank(a) - rank(b))
    .map((failure, index) => ({
      reason: failure.reason,
      summary: excerpt(describeFailure(failure), MOST.line),
      output: failure.output && index < MOST.outputs ? tail(failure.output) : undefined,
    }));
}

function listGaps(analysis: Analysis | undefined): Gap[] {
  const cut = (text: string): string => excerpt(text, MOST.line);
  const rank = ({ difference, status }: Gap): number => (difference ? 0 : status === 'not-run' ? 1 : 2);
  return (analysis?.changes ?? [])
    .filter(({ status }) => status === 'untested' || status === 'not-run')
    .map(({ path, lines, status, difference }) => ({
      path: cut(path),
      lines,
      status,
      difference: difference && {
        call: cut(difference.call),
        without: cut(difference.without),
        with: cut(difference.with),
      },
    }))
    .sort((a, b) => rank(a) - rank(b));
}

export function formatFailure({ summary, output }: Digest['failures'][number]): string {
  return `- ${summary}${output ? `\n${output.replace(/^/gm, '    ')}` : ''}`;
}

export function formatGap({ path, lines: [first, last], status, difference }: Gap): string {
  const place = `- ${path}:${first}${last === first ? '' : `-${last}`}`;
  if (difference) return `${place}: ${difference.call} gave ${difference.without} and now gives ${difference.with}`;
  return `${place}: ${status === 'not-run' ? 'no test runs this' : 'every test passes with this undone'}`;
}

export function formatDigest({ headline, detail, failures, moreFailures, gaps, moreGaps, next }: Digest): string {
  const more = (count: number): string | false => count > 0 && `And ${count} more.`;
  return [
    headline,
    detail,
    ...failures.map(formatFailure),
    more(moreFailures),
    ...gaps.map(formatGap),
    more(moreGaps),
    next && `Next: ${next}`,
  ]
    .filter(Boolean)
    .join('\n');
}
