import * as z from 'zod';

export const Table = z.record(z.string(), z.unknown()).catch({});

/** The value below some keys of parsed JSON or TOML. */
export function at(table: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => Table.parse(inner)[key], table);
}

export function textsIn(list: unknown): string[] {
  return Array.isArray(list) ? list.filter((item) => typeof item === 'string') : [];
}

/** The part of a table whose keys match. */
export function pick(table: unknown, keys: RegExp): Record<string, unknown> {
  return Object.fromEntries(Object.entries(Table.parse(table)).filter(([key]) => keys.test(key)));
}

export function omit(table: unknown, keys: RegExp): Record<string, unknown> {
  return Object.fromEntries(Object.entries(Table.parse(table)).filter(([key]) => !keys.test(key)));
}

export function mapValues<T>(table: unknown, change: (value: unknown, key: string) => T): Record<string, T> {
  return Object.fromEntries(Object.entries(Table.parse(table)).map(([key, value]) => [key, change(value, key)]));
}

/** The lines of a file whose comments start with `#`, without them. */
export function linesOf(text: string): string[] {
  const lines = text.replace(/\\\n/g, ' ').split('\n');
  return lines.map((line) => line.replace(/(^|\s)#.*/, '').trim()).filter(Boolean);
}

/** The sections of an INI file. A value keeps its lines, without comments. Throws where the text is no such file. */
export function parseIni(text: string): Record<string, Record<string, string>> {
  const sections = new Map<string, Record<string, string>>();
  let section: Record<string, string> = {};
  let [key, depth] = ['', 0];
  for (const line of text.replace(/\\\n\s*/g, ' ').split('\n')) {
    const content = line.replace(/^\s*;.*|(^|\s)#.*/, '').trim();
    if (!content) continue;
    const [, header, name, value = ''] = /^\[(.+)\]$|^([^=:]+?)\s*[=:]\s*(.*)/.exec(content) ?? [];
    if (key && line.search(/\S/) > depth) section[key] = `${section[key]}\n${content}`.trim();
    else if (header) {
      [section, key] = [{}, ''];
      sections.set(header, section);
    } else if (name) {
      [key, depth] = [name, line.search(/\S/)];
      section[key] = value;
    } else throw new SyntaxError(`The line ${JSON.stringify(content)} is no setting.`);
  }
  return Object.fromEntries(sections);
}
