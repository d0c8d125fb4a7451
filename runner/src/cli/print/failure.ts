import type { CheckResult } from '../../../../shared/formats/result.ts';
import type { Check, Terms } from '../../../../shared/formats/task.ts';
import {
  describeDifference,
  describeExpected,
  describeInput,
  describeObserved,
  differenceOf,
  type TrafficRow,
  trafficRows,
} from '../../../../shared/present/checks.ts';
import { excerpt } from '../../../../shared/text.ts';

const FIELD_LIMIT = 800;
const LABEL_WIDTH = 12;

/** Why a check did not pass: its input, what was expected and what was observed, as indented lines. */
export function formatFailure(terms: Terms, check: Check, { observation }: CheckResult): string {
  if (!observation) return '';
  const difference = differenceOf(check, observation);
  const traffic = trafficRows(terms, check, observation);
  const fields: [string, string | undefined][] = [
    ['input', describeInput(check)],
    ['expected', describeExpected(check)],
    ['observed', describeObserved(check, observation)],
    ['differs', difference?.path ? describeDifference(difference) : undefined],
    ['calls', traffic.some(({ same }) => !same) ? traffic.map(formatRow).join('\n') : undefined],
    ['output', check.prints === undefined ? observation.stdout?.text : undefined],
    ['errors', observation.stderr?.text],
  ];
  return fields
    .flatMap(([label, text]) =>
      text ? formatField(label, label === 'calls' ? text : excerpt(text.trimEnd(), FIELD_LIMIT)) : [],
    )
    .join('\n');
}

function formatField(label: string, text: string): string {
  return `  ${label}`.padEnd(LABEL_WIDTH) + text.replaceAll('\n', `\n${' '.repeat(LABEL_WIDTH)}`);
}

function formatRow({ expected, made, same, note }: TrafficRow, index: number): string {
  const [wanted, actual] = [expected, made].map((text) => excerpt(text ?? 'nothing', FIELD_LIMIT));
  if (same) return `${index + 1}. ${actual}`;
  if (made === undefined) return `${index + 1}. expected ${wanted}, never made`;
  return [`${index + 1}. expected ${wanted}`, `   made     ${actual}`, ...(note ? [`   ${note}`] : [])].join('\n');
}
