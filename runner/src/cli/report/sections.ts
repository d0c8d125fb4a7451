import { csvCell, markdownText } from '../../../../shared/escape.ts';
import { formatTable } from '../print/table.ts';

export type Cell = string | number;

/** One part of a report, before it takes a format. */
export interface Section {
  title: string;
  /** The first row is the heading. */
  rows?: Cell[][];
  notes?: string[];
}

export function toPlainText(sections: Section[]): string {
  const oneLine = (text: string): string => text.replace(/[\n\t]/g, ' ');
  return sections
    .map(({ title, rows, notes = [] }) => {
      const body = [...(rows ? formatTable(rows).split('\n') : []), ...notes.map(oneLine)];
      return [oneLine(title), ...body.map((line) => `  ${line}`)].join('\n');
    })
    .join('\n\n');
}

export function toMarkdownText(sections: Section[]): string {
  return sections
    .flatMap(({ title, rows, notes = [] }) => [
      `### ${markdownText(title)}`,
      ...(rows ? [markdownTable(rows)] : []),
      ...notes.map(markdownText),
    ])
    .join('\n\n');
}

export function markdownTable([heading = [], ...body]: Cell[][]): string {
  const toLine = (row: Cell[]): string => `| ${row.map((cell) => markdownText(String(cell))).join(' | ')} |`;
  return [toLine(heading), toLine(heading.map(() => '---')), ...body.map(toLine)].join('\n');
}

export type Column<Row, Value = Cell> = [heading: string, read: (row: Row) => Value];

export function tableOf<Row, Value>(columns: Column<Row, Value>[], rows: Row[]): (string | Value)[][] {
  return [columns.map(([heading]) => heading), ...rows.map((row) => columns.map(([, read]) => read(row)))];
}

export function toCsvText(rows: (Cell | null)[][]): string {
  return rows.map((row) => row.map(csvCell).join(',')).join('\n');
}
