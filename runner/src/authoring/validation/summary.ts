import { countSurvived, type Finding, type Validation } from '../../../../shared/formats/validation.ts';
import { Exit } from '../../system/errors.ts';

export type Validity = 'valid' | 'invalid' | 'inconclusive';

/** How many times a rule held, out of the times that it was tested. */
export interface Tally {
  held: number;
  tested: number;
}

export interface Totals {
  tasks: number;
  valid: number;
  references: Tally;
  starts: Tally;
  nearMisses: Tally;
  memorisers: Tally;
  mutants: { total: number; caught: number; stalled: number; inconclusive: number; survived: number } | null;
}

export function standingOf({ valid, findings }: Validation): Validity {
  if (findings.some(({ result }) => result === 'inconclusive')) return 'inconclusive';
  return valid ? 'valid' : 'invalid';
}

export function exitStatusOf(validations: Validation[]): number {
  const standings = validations.map(standingOf);
  if (standings.includes('inconclusive')) return Exit.inconclusive;
  return standings.includes('invalid') ? Exit.finding : Exit.good;
}

export function totalsOf(validations: Validation[]): Totals {
  const findings = validations.flatMap((validation) => validation.findings);
  const tally = (wanted: Finding['rule']): Tally => {
    const tested = findings.filter(({ rule, result }) => rule === wanted && result !== 'skipped');
    return { held: tested.filter(({ result }) => result === 'held').length, tested: tested.length };
  };
  return {
    tasks: validations.length,
    valid: validations.filter(({ valid }) => valid).length,
    references: tally('reference-passes'),
    starts: tally('start-fails'),
    nearMisses: tally('near-miss-fails'),
    memorisers: tally('memoriser-fails'),
    mutants: sumMutants(validations),
  };
}

function sumMutants(validations: Validation[]): Totals['mutants'] {
  const counts = validations.flatMap(({ mutants }) => mutants ?? []);
  if (counts.length === 0) return null;
  const sum = (field: keyof (typeof counts)[number]): number =>
    counts.reduce((total, each) => total + (each[field] ?? 0), 0);
  const sums = {
    total: sum('total'),
    caught: sum('caught'),
    stalled: sum('stalled'),
    inconclusive: sum('inconclusive'),
  };
  return { ...sums, survived: countSurvived(sums) };
}
