import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { messageOf, toPlainText } from '../../../shared/text.ts';
import { codeOf, InputError } from './errors.ts';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder, not a file',
  EACCES: 'you may not read it',
};

/** Reads a text file, without its byte order mark and with LF line ends. */
export function readText(path: string): string {
  return toPlainText(readSavedText(path));
}

/** Reads a text file, and keeps its byte order mark and line ends. */
export function readSavedText(path: string): string {
  return decodeText(readFile(path), path);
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

/** Decodes UTF-8, or the encoding that a byte order mark names. Anything else is refused, not guessed. */
export function decodeText(bytes: Uint8Array, name: string): string {
  const encoding = getBOMEncoding(bytes) ?? 'utf-8';
  const text = new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
  if (text.includes('\0')) {
    throw new InputError(`${name}: this is a binary file, and only text is read. Leave it out, or save it as UTF-8.`);
  }
  try {
    return new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    const line = text.split('\ufffd', 1)[0]?.split('\n').length;
    throw new InputError(`${name}:${line}: this is not ${encoding.toUpperCase()} text. Save the file as UTF-8.`);
  }
}
