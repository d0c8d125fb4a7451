import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { extract, pack } from 'tar-stream';
import type { CopiedFile } from '../../../environments/copy.ts';
import { NOBODY } from '../../../environments/image/layout.ts';
import { MOST_REPORT_BYTES } from '../../../environments/limits.ts';
import { foldersOf } from '../../../system/patterns.ts';

/**
 * A tar archive of files that the suite's user owns. It names every folder above a file, so the engine replaces a link
 * that stands there and does not follow it.
 */
export function toArchive(files: CopiedFile[], mtime: Date): Promise<Buffer> {
  const archive = pack();
  const whole = buffer(archive);
  const common = { uid: NOBODY, gid: NOBODY, mtime };
  const folders = new Set<string>();
  for (const { path: name, mode, content } of files) {
    for (const folder of foldersOf(mode === '160000' ? `${name}/` : name)) {
      if (!folders.has(folder)) archive.entry({ ...common, name: folder, type: 'directory', mode: 0o755 });
      folders.add(folder);
    }
    if (mode === '120000') archive.entry({ ...common, name, type: 'symlink', linkname: content.toString() });
    else if (mode !== '160000') archive.entry({ ...common, name, mode: mode === '100755' ? 0o755 : 0o644 }, content);
  }
  archive.finalize();
  return whole;
}

/** The first entry of an archive: undefined unless it is a plain file, and null if it is too large. */
export function firstFileOf(archive: NodeJS.ReadableStream): Promise<Buffer | null | undefined> {
  const entries = extract();
  return new Promise<Buffer | null | undefined>((resolve, reject) => {
    entries.once('entry', ({ type, size = 0 }, content) => {
      if (type !== 'file') resolve(undefined);
      else resolve(size > MOST_REPORT_BYTES ? null : buffer(content));
    });
    pipeline(archive, entries).then(() => resolve(undefined), reject);
  }).finally(() => entries.destroy());
}
