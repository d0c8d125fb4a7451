import { InputError } from '../system/errors.ts';

const SHOWN = 20;

export type FieldPath = PropertyKey[];

/** Gathers what is wrong with one task.toml, so that its author sees all of it at once, each with its place. */
export class Faults {
  private readonly found: string[] = [];

  constructor(
    private readonly file: string,
    private readonly text: string,
    private readonly checkIds: unknown[],
  ) {}

  add(path: FieldPath, problem: string): void {
    const line = lineOf(this.text.split('\n'), path);
    this.found.push(`${this.file}${line ? `:${line}` : ''}: ${this.nameOf(path)}: ${problem}`);
  }

  assertNone(): void {
    if (this.found.length === 0) return;
    const more = this.found.length > SHOWN ? [`… and ${this.found.length - SHOWN} more.`] : [];
    throw new InputError([...this.found.slice(0, SHOWN), ...more].join('\n'));
  }

  private nameOf(path: FieldPath): string {
    const [table, index, ...rest] = path;
    if (table !== 'checks' || typeof index !== 'number') return toFieldName(path);
    const id = this.checkIds[index];
    const check = typeof id === 'string' ? `check "${id}"` : `check ${index + 1}`;
    return rest.length > 0 ? `${check}, ${toFieldName(rest)}` : check;
  }
}

function toFieldName(path: FieldPath): string {
  return path
    .map((part, at) => (typeof part === 'number' ? ` item ${part + 1}` : `${at ? ', ' : ''}${String(part)}`))
    .join('');
}

/** The TOML parser keeps no positions. This finds the field's line in the usual layout, or else its table's. */
function lineOf(lines: string[], path: FieldPath): number {
  const [first, second] = path;
  const header = first === 'checks' ? /^\s*\[\[\s*checks\s*\]\]/ : /^\s*\[\s*([\w-]+)\s*\]/;
  const headers = [...lines.keys()].filter((at) => {
    const found = header.exec(lines[at] ?? '');
    return found && (first === 'checks' || found[1] === first);
  });
  const position = first === 'checks' && typeof second === 'number' ? second : 0;
  const start = headers[position];
  const key = String(start === undefined ? first : path[first === 'checks' ? 2 : 1]);
  const keyAt = (line: string): string | undefined => /^\s*["']?([^\s"'=]+)["']?\s*=/.exec(line)?.[1];
  const found = lines.slice(start, headers[position + 1]).findIndex((line) => keyAt(line) === key);
  return found >= 0 ? (start ?? 0) + found + 1 : (start ?? -1) + 1;
}

/** Word processors and web pages put in characters that look like the ones that were meant. */
export function adviceOnCharacters(text = ''): string {
  if (/[\u2018\u2019\u201c\u201d]/.test(text)) return ' It holds curly quotes; use straight ones.';
  return /[\u00a0\u200b\u202f]/.test(text) ? ' It holds a no-break or zero-width space; use a plain one.' : '';
}
