import type { CheckResult } from '../../../shared/formats/result.ts';
import { selectAttempt } from '../../../shared/judge/outcome.ts';
import type { Column } from '../../data/columns.ts';
import type { VerifiedRun } from '../../data/open-record.ts';
import { amend } from '../../data/route.ts';
import type { EvidenceStore } from '../../data/store.ts';

/** A verified run, and the parts of it that the link points at. Every part of the run page renders from this. */
export interface RunView extends VerifiedRun {
  store: EvidenceStore;
  params: URLSearchParams;
  columns: Column[];
  /** The attempt that gives the run its outcome. */
  selected: Column;
  /** The attempt whose patch is shown and exported. */
  shown: Column;
  /** The check that is open, and the version of the code that it is open on. */
  open: { check: string; column: Column } | null;
}

export function columnAt(columns: Column[], number: string | null): Column | undefined {
  return columns.find((column) => String(column.number) === number);
}

export interface Failure {
  result: CheckResult;
  column: Column;
  /** How many other checks did not pass on that version of the code. */
  others: number;
}

/** The failure that matters most: one that the patch caused, else one that it left, else one that it repaired. */
export function firstFailure({ columns, shown }: Pick<RunView, 'columns' | 'shown'>): Failure | null {
  const earlier = shown.attempt?.kind === 'correction' ? columns.slice(0, shown.number).reverse() : columns.slice(0, 1);
  const broke = new Set(shown.changes.broke);
  for (const column of [shown, ...earlier]) {
    const unpassed = unpassedOn(column, shown);
    const observed = unpassed.filter(({ observation }) => observation);
    const among = observed.length > 0 ? observed : unpassed;
    const result = among.find(({ id }) => broke.has(id)) ?? among[0];
    if (result) return { result, column, others: unpassed.length - 1 };
  }
  return null;
}

/** A suite's starting results hold tests that do not count, so its findings say which failed. */
function unpassedOn(column: Column, shown: Column): CheckResult[] {
  const unpassed = column.execution?.results.filter(({ status }) => status !== 'passed') ?? [];
  const fixed = column.attempt ? undefined : shown.execution?.suite?.findings.fixed;
  if (!fixed) return unpassed;
  const ids = new Set([...shown.changes.recovered, ...fixed]);
  return [...ids].map((id) => column.results.get(id) ?? { id, status: 'failed', reason: 'test-failed' });
}

/** Unless the link says otherwise, the first failure is open. */
function openCheck(params: URLSearchParams, columns: Column[], shown: Column): RunView['open'] {
  const check = params.get('check');
  if (check !== null) return { check, column: columnAt(columns, params.get('on')) ?? shown };
  const first = firstFailure({ columns, shown });
  return first && { check: first.result.id, column: first.column };
}

/** A link that opens a check among all the others, and leads to it. */
export function linkToCheck(check: string, column: Column): string {
  return amend({ step: 'evidence', check, on: column.number, only: null, line: null });
}

export function toRunView(
  verified: VerifiedRun,
  columns: Column[],
  store: EvidenceStore,
  params: URLSearchParams,
): RunView {
  const attempt = selectAttempt(verified.run.attempts);
  const selected = columns.find((column) => column.attempt === attempt) as Column;
  const shown = columnAt(columns.slice(1), params.get('attempt')) ?? selected;
  return { ...verified, store, params, columns, selected, shown, open: openCheck(params, columns, shown) };
}
