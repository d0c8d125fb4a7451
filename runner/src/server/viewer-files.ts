import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { InputError } from '../system/errors.ts';
import { installedPath } from '../system/installation.ts';

/** What the viewer reads from `site.json`. */
export interface SiteSettings {
  feedbackUrl?: string;
  liveUrl?: string;
  live?: boolean;
  unpublished?: boolean;
  /** Its unpublished runs need the token. */
  guarded?: boolean;
  /** Tells apart the evidence folders that one loopback address serves at different times. */
  scope?: string;
  /** Signed receipts that the viewer shows beside those of the index. */
  receipts?: string;
}

export const SETTINGS_FILE = 'site.json';

export function toSettingsFile(settings: SiteSettings): string {
  const { feedbackUrl, liveUrl, live, unpublished, guarded, scope, receipts } = settings;
  return `${JSON.stringify({ format: 1, feedbackUrl, liveUrl, live, unpublished, guarded, scope, receipts })}\n`;
}

/** The files of a built viewer, by their paths in a site. */
export function readViewer(build: 'viewer' | 'viewer-single'): Map<string, Uint8Array> {
  const root = installedPath('dist', build);
  if (!existsSync(join(root, 'index.html'))) throw new InputError('The viewer is not built. Run `npm run build`.');
  const paths = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((path) =>
    statSync(join(root, path)).isFile(),
  );
  return new Map(paths.map((path) => [path.replaceAll(sep, '/'), readFileSync(join(root, path))]));
}
