import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { zipFiles } from '../../../shared/evidence/bundle/zip.ts';
import { type SiteEvidence, siteFiles, writeSiteEvidence } from '../publish/site.ts';
import { assertVacant, writeAtomically, writeFolderAtomically } from '../system/atomic.ts';
import { InputError } from '../system/errors.ts';
import { readViewer, SETTINGS_FILE, type SiteSettings, toSettingsFile } from './viewer-files.ts';

/** A site is written over an earlier site or into a vacant folder, and never in or around the evidence itself. */
export function assertSiteFolder(folder: string, evidenceFolder: string): void {
  const holds = (outer: string, inner: string): boolean => {
    const path = relative(resolve(outer), resolve(inner));
    return !path.startsWith('..') && !isAbsolute(path);
  };
  if (holds(folder, evidenceFolder) || holds(evidenceFolder, folder)) {
    throw new InputError(`${folder} overlaps the evidence folder. Name a folder of its own, such as site.`);
  }
  if (!existsSync(join(folder, SETTINGS_FILE))) assertVacant(folder);
}

/** Writes a folder for any static host. Files that an operator added to an earlier site, such as CNAME, stay. */
export async function writeSite(folder: string, evidence: SiteEvidence, settings: SiteSettings): Promise<void> {
  const files = new Map<string, Uint8Array | string>(readViewer('viewer'));
  files.set(SETTINGS_FILE, toSettingsFile(settings));
  // Jekyll would drop some files, and git's line-end conversion would change digests.
  files.set('.nojekyll', '').set('.gitattributes', '* -text\n');
  mkdirSync(folder, { recursive: true });
  const draft = mkdtempSync(join(folder, '.draft-'));
  try {
    writeFolderAtomically(draft, files);
    await writeSiteEvidence(evidence, join(draft, 'evidence'));
    for (const name of readdirSync(draft)) {
      rmSync(join(folder, name), { recursive: true, force: true });
      renameSync(join(draft, name), join(folder, name));
    }
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** Writes one HTML file that holds the viewer and the evidence, and opens from disk. */
export async function writeSingleFile(path: string, evidence: SiteEvidence, settings: SiteSettings): Promise<void> {
  const files: [string, Uint8Array][] = [];
  for await (const file of siteFiles(evidence)) files.push(file);
  const page = new TextDecoder()
    .decode(readViewer('viewer-single').get('index.html'))
    .replace('%PATCHDESK_SITE%', () => Buffer.from(toSettingsFile(settings)).toString('base64'))
    .replace('%PATCHDESK_EVIDENCE%', () => Buffer.from(zipFiles(files)).toString('base64'));
  writeAtomically(path, page);
}
