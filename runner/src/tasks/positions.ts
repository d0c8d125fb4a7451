import { parse, TomlError, type TomlTable } from 'smol-toml';

export type FieldPath = PropertyKey[];

/** Counted from 1. */
export interface Lines {
  first: number;
  last: number;
}

interface Statement extends Lines {
  isHeader: boolean;
  /** What the statement gives when it is parsed alone. */
  data: TomlTable;
}

/** What opens a value of several lines, and a line on which that value may end. */
const PAIRS: [opener: string, closer: RegExp][] = [
  ["'''", /'''/],
  ['"""', /"""/],
  ['[', /\]\s*(#|$)/],
  ['{', /\}\s*(#|$)/],
];

/** Takes valid TOML. The returned function finds the table's header or the assignment at exactly a path. */
export function locateFields(text: string): (path: FieldPath) => Lines | undefined {
  const found = new Map<string, Lines>();
  const lastItems = new Map<string, number>();
  let table: FieldPath = [];
  for (const { first, last, isHeader, data } of statementsOf(text)) {
    if (isHeader) table = resolveHeader(data, [], lastItems);
    for (const path of isHeader ? [table] : pathsIn(data, table)) found.set(JSON.stringify(path), { first, last });
  }
  return (path) => found.get(JSON.stringify(path));
}

/** The parser keeps no positions. But a statement is the shortest run of lines that parses alone. */
function* statementsOf(text: string): Generator<Statement> {
  const lines = text.split(/(?<=\n)/);
  let start = 0;
  for (const [index, line] of lines.entries()) {
    const head = lines[start] ?? '';
    // Parsing at every line would be slow for a long value.
    if (index > start && !PAIRS.some(([opener, closer]) => head.includes(opener) && closer.test(line))) continue;
    const data = parseIfWhole(lines.slice(start, index + 1).join(''));
    if (!data) continue;
    yield { first: start + 1, last: index + 1, isHeader: /^\s*\[/.test(head), data };
    start = index + 1;
  }
}

function parseIfWhole(source: string): TomlTable | undefined {
  try {
    return parse(source);
  } catch (error) {
    if (error instanceof TomlError) return undefined;
    throw error;
  }
}

/** `[[name]]` opens the next item of a list, and a later header below `name` stands in that item. */
function resolveHeader(data: TomlTable, above: FieldPath, lastItems: Map<string, number>): FieldPath {
  const [key, value] = Object.entries(data)[0] ?? [];
  if (key === undefined) return above;
  const name = JSON.stringify([...above, key]);
  if (Array.isArray(value)) lastItems.set(name, (lastItems.get(name) ?? -1) + 1);
  const item = lastItems.get(name);
  const path = item === undefined ? [...above, key] : [...above, key, item];
  return Array.isArray(value) ? path : resolveHeader(value as TomlTable, path, lastItems);
}

function pathsIn(data: unknown, above: FieldPath): FieldPath[] {
  if (typeof data !== 'object' || data === null || Array.isArray(data)) return [];
  return Object.entries(data).flatMap(([key, value]) => [[...above, key], ...pathsIn(value, [...above, key])]);
}
