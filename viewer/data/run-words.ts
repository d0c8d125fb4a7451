import type { ListedRun } from '../../shared/evidence/index/format.ts';
import type { RunSummary } from '../../shared/formats/run.ts';
import { STATE_LABELS } from '../../shared/present/answers.ts';
import { approachLabel, ORIGIN_LABELS, OUTCOME_LABELS, SUITE_WITNESS } from '../../shared/present/labels.ts';
import { selectedAttempt } from './listed-run.ts';

const MOST_ATTEMPTS = 5;
const CHOICES = { clarify: 'ask', patch: 'patch' };

/** Each attempt in a word, so that a rejected or cut-off one shows even where another was selected. */
export function attemptWords({ attempts, approach }: RunSummary): string {
  if (attempts.length === 1) return '1 attempt';
  const outcomes = attempts.slice(0, MOST_ATTEMPTS).map(({ outcome }) => outcome);
  const more = attempts.length > outcomes.length ? ` and ${attempts.length - outcomes.length} more` : '';
  return approach === 'sample'
    ? `best of ${attempts.length}: ${outcomes.join(', ')}${more}`
    : outcomes.join(' → ') + more;
}

/** The index does not hold a run's policy, so this counts the attempts that were made. */
export function approachWords({ approach, attempts: { length } }: RunSummary): string {
  if (approach !== 'correct') return approachLabel(approach, { samples: length, corrections: 0 });
  return length === 1 ? 'no correction made' : length === 2 ? 'with one correction' : `with ${length - 1} corrections`;
}

export function decisionWords({ made, expected }: NonNullable<RunSummary['decision']>): [string, string] {
  return [made ? `Chose to ${CHOICES[made]}` : 'Made no choice', `right choice: ${CHOICES[expected]}`];
}

/** `undefined` where the checks decided nothing. */
export function scoreOf(summary: RunSummary): { passed: number; total: number } | undefined {
  const attempt = selectedAttempt(summary);
  return attempt?.outcome === 'passed' || attempt?.outcome === 'failed' ? attempt : undefined;
}

/** All that a run's row says, with its ids and the values that flags take. */
export function searchText({ summary, state }: ListedRun): string {
  const { title, task, model, agent, outcome, origin, approach, id, campaign, contract, decision } = summary;
  const score = scoreOf(summary);
  return [
    ...[title, task, model, agent, origin, approach, state, id, campaign, outcome],
    `${OUTCOME_LABELS[outcome]}: ${outcome.replace('-', ' ')}`,
    ...(decision ? decisionWords(decision) : [score ? `${score.passed} of ${score.total}` : 'no score']),
    ...[attemptWords(summary), approachWords(summary), ORIGIN_LABELS[origin], STATE_LABELS[state]],
    `version ${contract.slice(0, 7)}`,
    `${summary.finishedAt.slice(0, 16).replace('T', ' ')} UTC`,
    summary.suite && SUITE_WITNESS,
  ]
    .join('\n')
    .toLowerCase();
}
