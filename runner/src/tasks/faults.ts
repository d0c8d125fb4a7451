import { InputError } from '../system/errors.ts';
import { type FieldPath, locateFields } from './positions.ts';

const SHOWN = 20;

/** Gathers what is wrong with one task.toml, so that its author sees all of it at once, each with its place. */
export class Faults {
  private readonly found: string[] = [];
  private locate?: ReturnType<typeof locateFields>;

  constructor(
    private readonly file: string,
    private readonly text: string,
    private readonly checkIds: unknown[],
  ) {}

  add(path: FieldPath, problem: string): void {
    const line = this.lineOf(path);
    this.found.push(`${this.file}${line ? `:${line}` : ''}: ${this.nameOf(path)}: ${problem}`);
  }

  assertNone(): void {
    if (this.found.length === 0) return;
    const more = this.found.length > SHOWN ? [`… and ${this.found.length - SHOWN} more.`] : [];
    throw new InputError([...this.found.slice(0, SHOWN), ...more].join('\n'));
  }

  /** Returns the line of the field, or of the nearest table or field around it. */
  private lineOf(path: FieldPath): number | undefined {
    this.locate ??= locateFields(this.text);
    if (path.length === 0) return undefined;
    return (this.locate(path) ?? this.locate([...path, 0]))?.first ?? this.lineOf(path.slice(0, -1));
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

/** Word processors and web pages put in characters that look like the ones that were meant. */
export function adviceOnCharacters(text = ''): string {
  if (/[\u2018\u2019\u201c\u201d]/.test(text)) return ' It holds curly quotes; use straight ones.';
  return /[\u00a0\u200b\u202f]/.test(text) ? ' It holds a no-break or zero-width space; use a plain one.' : '';
}
