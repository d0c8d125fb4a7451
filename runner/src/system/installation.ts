import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import manifest from '../../package.json' with { type: 'json' };

export const VERSION: string = manifest.version;

function findRoot(folder: string): string {
  const isRoot = existsSync(join(folder, 'package.json')) || dirname(folder) === folder;
  return isRoot ? folder : findRoot(dirname(folder));
}

const root = findRoot(dirname(fileURLToPath(import.meta.url)));

/** Returns a path inside the runner's package, such as `tasks`, `python` or `dist/viewer`. */
export function installedPath(...parts: string[]): string {
  return join(root, ...parts);
}

export function cacheFolder(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (XDG_CACHE_HOME && isAbsolute(XDG_CACHE_HOME)) return join(XDG_CACHE_HOME, 'patchdesk');
  if (process.platform === 'win32' && LOCALAPPDATA) return join(LOCALAPPDATA, 'patchdesk', 'cache');
  return join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache', 'patchdesk');
}

const sources: Record<string, Record<string, string>> = {};

/** The Python files of a folder of ours, by their path in it. */
export function pythonSources(name: string): Record<string, string> {
  const folder = installedPath('python', name);
  sources[name] ??= Object.fromEntries(
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((path) => path.endsWith('.py'))
      .sort()
      .map((path) => [path.replaceAll(sep, '/'), readFileSync(join(folder, path), 'utf8').replaceAll('\r\n', '\n')]),
  );
  return sources[name];
}
