import type { CheckResult, Execution } from '../../formats/result.ts';
import type { Check, Terms } from '../../formats/task.ts';
import { describeObserved, exampleOf, labelled, trafficRows } from '../wording/checks.ts';
import { cut } from './files.ts';

const MOST_FAULTS_SHOWN = 5;
const PART_LIMIT = 300;
const RIGHT = 'The code above gets this right.';
const WRONG = 'The code above gets this wrong.';

/** The public examples, each with what the starting code does on it. */
export function describeExamples(terms: Terms, start: Execution | null): string[] {
  if (terms.examples.length === 0) return [];
  const results = new Map(start?.results.map((result) => [result.id, result]));
  const detailed = terms.examples.filter(({ id }) => results.get(id)?.status === 'failed').slice(0, MOST_FAULTS_SHOWN);
  const setup = terms.setup.trim();
  const examples = terms.examples.map((check) => {
    const result = results.get(check.id);
    const lines = [exampleOf(terms, check)];
    if (result?.status === 'passed') lines.push(RIGHT);
    if (result?.status === 'failed')
      lines.push(...(detailed.includes(check) ? observed(terms, check, result) : []), WRONG);
    return lines.join('\n');
  });
  return [setup ? labelled('Examples, each after', setup) : 'Examples:', ...examples];
}

function observed(terms: Terms, check: Check, { observation }: CheckResult): string[] {
  if (!observation) return [];
  const rows = trafficRows(terms, check, observation);
  const made = rows.flatMap((row) => row.made ?? []).join('\n') || 'none';
  return [
    cut(labelled('Observed', describeObserved(check, observation)), PART_LIMIT),
    ...(rows.every(({ same }) => same) ? [] : [cut(labelled('Calls made', made), PART_LIMIT)]),
  ];
}

/** The most characters that the starting code's results add to a request, for an estimate made before it has run. */
export function mostObserved({ examples }: Terms): number {
  return examples.length * (WRONG.length + 2) + Math.min(examples.length, MOST_FAULTS_SHOWN) * 2 * (PART_LIMIT + 5);
}
