// Control characters other than tab and line feed, and characters that are invisible or change the text's direction.
export const UNSEEN =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: control characters are what it finds
  /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u00ad\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff]/g;

/** Writes each character that could act on a terminal, or hide from a reader, as its escape. */
export function showUnseen(text: string): string {
  return text.replace(UNSEEN, (character) => {
    const code = character.charCodeAt(0);
    return code < 256 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u${code.toString(16).padStart(4, '0')}`;
  });
}

/** Cuts text to a length, and says how much is left out. */
export function excerpt(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length)}… [${text.length - length} more characters]`;
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** Text for a Markdown line or table cell, in which no character is markup, a mention or a link. */
export function markdownText(text: string): string {
  return showUnseen(text)
    .replace(/\s*\n\s*/g, ' ')
    .replace(/[\\`*_[\]|#!~$]/g, '\\$&')
    .replace(/[&<>@]|:(?=\/\/)|(?<=www)\./g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A fenced Markdown block that its content cannot close. */
export function fencedBlock(text: string, language: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\n$/, '')}\n${fence}`;
}

/** A fenced block for a person, in which nothing can hide. */
export function markdownBlock(text: string, language = ''): string {
  return fencedBlock(showUnseen(text), language);
}

/** A CSV cell that a spreadsheet shows as text, and never evaluates. */
export function csvCell(cell: string | number | null): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  const shown = showUnseen(cell);
  const inert = /^\s*[=+\-@]|^\t/.test(shown) ? `'${shown}` : shown;
  return /[",;\n\t]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** Text without a byte order mark, and with LF line ends. */
export function toPlainText(text: string): string {
  return text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** `null` where a percent sign starts no valid escape. */
export function percentDecoded(text: string): string | null {
  try {
    return decodeURIComponent(text);
  } catch {
    return null;
  }
}

/** JSON from another program. Invalid JSON returns `undefined`, which the caller's schema then refuses. */
export function jsonIn(text: string | null): unknown {
  try {
    return JSON.parse((text ?? '').replace(/^\ufeff/, ''));
  } catch {
    return undefined;
  }
}
