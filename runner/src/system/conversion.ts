import { mkdirSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { InputError } from './errors.ts';
import { GitError, gitText, ifRefused } from './git.ts';

export interface Conversion {
  /** The clone whose filters and attributes apply. */
  clone: string;
  /** The folder of objects that holds the tree. */
  objects: string;
  /** A path at which the work may be done. */
  scratch: string;
}

/** Line ends are those of a checkout on Linux, where the tests run, unless the attributes say otherwise. */
const SETTINGS = [
  'core.autocrlf=false',
  'core.eol=lf',
  'core.sparseCheckout=false',
  'core.splitIndex=false',
  'core.fsmonitor=false',
  `core.hooksPath=${devNull}`,
];

/** Writes out those of the paths that git converts at a checkout, and says where each now stands. */
export async function convertFiles(tree: string, paths: string[], job: Conversion): Promise<Map<string, string>> {
  const files = join(job.scratch, 'files');
  mkdirSync(files, { recursive: true });
  // The work tree is empty, so the attributes are the tree's own and not those that the user has checked out.
  const env = {
    GIT_DIR: await gitText(job.clone, ['rev-parse', '--absolute-git-dir']),
    GIT_WORK_TREE: files,
    GIT_INDEX_FILE: join(job.scratch, 'index'),
    GIT_OBJECT_DIRECTORY: job.objects,
  };
  const run = (args: string[], list: string[] = [], settings: string[] = []): Promise<string> => {
    const input = list.map((path) => `${path}\0`).join('');
    return gitText(files, [...[...SETTINGS, ...settings].flatMap((each) => ['-c', each]), ...args], { env, input });
  };
  await run(['read-tree', tree]);
  const asked = ['eol', 'ident', 'working-tree-encoding', 'filter'];
  const answers = await run(['check-attr', '--cached', '-z', '--stdin', ...asked], paths);
  const converting = [...answers.matchAll(/([^\0]+)\0[^\0]+\0([^\0]*)\0/g)].filter(
    ([, , value = '']) => !['unspecified', 'unset', 'lf'].includes(value),
  );
  const converted = [...new Set(converting.map(([, path = '']) => path))];
  if (converted.length === 0) return new Map();
  await run(['checkout-index', '--force', '-z', '--stdin'], converted, await filterSettings(job.clone)).catch(
    (error) => {
      if (!(error instanceof GitError)) throw error;
      throw new InputError(
        `Git cannot check the project's files out: ${error.message}\nMend that filter or attribute.`,
      );
    },
  );
  return new Map(converted.map((path) => [path, join(files, path)]));
}

/** A filter runs in the clone, where its own files are. One that fails must not pass the stored bytes on in silence. */
async function filterSettings(clone: string): Promise<string[]> {
  const listing = gitText(clone, ['config', '-z', '--get-regexp', '^filter\\..*\\.(smudge|process)$']);
  const enter = `cd '${clone.replaceAll("'", `'\\''`).replaceAll('%', '%%')}'`;
  return [...(await listing.catch(ifRefused(''))).matchAll(/([^\n\0]+)\.(\w+)\n([^\0]+)/g)].flatMap(
    ([, filter, kind, command]) => [`${filter}.${kind}=${enter} && ${command}`, `${filter}.required=true`],
  );
}
