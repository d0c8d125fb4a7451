import type { Figures, Rate } from '../../../../shared/present/statistics/figures.ts';
import type { TaskResult } from '../../../../shared/present/statistics/task-results.ts';
import { type Cell, type Column, tableOf, toCsvText } from './sections.ts';

type Field<Row = Figures> = Column<Row, Cell | null>;

const IDENTITY = (['campaign', 'model', 'agent', 'kind', 'origin', 'approach'] as const).map(
  (name): Field => [name, (row) => row[name] ?? null],
);

const rounded = (share: number | undefined): number | null => (share === undefined ? null : Number(share.toFixed(6)));

function rateFields(whole: string, part: string, read: (row: Figures) => Rate): Field[] {
  return [
    [`${whole}_${part}`, (row) => read(row).count],
    [whole, (row) => read(row).total],
    [`${whole}_inconclusive`, (row) => read(row).inconclusive],
  ];
}

/** One line for each entrant. What was not measured is an empty cell. */
export function figuresCsv(rows: Figures[]): string {
  const ks = [...new Set(rows.flatMap(({ passAtK }) => passAtK.map(({ k }) => k)))].sort((a, b) => a - b);
  const fields: Field[] = [
    ...IDENTITY,
    ...rateFields('tasks', 'solved', ({ solved }) => solved),
    ['solved_low', ({ solved }) => rounded(solved.low)],
    ['solved_high', ({ solved }) => rounded(solved.high)],
    ...rateFields('runs', 'passed', ({ runs }) => runs),
    ['runs_unrecorded', ({ runs }) => runs.unrecorded],
    ['runs_rechecked', ({ runs }) => runs.rechecked],
    ...rateFields('attempts', 'passed', ({ attempts }) => attempts),
    ...rateFields('corrected_runs', 'recovered', ({ corrections }) => corrections),
    ['checks_recovered', ({ corrections }) => corrections.recovered],
    ['checks_broken', ({ corrections }) => corrections.broke],
    ...rateFields('decisions', 'right', ({ decisions }) => decisions),
    ['calls', ({ usage }) => usage.calls],
    ['calls_unmetered', ({ usage }) => usage.unmetered],
    ['tokens_in', ({ usage }) => usage.tokens?.input ?? null],
    ['tokens_out', ({ usage }) => usage.tokens?.output ?? null],
    ['seconds', ({ usage }) => usage.ms / 1000],
    ['estimated_usd', ({ usage }) => usage.usd],
    ...rateFields('answers', 'passed', ({ answers }) => answers),
    ...ks.map((k): Field => [`pass_at_${k}`, ({ passAtK }) => rounded(passAtK.find((each) => each.k === k)?.value)]),
  ];
  return toCsvText(tableOf(fields, rows));
}

/** One line for each task of each entrant. */
export function tasksCsv(rows: Figures[]): string {
  const fields: Field<Figures & { result: TaskResult }>[] = [
    ...IDENTITY,
    ['task', ({ result }) => result.task],
    ['contract', ({ result }) => result.contract],
    ['result', ({ result }) => result.state],
    ['runs_passed', ({ result }) => result.passed],
    ['runs', ({ result }) => result.runs.length],
    ['runs_inconclusive', ({ result }) => result.inconclusive],
  ];
  const lines = rows.flatMap((row) => row.tasks.map((result) => ({ ...row, result })));
  return toCsvText(tableOf(fields, lines));
}
