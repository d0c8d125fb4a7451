import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { messageOf, toPlainText } from '../../../shared/text.ts';
import { codeOf, InputError } from './errors.ts';

/** What the decoder gives for bytes that are no character. */
const REPLACEMENT = '\ufffd';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder, not a file',
  EACCES: 'you may not read it',
};

/** Reads a text file, without its byte order mark and with LF line ends. */
export function readText(path: string): string {
  return toPlainText(decodeText(readFile(path), path));
}

/** Reads a text file, and keeps its byte order mark and line ends. */
export function readSavedText(path: string): string {
  return decodeAsSaved(readFile(path), path);
}

/** `-` is standard input. */
export async function readBytes(path: string): Promise<Buffer> {
  return path === '-' ? buffer(process.stdin) : readFile(path);
}

function readFile(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new InputError(`${path}: ${CAUSES[codeOf(error) ?? ''] ?? messageOf(error)}.`);
  }
}

export async function readStandardInput(): Promise<string> {
  return toPlainText(decodeText(await readBytes('-'), 'standard input'));
}

/** Decodes UTF-8, or UTF-16 with a byte order mark, and drops the mark. Anything else is refused, not guessed. */
export function decodeText(bytes: Uint8Array, name: string): string {
  const text = legacyHookDecode(bytes);
  if (text.includes('\0')) {
    throw new InputError(`${name}: this is a binary file, and only text is read. Leave it out, or save it as UTF-8.`);
  }
  if (text.includes(REPLACEMENT) && !isWhole(text, bytes)) {
    const line = text.slice(0, text.indexOf(REPLACEMENT)).split('\n').length;
    throw new InputError(`${name}:${line}: this is not UTF-8 text. Save the file as UTF-8.`);
  }
  return text;
}

/** Keeps the mark, for a file that is written back or that a patch must fit. */
export function decodeAsSaved(bytes: Uint8Array, name: string): string {
  return (getBOMEncoding(bytes) ? '\ufeff' : '') + decodeText(bytes, name);
}

/** A sound file may hold the replacement character too. Then its bytes can be made again from the text. */
function isWhole(text: string, bytes: Uint8Array): boolean {
  const utf16 = Buffer.from(`\ufeff${text}`, 'utf16le');
  return isUtf8(bytes) || utf16.equals(bytes) || utf16.swap16().equals(bytes);
}
