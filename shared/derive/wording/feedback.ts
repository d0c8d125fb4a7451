// Every prompt's feedback on checks. Verification builds it again, so these words never change.
import { groupBy } from '../../collections.ts';
import type { Observation } from '../../formats/observation.ts';
import type { CheckResult, Execution } from '../../formats/result.ts';
import type { Policy } from '../../formats/run.ts';
import { type Check, knownChecks, type Task, type Terms } from '../../formats/task.ts';
import { countPassed } from '../../judge/outcome.ts';
import { excerpt } from '../../text.ts';
import { describeObserved, exampleOf, labelled, reasonOf, trafficRows } from './checks.ts';
import { knownTypeOf } from './exception-types.ts';
import { toHiddenMask } from './hidden-values.ts';

/** No feedback is longer, in characters, whatever the candidate prints or raises. */
export const FEEDBACK_LIMIT = 6000;
const SHOWN = 3;
const PART_LIMIT = 600;
const MESSAGE_LIMIT = 200;

interface Failed {
  check: Check;
  result: CheckResult;
}

/** What a model is told of a failed attempt: public checks in full, hidden ones by count. */
export function toFeedback(task: Task, execution: Execution, mode: Policy['feedback']): string {
  const checks = new Map(knownChecks(task).map((check) => [check.id, check]));
  const failed = execution.results.flatMap((result): Failed[] => {
    const check = checks.get(result.id);
    return check && result.status === 'failed' ? [{ check, result }] : [];
  });
  const examples = failed.filter(({ check }) => check.public);
  const hidden = failed.filter(({ check }) => !check.public);
  const sections = [
    `That code passed ${countPassed(execution)} of ${execution.results.length} checks.`,
    ...examples.slice(0, SHOWN).map((each) => failedExample(task.terms, each)),
    examples.length > SHOWN && `Further failed examples: ${examples.length - SHOWN}.`,
    hidden.length > 0 && hiddenCounts(hidden),
    mode !== 'counts' && hiddenExceptions(task.terms, hidden, mode === 'exceptions'),
  ];
  // A cut can leave half a character, which some servers refuse.
  return sections
    .filter(Boolean)
    .join('\n\n')
    .slice(0, FEEDBACK_LIMIT)
    .replace(/\p{Surrogate}/gu, '\ufffd');
}

function failedExample(terms: Terms, { check, result }: Failed): string {
  const { observation } = result;
  const lines = [`Failed example (${reasonOf(result.reason)})`, excerpt(exampleOf(terms, check), PART_LIMIT * 2)];
  if (!observation) return lines.join('\n');
  const rows = trafficRows(terms, check, observation);
  const made = rows.flatMap((row) => (row.made === undefined ? [] : `${row.made}${row.note ? ` (${row.note})` : ''}`));
  lines.push(labelled('Observed', excerpt(describeObserved(check, observation), PART_LIMIT)));
  if (rows.some(({ same }) => !same))
    lines.push(labelled('Calls made', excerpt(made.join('\n') || 'none', PART_LIMIT)));
  return lines.join('\n');
}

/** A hidden check's id may describe its input, so only the requirements that it covers are named. */
function hiddenCounts(hidden: Failed[]): string {
  const coversOf = ({ check }: Failed): string[] => (check.covers.length > 0 ? check.covers : ['no named requirement']);
  const lines = [...new Set(hidden.flatMap(coversOf))].map((requirement) => {
    const reasons = hidden.filter((each) => coversOf(each).includes(requirement)).map(({ result }) => result.reason);
    const parts = [...groupBy(reasons, (reason) => reasonOf(reason))].map(([label, all]) => `${label}: ${all.length}`);
    return `- ${requirement}: ${reasons.length} (${parts.join(', ')})`;
  });
  return `Hidden checks that failed: ${hidden.length}. By requirement:\n${lines.join('\n')}`;
}

function hiddenExceptions(terms: Terms, hidden: Failed[], withMessages: boolean): string {
  const lines = new Set<string>();
  for (const { check, result } of hidden) {
    const line = result.reason === 'exception' && exceptionLine(terms, check, result.observation, withMessages);
    if (line && lines.add(line).size === SHOWN) break;
  }
  return lines.size === 0 ? '' : `Exceptions in hidden checks:\n${[...lines].join('\n')}`;
}

function exceptionLine(
  terms: Terms,
  check: Check,
  observation: Observation | undefined,
  withMessage: boolean,
): string | null {
  const end = observation?.end;
  if (end?.kind !== 'raised') return null;
  const place =
    end.file !== undefined && Object.hasOwn(terms.files, end.file) ? ` at ${end.file} line ${end.line}` : '';
  if (!withMessage) return `- ${knownTypeOf(terms, end.types)}${place}`;
  const mask = toHiddenMask(terms, check);
  const name = end.types[0] ?? '';
  // A class that the candidate made up on the spot could carry a value in its name.
  const isUsual = /^([A-Z][a-z]*){1,4}(Error|Exception)$/.test(name);
  const type = isUsual ? name : mask(name.slice(0, MESSAGE_LIMIT));
  // Masked before it is cut, so that no value escapes by being cut in two.
  const message = mask(end.message.slice(0, MESSAGE_LIMIT * 20)).replace(/\s+/g, ' ');
  return `- ${type}${place}${message && `: ${message.slice(0, MESSAGE_LIMIT)}`}`;
}
