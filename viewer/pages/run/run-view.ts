import { selectAttempt } from '../../../shared/judge/outcome.ts';
import type { Column } from '../../data/columns.ts';
import type { VerifiedRun } from '../../data/open-run.ts';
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

/** Unless the link says otherwise, the failure that matters most is open: the patch's own, or the one it repaired. */
function openCheck(params: URLSearchParams, columns: Column[], shown: Column): RunView['open'] {
  const check = params.get('check');
  if (check !== null) return { check, column: columnAt(columns, params.get('on')) ?? shown };
  for (const column of [shown, ...columns.slice(0, shown.number).reverse()]) {
    const unpassed = column.execution?.results.filter(({ status }) => status !== 'passed') ?? [];
    const first = unpassed.find(({ observation }) => observation) ?? unpassed[0];
    if (first) return { check: first.id, column };
  }
  return null;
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
