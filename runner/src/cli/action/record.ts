import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Change } from '../../../../shared/formats/change.ts';
import { messageOf } from '../../../../shared/text.ts';
import { saveChange } from '../../campaign/save-check.ts';
import { installedPath } from '../../system/installation.ts';
import { workspaceAt } from '../../system/workspace.ts';
import { note } from '../output.ts';

/**
 * Signs a change, and writes its bundle and the one-file viewer into `folder`. Returns whether it could: a record that
 * holds a secret is held back, and its verdict still stands.
 */
export async function keepRecord(change: Change, work: string, folder: string): Promise<boolean> {
  // The key is made for this job and dies with it, so the action needs no secret.
  const env = { ...process.env, XDG_CONFIG_HOME: join(work, 'config') };
  const patchdesk = async (...args: string[]): Promise<void> => {
    const { stderr } = await promisify(execFile)(process.execPath, [installedPath('dist', 'cli.js'), ...args], {
      cwd: work,
      env,
    });
    if (stderr.includes('held back')) note(stderr.trim());
  };
  try {
    const id = await saveChange(workspaceAt({}, work), change);
    await patchdesk('publish');
    await patchdesk('export', id, '--out', join(folder, 'bundle.zip'));
    await patchdesk('site', join(folder, 'viewer.html'), '--single-file');
    return true;
  } catch (error) {
    note(`The record is not kept. ${(error as { stderr?: string }).stderr?.trim() ?? messageOf(error)}`);
    return false;
  }
}
