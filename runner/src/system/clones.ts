import { hash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { messageOf } from '../../../shared/text.ts';
import { markUsed, trimFolder } from './cache-limit.ts';
import { remember } from './concurrency.ts';
import { InputError } from './errors.ts';
import { notify } from './events.ts';
import { git, gitText, ifRefused } from './git.ts';
import { cacheFolder } from './installation.ts';
import { Repository } from './repository.ts';

/** Transports that run no program of the address's choosing. */
const PROTOCOLS = { GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file' };

const MOST_CLONED_BYTES = 10 * 1024 ** 3;

const clones = new Map<string, Promise<void>>();

export function isRemote(source: string): boolean {
  return /^[a-z][a-z+]*:\/\/|^\w[\w.-]*@[\w.-]+:/i.test(source);
}

/** What a record says of a repository: its address without credentials, and never a path on this machine. */
export function publicNameOf(source: string): string {
  if (!isRemote(source) || source.startsWith('file:')) return basename(resolve(source)).replace(/\.git$/, '');
  const withoutPassword = source.replace(/(\/\/[^/:@]*):(?!\d+\/)[^@]*@(?:[^/]*@)?/, '$1@');
  // Over HTTP a token can stand in the user's place, or in the query.
  return withoutPassword.replace(/^([a-z+]*https?:\/\/)[^/]*@/i, '$1').replace(/[?#].*/s, '');
}

/** The same for a local clone, which is best known by where it came from. */
export async function publicNameOfClone(folder: string): Promise<string> {
  const origin = await gitText(folder, ['config', '--get', 'remote.origin.url']).catch(ifRefused(''));
  return publicNameOf(isRemote(origin) ? origin : folder);
}

/** Opens a repository that holds a commit. An address is cloned once for each user, however many tasks name it. */
export async function repositoryWith(source: string, commit: string): Promise<Repository> {
  const folder = isRemote(source) ? await cloneWith(source, commit) : source;
  if (!existsSync(folder)) throw new InputError(`${folder}: there is no such repository. Correct the path.`);
  const repository = await Repository.open(folder).catch((error) => {
    throw new InputError(`${folder}: ${messageOf(error)}`);
  });
  if (await hasCommit(folder, commit)) return repository;
  throw new InputError(
    `${isRemote(source) ? publicNameOf(source) : source} has no commit ${commit}. ` +
      'Fetch it; in a shallow clone, with git fetch --unshallow.',
  );
}

export function hasCommit(folder: string, commit: string): Promise<boolean> {
  return git(folder, ['cat-file', '-e', `${commit}^{commit}`]).then(() => true, ifRefused(false));
}

async function cloneWith(address: string, commit: string): Promise<string> {
  const folder = join(cacheFolder(), 'repositories', `${hash('sha256', address).slice(0, 16)}.git`);
  await remember(clones, folder, async () => (existsSync(folder) ? undefined : clone(address, folder)));
  markUsed(folder);
  if (!(await hasCommit(folder, commit))) {
    const fetch = ['fetch', '--quiet', 'origin', `${commit}:refs/patchdesk/${commit}`];
    await git(folder, fetch, { env: PROTOCOLS }).catch(ifRefused(null));
  }
  return folder;
}

async function clone(address: string, folder: string): Promise<void> {
  const [name, draft] = [publicNameOf(address), `${folder}.${randomUUID()}`];
  notify(`Cloning ${name}.`);
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  try {
    await git(dirname(folder), ['clone', '--bare', '--quiet', '--', address, draft], { env: PROTOCOLS });
    if (!existsSync(folder)) renameSync(draft, folder);
  } catch (error) {
    const cause = messageOf(error).replaceAll(address, name);
    throw new InputError(`Could not clone ${name}: ${cause}\nCheck the address, or name a local clone in its place.`);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  trimFolder(dirname(folder), MOST_CLONED_BYTES);
}
