import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { InputError } from '../system/errors.ts';
import { installedPath } from '../system/installation.ts';

/** The files of a built viewer, by their paths in a site. */
export function readViewer(build: 'viewer' | 'viewer-single'): Map<string, Uint8Array> {
  const root = installedPath('dist', build);
  if (!existsSync(join(root, 'index.html'))) throw new InputError('The viewer is not built. Run `npm run build`.');
  const paths = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((path) =>
    statSync(join(root, path)).isFile(),
  );
  return new Map(paths.map((path) => [path.replaceAll(sep, '/'), readFileSync(join(root, path))]));
}
