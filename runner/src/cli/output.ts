import { showUnseen, UNSEEN } from '../../../shared/text.ts';
import { sanitize } from '../publish/sanitize/sanitize.ts';
import { Scanner } from '../publish/sanitize/scanner.ts';
import { isPlaceholder } from '../publish/sanitize/settings.ts';
import { writeAtomically } from '../system/atomic.ts';

const CLEAR_LINE = '\r\u001b[2K';
/** GitHub obeys a line that begins with `::`. It, Azure and TeamCity obey `##[`, `##vso[` and `##teamcity[` anywhere. */
const LINE_COMMAND = /^([^\S\n]*):(?=:)/gm;
const INLINE_COMMAND = /#(?=#(?:vso|teamcity)?\[)/gi;

let scanner: Scanner | undefined;

/** Our own messages name paths and addresses that their reader needs, so only credentials are taken out of them. */
function credentials(): Scanner {
  scanner ??= new Scanner().knowing(process.argv).forCredentials();
  return scanner;
}

/** Whether others may read a stream. Some CI services give their jobs a terminal. */
function isLog(stream: NodeJS.WriteStream): boolean {
  return !stream.isTTY || Boolean(process.env.CI);
}

/** Text in which nothing acts on a terminal or on a CI service. */
export function toInert(text: string): string {
  return showUnseen(text).replace(LINE_COMMAND, '$1\\x3a').replace(INLINE_COMMAND, '\\x23');
}

/** A result can show a task's made-up tokens, so it loses only those that are surely real. */
function forResult(text: string): string {
  return isLog(process.stdout) ? credentials().redactCertain(text) : text;
}

function forNote(text: string): string {
  return toInert(isLog(process.stderr) ? credentials().redact(text, isPlaceholder) : text);
}

/** A record that holds what others' code said, as it may be printed: whole for a person, and sanitized for a log. */
export function toPrintable<T>(record: T): T {
  return isLog(process.stdout) ? sanitize(record) : record;
}

/** A line of the command's result, on standard output. Escape codes in it are printed as text. */
export function print(text = ''): void {
  if (process.stdout.isTTY && process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
  process.stdout.write(`${toInert(forResult(text))}\n`);
}

/** A line of progress or advice, on standard error. */
export function note(text: string): void {
  process.stderr.write(`${process.stderr.isTTY ? CLEAR_LINE : ''}${forNote(text)}\n`);
}

/** Replaces the terminal's last line. */
export function redraw(text: string): void {
  process.stderr.write(CLEAR_LINE + forNote(text).slice(0, (process.stderr.columns || 80) - 1));
}

/** The one JSON value that `--json` promises. */
export function printJson(value: unknown): void {
  const toEscape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const json = JSON.stringify(value, (_key, item) => (typeof item === 'string' ? forResult(item) : item), 2);
  process.stdout.write(`${json.replace(UNSEEN, toEscape).replace(INLINE_COMMAND, toEscape)}\n`);
}

/** A document for others to read, rendered from the sanitized record. A job may print it to its log. */
export function toSummary<T>(record: T, render: (record: T) => string): string {
  return toInert(render(sanitize(record)));
}

export function writeSummary<T>(path: string, record: T, render: (record: T) => string): void {
  writeAtomically(path, toSummary(record, render));
}
