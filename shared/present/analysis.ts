import { countOf } from '../collections.ts';
import { markdownBlock, markdownText } from '../escape.ts';
import type { AnalysedChange, Analysis, Mutation } from '../formats/analysis.ts';
import { excerpt, plural } from '../text.ts';

/** What a reviewer is told of a change, the worst first. It parts `status` by what else was found. */
export const CONCERNS = ['differs', 'not-run', 'untested', 'unknown', 'weak', 'tested', 'cosmetic'] as const;
export type Concern = (typeof CONCERNS)[number];

export const CONCERN_LABELS: Record<Concern, string> = {
  differs: 'Changes behaviour with no test',
  'not-run': 'Never run',
  untested: 'Untested',
  unknown: 'Unknown',
  weak: 'Tested, with gaps',
  tested: 'Tested',
  cosmetic: 'Cosmetic',
};

const CAUSES: Record<string, string> = {
  'out-of-time': 'the time ran out; --analysis-seconds allows more',
  'does-not-parse': 'its file could not be parsed',
  'does-not-load': 'the tests do not build or load, or miss a name',
  dependency: 'it alters what is installed, and nothing is installed again',
  flaky: 'the tests that fail do not fail every time, or fail on the head too',
  'time-limit': 'the tests did not end in time',
  memory: 'the tests ran out of memory',
  'output-limit': 'the tests wrote too much',
  'process-limit': 'the tests started too many processes',
  'command-failed': 'the command fails, though no test does',
  'no-report': 'the command fails, and gives no report that would tell a failed test from a failed build',
  'sandbox-lost': 'the sandbox was lost',
};

const MOST = { changes: 10, tests: 2, mutants: 3, text: 300, test: 1500 };

export function concernOf({ status, difference, survivors }: AnalysedChange): Concern {
  if (difference) return 'differs';
  return status === 'tested' && survivors ? 'weak' : status;
}

/** Such as "4 changes: 2 tested, 1 changes behaviour with no test, 1 never run". */
export function summarizeAnalysis({ changes }: Pick<Analysis, 'changes'>): string {
  if (changes.length === 0) return 'No change outside the tests';
  const count = (...concerns: Concern[]): number => countOf(changes, (each) => concerns.includes(concernOf(each)));
  const parts: [number, string][] = [
    [count('tested', 'weak'), 'tested'],
    [count('differs'), `${count('differs') === 1 ? 'changes' : 'change'} behaviour with no test`],
    [count('untested'), 'untested'],
    [count('not-run'), 'never run'],
    [count('unknown'), 'unknown'],
    [count('cosmetic'), 'cosmetic'],
  ];
  const said = parts.flatMap(([number, words]) => (number > 0 ? `${number} ${words}` : []));
  return `${plural(changes.length, 'change')}: ${said.join(', ')}`;
}

/** Such as `shop.py:6-8`. */
export function placeOf({ path, lines: [first, last] }: Pick<AnalysedChange, 'path' | 'lines'>): string {
  return `${path}:${first}${last > first ? `-${last}` : ''}`;
}

/** The changes that are worth a reviewer's look, the worst first. One that only serves others is said with them. */
export function worstFirst({ changes, plan }: Pick<Analysis, 'changes' | 'plan'>): AnalysedChange[] {
  const isSaidElsewhere = ({ together, survivors }: AnalysedChange, index: number): boolean =>
    together !== undefined && !survivors && String(together) === String(plan[index]?.serves);
  const rank = (change: AnalysedChange): number => CONCERNS.indexOf(concernOf(change));
  return changes
    .filter((change, index) => change.status !== 'cosmetic' && !isSaidElsewhere(change, index))
    .toSorted((a, b) => rank(a) - rank(b));
}

export function describeMutation({ line, from, to }: Mutation): string {
  const [was, is] = [from, to].map((text) => `\`${excerpt(text, MOST.text)}\``);
  return `line ${line} ${to === '' ? `without ${was}` : `with ${is} in place of ${was}`}`;
}

export function describeCause(cause = ''): string {
  return Object.hasOwn(CAUSES, cause) ? (CAUSES[cause] as string) : cause.replaceAll('-', ' ');
}

/** Sentences on one change, in plain text: its status, and then its tests, input or survivors. */
export function describeChange(change: AnalysedChange, { changes }: Pick<Analysis, 'changes'>): string[] {
  const { difference, inputs, note, together = [], survivors = [], undecided = [] } = change;
  const others = together.flatMap((index) => changes[index] ?? []).map(placeOf);
  const [call, without, now] = [difference?.call, difference?.without, difference?.with].map((text = '') =>
    excerpt(text, MOST.text),
  );
  const more = survivors.length - MOST.mutants;
  const sentences = [
    describeStatus(change),
    others.length > 0 && `It stands or falls with ${someOf(others)}.`,
    difference && `${call} gives ${now}, and without this change ${without}.`,
    !difference && inputs && `${plural(inputs, 'input')} showed no difference, though others might.`,
    !difference && note,
    ...survivors.slice(0, MOST.mutants).map((each) => `No test notices ${describeMutation(each)}.`),
    more > 0 && `${plural(more, 'more fault goes', 'more faults go')} unnoticed.`,
    // A mutant that does not build says nothing of the tests.
    ...undecided
      .filter(({ cause }) => cause !== 'does-not-load')
      .slice(0, MOST.mutants)
      .map((each) => `Unknown for ${describeMutation(each)}: ${describeCause(each.cause)}.`),
  ];
  return sentences.filter((sentence): sentence is string => Boolean(sentence));
}

function describeStatus({ status, removed, emptied, tests = [], noticedBy, cause }: AnalysedChange): string {
  const undone = emptied ? 'With it emptied' : removed ? 'With the removed code put back' : 'With it undone';
  if (status === 'cosmetic') return 'Only comments, documentation or layout.';
  if (status === 'not-run') return removed ? 'No test comes to where the removed code stood.' : 'No test executes it.';
  if (status === 'untested') return `${undone}, every test still passes.`;
  if (status === 'unknown') return `It could not be judged: ${describeCause(cause)}.`;
  const isOne = tests.length === 1;
  const whose = {
    own: isOne ? "a test of the patch's own fails" : "tests of the patch's own fail",
    old: isOne ? 'an old test fails' : 'old tests fail',
    both: "old tests and the patch's own fail",
  }[noticedBy ?? 'old'];
  return `${undone}, ${whose}: ${someOf(tests)}.`;
}

function someOf(items: string[]): string {
  const shown = items.slice(0, MOST.tests).map((item) => excerpt(item, MOST.text));
  return shown.join(', ') + (items.length > MOST.tests ? ' and more' : '');
}

function shownOf(analysis: Analysis): { shown: AnalysedChange[]; rest: string } {
  const all = worstFirst(analysis);
  const more = all.length - MOST.changes;
  return { shown: all.slice(0, MOST.changes), rest: more > 0 ? `And ${more} more; --json lists all.` : '' };
}

export function analysisToText(analysis: Analysis): string {
  const { shown, rest } = shownOf(analysis);
  const entries = shown.map((change) => {
    const test =
      change.difference?.test &&
      `As a test:\n${excerpt(change.difference.test.trimEnd(), MOST.test).replace(/^(?=.)/gm, '  ')}`;
    const body = [...describeChange(change, analysis), test].filter(Boolean).join('\n');
    return `${CONCERN_LABELS[concernOf(change)].toUpperCase()}  ${placeOf(change)}\n${body.replace(/^(?=.)/gm, '  ')}`;
  });
  return [`${summarizeAnalysis(analysis)}.`, ...entries, rest].filter(Boolean).join('\n');
}

export function analysisToMarkdown(analysis: Analysis): string {
  const { shown, rest } = shownOf(analysis);
  const items = shown.map((change) => {
    const { test } = change.difference ?? {};
    const label = `**${CONCERN_LABELS[concernOf(change)]}:** ${markdownText(placeOf(change))}`;
    const block = test ? `\n\n${markdownBlock(excerpt(test, MOST.test), 'python').replace(/^/gm, '  ')}\n` : '';
    return `- ${label}. ${markdownText(describeChange(change, analysis).join(' '))}${block}`;
  });
  return [`**${summarizeAnalysis(analysis)}.**`, items.join('\n'), rest].filter(Boolean).join('\n\n');
}

/** The fields that `--json` gains. The tries are in a saved record. */
export function toAnalysisJson(analysis: Analysis | undefined): object | undefined {
  if (!analysis) return undefined;
  const { changes, seconds, ms, tries } = analysis;
  const counts = { tries: tries.length, cached: countOf(tries, ({ cached }) => cached === true) };
  return { changes, analysis: { summary: summarizeAnalysis(analysis), seconds, ms, ...counts } };
}
