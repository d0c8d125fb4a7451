import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readlinkSync, realpathSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { git, ifRefused } from '../system/git.ts';

/** What an install leaves among the sources, and the project cannot be imported without. */
const BUILT = /(^|\/)_{0,2}version_{0,2}\.py$|\.(so|pyd|dylib)$/;
/** Test runners write to these, and the user's own folder must not change. */
const CACHES = /^\.(cache|tmp|vite.*)$/;

/** Gives a copy what installing left in the user's checkout: Node's packages, built extensions and version files. */
export async function borrowInstalled(checkout: string, root: string): Promise<void> {
  const flags = ['-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const ignored = await git(checkout, ['ls-files', ...flags]).catch(ifRefused(''));
  for (const path of `${ignored}`.split('\0')) {
    const isPackages = /(^|\/)node_modules\/$/.test(path);
    if (!isPackages && !BUILT.test(path)) continue;
    const [from, to] = [join(checkout, path), join(root, path)];
    if (existsSync(to) || !existsSync(dirname(to)) || realpathSync(dirname(to)) !== dirname(to)) continue;
    if (isPackages) linkPackages(from, to);
    else cpSync(from, to, { dereference: true });
  }
}

/** A link is made again as it is written, so that a workspace's own packages are found in the copy. */
function linkPackages(from: string, to: string): void {
  mkdirSync(to);
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isSymbolicLink()) symlinkSync(readlinkSync(source), target);
    else if (entry.isDirectory() && entry.name.startsWith('@')) linkPackages(source, target);
    else if (!CACHES.test(entry.name)) symlinkSync(source, target);
  }
}

/** The version of the Python with which the user's own checkout runs. It is empty where there is none. */
export async function pythonOnPath(): Promise<string> {
  const ask = 'python --version || python3 --version || true';
  const { stdout } = await promisify(execFile)('/bin/sh', ['-c', ask], { cwd: tmpdir() });
  return /^Python (\S+)/.exec(stdout)?.[1] ?? '';
}
