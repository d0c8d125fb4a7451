import { markdownTable } from '../../runner/src/cli/report/sections.ts';

export interface Figure {
  measure: string;
  /** With its unit. */
  value: string;
  /** Absent on a figure that only gives context. `reason` says where the time went, and is printed on a miss. */
  target?: { text: string; met: boolean; reason?: string };
}

export function notMeasured(measure: string, why: string): Figure {
  return { measure, value: `not measured: ${why}` };
}

/** Three significant digits. */
export function rounded(value: number): string {
  return Number(value.toPrecision(3)).toLocaleString('en', { maximumFractionDigits: 6 });
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export function figuresTable(figures: Figure[]): string {
  const resultOf = ({ target }: Figure): string => {
    if (!target) return '';
    return target.met ? 'met' : `missed${target.reason ? `: ${target.reason}` : ''}`;
  };
  const rows = figures.map((figure) => [figure.measure, figure.value, figure.target?.text ?? '', resultOf(figure)]);
  return markdownTable([['measure', 'figure', 'target', 'result'], ...rows]);
}
