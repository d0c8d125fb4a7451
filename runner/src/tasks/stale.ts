import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Files } from '../../../shared/formats/common.ts';
import { plural, toPlainText } from '../../../shared/text.ts';
import { notify } from '../system/events.ts';
import { git } from '../system/git.ts';
import type { LoadedTask } from './load.ts';

const NAMES_SHOWN = 5;

/** Warns when the code has moved on since `init` copied it. A change that is not committed, or is the candidate, has not. */
export async function warnIfStale({ task, copiedFrom }: LoadedTask, candidate: Files = {}): Promise<void> {
  if (!copiedFrom || !statSync(copiedFrom, { throwIfNoEntry: false })?.isDirectory()) return;
  const stale: string[] = [];
  for (const [path, text] of Object.entries(task.terms.files)) {
    const file = join(copiedFrom, path);
    const now = statSync(file, { throwIfNoEntry: false })?.isFile() ? toPlainText(readFileSync(file, 'utf8')) : null;
    if (now === toPlainText(text) || now === candidate[path]) continue;
    const committed = await git(copiedFrom, ['cat-file', 'blob', `HEAD:./${path}`]).catch(() => null);
    if (!committed || toPlainText(String(committed)) !== toPlainText(text)) stale.push(path);
  }
  if (stale.length === 0) return;
  notify(
    `Warning: start/ no longer matches ${copiedFrom} in ${plural(stale.length, 'file')} (${stale.slice(0, NAMES_SHOWN).join(', ')}), ` +
      'so this result is about older code. Run init again with a new folder, or gate the repository with `patchdesk check --base REF`.',
  );
}
