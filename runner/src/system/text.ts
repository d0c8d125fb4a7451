import { readFileSync } from 'node:fs';
import { messageOf, toPlainText } from '../../../shared/text.ts';
import { codeOf, InputError } from './errors.ts';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder, not a file',
  EACCES: 'you may not read it',
};

/** A text file however it was saved: with a BOM, CRLF, or as UTF-16. */
export function readText(path: string): string {
  return toPlainText(readSavedText(path));
}

/** The same, with its BOM and line ends kept. */
export function readSavedText(path: string): string {
  try {
    return decodeText(readFileSync(path), path);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`${path}: ${CAUSES[codeOf(error) ?? ''] ?? messageOf(error)}.`);
  }
}

export async function readStandardInput(): Promise<string> {
  const chunks: Buffer[] = [];
  for await (const chunk of process.stdin) chunks.push(chunk);
  return toPlainText(decodeText(Buffer.concat(chunks), 'standard input'));
}

/** Another encoding cannot be told from its bytes, so it is refused rather than guessed. */
function decodeText(bytes: Uint8Array, name: string): string {
  const encoding = encodingOf(bytes);
  const binary = (): Error => new InputError(`${name}: this is a binary file, and only text is read. Leave it out.`);
  if (encoding === 'utf-8' && bytes.includes(0)) throw binary();
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    const line = new TextDecoder(encoding).decode(bytes).split('\ufffd', 1)[0]?.split('\n').length;
    throw new InputError(`${name}:${line}: this is not ${encoding.toUpperCase()} text. Save the file as UTF-8.`);
  }
  if (text.includes('\0')) throw binary();
  return text;
}

function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || (first === 0 && second) ? 'utf-16be' : 'utf-8';
}
