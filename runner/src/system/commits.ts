import { InputError } from './errors.ts';
import { GitError, gitText, ifRefused } from './git.ts';

export async function findTop(folder: string): Promise<string> {
  return gitText(folder, ['rev-parse', '--show-toplevel']).catch((error) => {
    throw error instanceof GitError ? new InputError(`${error.message}\nRun this in a clone of the project.`) : error;
  });
}

export async function resolveCommit(top: string, ref: string, flag: string): Promise<string> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`];
  const commit = await gitText(top, args).catch(ifRefused(null));
  if (commit) return commit;
  if ((await gitText(top, ['rev-list', '--all', '--max-count=1'])) === '')
    throw new InputError('This repository has no commit yet. Commit the starting code, and then make the change.');
  const wayOut = (await isShallow(top)) ? SHALLOW : 'Check the name with git log, or fetch it.';
  throw new InputError(`${flag} ${ref}: this repository has no such commit. ${wayOut}`);
}

export const SHALLOW = 'The clone is shallow: run git fetch --unshallow, or give actions/checkout fetch-depth: 0.';

export async function isShallow(top: string): Promise<boolean> {
  return (await gitText(top, ['rev-parse', '--is-shallow-repository'])) === 'true';
}
