import { showUnseen, UNSEEN } from '../../../shared/text.ts';

const CLEAR_LINE = '\r\u001b[2K';

/** A line of the command's result, on standard output. Escape codes in it are printed as text. */
export function print(text = ''): void {
  if (process.stdout.isTTY && process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
  process.stdout.write(`${showUnseen(text)}\n`);
}

/** A line of progress or advice, on standard error. */
export function note(text: string): void {
  process.stderr.write(`${process.stderr.isTTY ? CLEAR_LINE : ''}${showUnseen(text)}\n`);
}

/** Replaces the terminal's last line. */
export function redraw(text: string): void {
  process.stderr.write(CLEAR_LINE + showUnseen(text).slice(0, (process.stderr.columns || 80) - 1));
}

/** The one JSON value that `--json` promises. */
export function printJson(value: unknown): void {
  const toEscape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  process.stdout.write(`${JSON.stringify(value, null, 2).replace(UNSEEN, toEscape)}\n`);
}
