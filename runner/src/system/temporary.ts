import { spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, lstatSync, mkdtempSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf } from './errors.ts';

const NAMESPACE = '/proc/self/ns/pid';
/** Containers can share a folder, and a process id means something in only one of them. */
const MACHINE = hash('sha256', `${hostname()} ${existsSync(NAMESPACE) && readlinkSync(NAMESPACE)}`).slice(0, 6);
const NAME = new RegExp(`^patchdesk-[a-z]+-${MACHINE}-(\\d+)-\\w{6}$`);

let hasSwept = false;

/** Makes a folder that is named after this process, so that a later run can remove it if this one is killed. */
export function makeTemporaryFolder(kind: string): string {
  if (!hasSwept) removeAbandonedFolders(tmpdir()).catch(() => {});
  hasSwept = true;
  return realpathSync(mkdtempSync(join(tmpdir(), `patchdesk-${kind}-${MACHINE}-${process.pid}-`)));
}

async function removeAbandonedFolders(parent: string): Promise<void> {
  for (const name of readdirSync(parent)) {
    const owner = NAME.exec(name)?.[1];
    if (!owner || isRunning(Number(owner))) continue;
    const found = lstatSync(join(parent, name), { throwIfNoEntry: false });
    if (found?.isDirectory() && found.uid === (process.getuid?.() ?? 0)) await removeFolder(join(parent, name));
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

/** Tests leave read-only folders behind, and Go does so by design. */
export async function removeFolder(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 2 });
  await remove().catch(() => once(spawn('chmod', ['-R', 'u+rwX', path], { stdio: 'ignore' }), 'exit').then(remove));
}
