import type { TemplateResult } from 'lit';
import type { Column } from '../data/columns.ts';
import { checkStatus, status } from './status.ts';

export function moveOf({ changes }: Column, check: string): 'recovered' | 'broke' | null {
  if (changes.recovered.includes(check)) return 'recovered';
  return changes.broke.includes(check) ? 'broke' : null;
}

/** How one check went on one version of the code. */
export function cellStatus(column: Column, check: string): TemplateResult {
  const result = column.results.get(check);
  if (!result) return status(['plain', 'none'], 'not run');
  const move = moveOf(column, check);
  if (move) return move === 'recovered' ? status(['good', 'up'], 'fixed') : status(['bad', 'down'], move);
  return checkStatus(result.status);
}
