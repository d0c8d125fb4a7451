import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readlinkSync, realpathSync, statSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { promisify } from 'node:util';
import { git, ifRefused } from '../system/git.ts';

/** An install writes it from git's tags, which a copy lacks, and the project cannot be imported without it. */
const VERSION_FILE = /(^|\/)_{0,2}version_{0,2}\.py$/;
const PACKAGES = /(^|\/)node_modules\/?$/;
/** Test runners write to these, and the user's own folder must not change. */
const CACHES = /^\.(cache|tmp|vite.*)$/;

/** Gives a copy what installing left in the user's checkout: Node's packages and version files. */
export async function borrowInstalled(checkout: string, root: string): Promise<void> {
  // Without patterns to ignore, git lists all that it does not track.
  const untracked = await git(checkout, ['ls-files', '-z', '--others', '--directory']).catch(ifRefused(''));
  const ignored = await git(checkout, [
    'ls-files',
    '-z',
    '--others',
    '--directory',
    '--ignored',
    '--exclude-standard',
  ]).catch(ifRefused(''));
  const listed = (paths: Buffer | string, pattern: RegExp): string[] =>
    `${paths}`.split('\0').filter((path) => pattern.test(path));
  for (const path of [...listed(`${untracked}\0${ignored}`, PACKAGES), ...listed(ignored, VERSION_FILE)]) {
    const [from, to] = [resolve(checkout, path), resolve(root, path)];
    if (!existsSync(from) || existsSync(to) || !existsSync(dirname(to)) || realpathSync(dirname(to)) !== dirname(to))
      continue;
    if (statSync(from).isDirectory()) linkPackages(realpathSync(from), to, { checkout: realpathSync(checkout), root });
    else cpSync(from, to, { dereference: true });
  }
}

interface Places {
  checkout: string;
  root: string;
}

function linkPackages(from: string, to: string, places: Places): void {
  mkdirSync(to);
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isSymbolicLink()) symlinkSync(destinationOf(source, target, places), target);
    else if (entry.isDirectory() && /^(@|\.bin$)/.test(entry.name)) linkPackages(source, target, places);
    // pnpm's programs are scripts that find their package from where they stand.
    else if (from.endsWith('/.bin')) cpSync(source, target, { recursive: true });
    else if (!CACHES.test(entry.name)) symlinkSync(source, target);
  }
}

/** A link to one of a workspace's own packages must lead to that package in the copy. */
function destinationOf(link: string, copy: string, { checkout, root }: Places): string {
  const written = readlinkSync(link);
  const [there, here] = [resolve(dirname(link), written), resolve(dirname(copy), written)];
  if (`${there}/`.startsWith(`${checkout}/`) && !there.includes('/node_modules/'))
    return join(root, relative(checkout, there));
  // The packages may be those of another checkout of the same project.
  const isInCopy = `${here}/`.startsWith(`${root}/`) && (existsSync(here) || here.includes('/node_modules/'));
  return isInCopy ? written : there;
}

/** The version of the Python with which the user's own checkout runs. It is empty where there is none. */
export async function pythonOnPath(): Promise<string> {
  const ask = 'python --version || python3 --version || true';
  const { stdout } = await promisify(execFile)('/bin/sh', ['-c', ask], { cwd: tmpdir() });
  return /^Python (\S+)/.exec(stdout)?.[1] ?? '';
}
