import type { Survivor } from '../../../../shared/formats/validation.ts';
import { RULE_LABELS } from '../../../../shared/present/reasons.ts';
import { plural } from '../../../../shared/text.ts';
import type { ExplainedFinding } from '../../authoring/validation/rules.ts';
import { standingOf, type Tally, type Totals, totalsOf } from '../../authoring/validation/summary.ts';
import type { ExplainedValidation } from '../../authoring/validation/validate.ts';
import { formatTable } from './table.ts';

const MARKS: Record<ExplainedFinding['result'], string> = {
  held: 'ok',
  broken: 'BROKEN',
  inconclusive: 'UNKNOWN',
  skipped: 'skipped',
};
const MARK_WIDTH = 9;

/** One task gets every finding. Several get whatever needs attention, and then a table. */
export function describeValidations(validations: ExplainedValidation[]): string {
  const isSingle = validations.length === 1;
  const sections = validations.map((validation) => describeTask(validation, isSingle));
  return [...sections, !isSingle && tabulate(validations), describeTotals(validations)].filter(Boolean).join('\n\n');
}

function describeTask(validation: ExplainedValidation, inFull: boolean): string {
  const { task, findings, survivors = [] } = validation;
  const shown = findings.filter(({ detail }) => inFull || detail !== undefined);
  const parts = [...shown.map(describeRuling), ...survivors.map(describeSurvivor)];
  return parts.length === 0 ? '' : `${task}: ${standingOf(validation)}\n${indent(parts.join('\n'), 2)}`;
}

function describeRuling({ rule, subject, result, passed, total, detail }: ExplainedFinding): string {
  const about = subject === undefined ? '' : `: ${subject}`;
  const score = total === undefined ? '' : ` (passes ${passed} of ${total})`;
  const line = `${MARKS[result].padEnd(MARK_WIDTH)}${RULE_LABELS[rule]}${about}${score}`;
  return detail === undefined ? line : `${line}\n${indent(detail, MARK_WIDTH)}`;
}

function describeSurvivor({ file, line, operator, diff }: Survivor): string {
  const changed = diff
    .slice(diff.indexOf('\n@@'))
    .split('\n')
    .filter((each) => /^[-+]/.test(each));
  const heading = `${'survived'.padEnd(MARK_WIDTH)}reference/${file}:${line} (${operator})`;
  return `${heading}\n${indent(changed.join('\n'), MARK_WIDTH)}`;
}

function tabulate(validations: ExplainedValidation[]): string {
  const rows = validations.map((validation) => {
    const { references, starts, nearMisses, mutants } = totalsOf([validation]);
    const yesOrNo = ({ held, tested }: Tally): string => (tested === 0 ? '-' : held > 0 ? 'yes' : 'no');
    return [
      validation.task,
      standingOf(validation),
      yesOrNo(references),
      yesOrNo(starts),
      `${nearMisses.held}/${nearMisses.tested}`,
      mutants ? `${mutants.caught}/${mutants.total}${mutants.stalled ? `, ${mutants.stalled} stalled` : ''}` : '-',
    ];
  });
  return formatTable([
    ['task', 'result', 'reference passes', 'start fails', 'near misses rejected', 'mutants caught'],
    ...rows,
  ]);
}

function describeTotals(validations: ExplainedValidation[]): string {
  const { tasks, valid, references, starts, nearMisses, memorisers, mutants } = totalsOf(validations);
  const engines = new Set(validations.map(({ runtime }) => `${runtime.sandbox} (Python ${runtime.python})`));
  const tallies: [string, Tally][] = [
    ['References passing', references],
    ['Starting code failing', starts],
    ['Near misses rejected', nearMisses],
    ['Memorisers rejected', memorisers],
  ];
  return [
    `${valid} of ${plural(tasks, 'task')} valid on ${[...engines].join(' and ')}.`,
    ...(tasks === 1 ? [] : tallies.map(([name, { held, tested }]) => `${name}: ${held} of ${tested}.`)),
    ...(mutants ? describeMutants(mutants) : []),
  ].join('\n');
}

function describeMutants({ total, caught, stalled, inconclusive, survived }: NonNullable<Totals['mutants']>): string[] {
  if (total === 0) return ['The reference has nothing to mutate.'];
  // Rounded down, so that 100% means every one.
  const percent = (Math.floor((1000 * caught) / total) / 10).toFixed(1);
  return [
    `Mutants caught: ${caught} of ${total} (${percent}%).`,
    stalled > 0 && `${stalled} stalled: stopped at a shortened time limit, and not counted as caught.`,
    inconclusive > 0 && `${inconclusive} inconclusive: the sandbox lost a check.`,
    survived > 0 && `${survived} survived. Each shows a missing check, unless the change breaks no requirement.`,
  ].filter((line) => line !== false);
}

function indent(text: string, width: number): string {
  return text.replace(/^/gm, ' '.repeat(width));
}
