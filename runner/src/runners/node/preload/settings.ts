import { readFileSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Settings, SHARED } from './protocol.ts';

/** A file beside the preload. */
export const ownFile = (name: string): string => join(__dirname, name);

const read = (): Settings => JSON.parse(readFileSync(ownFile('settings.json'), 'utf8'));

export let settings = read();
export const root = realpathSync(settings.root);

export function readSettingsAgain(): void {
  settings = read();
}

/** What the stub files find on `process`. */
export const shared: { Reporter?: unknown; addControl?: unknown } = {};
Object.assign(process, { [Symbol.for(SHARED)]: shared });

/** The path from the project's root, for an absolute path or a file URL. */
export function pathOf(file: string): string {
  return relative(root, file.startsWith('file:') ? fileURLToPath(file) : file);
}

/** The program that this process runs, with links resolved. */
export function programPath(): string {
  try {
    return realpathSync(process.argv[1] ?? '');
  } catch {
    // Node finds a program that is named without its extension.
    return process.argv[1] ?? '';
  }
}
