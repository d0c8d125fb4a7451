import { showUnseen } from './text.ts';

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
