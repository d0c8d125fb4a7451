import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Repository } from '../../runner/src/system/repository.ts';
import { scratch } from './cli.ts';

type Changes = Record<string, string | Uint8Array | null>;

/** A real git repository whose first commit holds the given files. In later changes, null deletes a file. */
export function repositoryOf(files: Changes) {
  const folder = scratch();
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', ...args], {
      cwd: folder,
      encoding: 'utf8',
      stdio: 'pipe',
    });
  const write = (changes: Changes) => {
    for (const [path, content] of Object.entries(changes)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      if (content === null) rmSync(join(folder, path));
      else writeFileSync(join(folder, path), content);
    }
  };
  const commit = (changes: Changes, message = 'Change') => {
    write(changes);
    git('add', '--all');
    git('commit', '--quiet', '--allow-empty', '--message', message);
    return git('rev-parse', 'HEAD').trim();
  };
  git('init', '--quiet', '--initial-branch=main');
  return { folder, git, write, commit, first: commit(files, 'Start') };
}

/** The snapshot of a project with the given files. */
export async function snapshotOf(files: Changes) {
  const { folder, first } = repositoryOf(files);
  const repository = await Repository.open(folder);
  return repository.snapshot(await repository.treeOf(first));
}
