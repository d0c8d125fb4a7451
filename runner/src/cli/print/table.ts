import { showUnseen } from '../../../../shared/text.ts';

/** Rows as aligned columns. The first row is the heading. */
export function formatTable(rows: (string | number)[][]): string {
  const cells = rows.map((row) => row.map((cell) => showUnseen(String(cell)).replace(/[\n\t]/g, ' ')));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const toLine = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
  return cells.map((row) => toLine(row).trimEnd()).join('\n');
}
