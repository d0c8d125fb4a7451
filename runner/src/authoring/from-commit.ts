import { randomBytes } from 'node:crypto';
import { relative, resolve, sep } from 'node:path';
import type { Suite } from '../../../shared/formats/suite.ts';
import { excerpt } from '../../../shared/text.ts';
import { changesOf, type PathChange, withPathsOf } from '../suites/changes.ts';
import { TestChanges } from '../suites/protection.ts';
import { chooseSuite, type SuiteFlags } from '../suites/settings.ts';
import { writeFolderAtomically } from '../system/atomic.ts';
import { findTop, resolveCommit } from '../system/commits.ts';
import { InputError } from '../system/errors.ts';
import { gitText } from '../system/git.ts';
import { Repository } from '../system/repository.ts';
import { formatSchema, SCHEMA_FILE, TASK_FORMAT } from '../tasks/file.ts';
import { SUITE_SECONDS } from '../tasks/suite-file.ts';
import { formatString, toLines } from './toml.ts';

const NOT_SOURCE = /\.(md|rst|txt|lock|png|jpe?g|gif)$|^docs?\/|(^|\/)(CHANGE|NEWS|AUTHORS|\.)/i;

export interface FromCommit {
  commit: string;
  start: string;
  /** The paths of the hidden tests, and of the reference. */
  tests: string[];
  code: string[];
}

/** Makes a suite task out of a fix: its parent is the start, its tests are hidden, and its code is the reference. */
export async function createFromCommit(
  folder: string,
  ref: string,
  clone: string,
  flags: SuiteFlags,
): Promise<FromCommit> {
  const top = await findTop(clone);
  const commit = await resolveCommit(top, ref, '--commit');
  const start = await resolveCommit(top, `${commit}^`, 'The parent of --commit,');
  const repository = await Repository.open(top);
  const [before, after] = await Promise.all([repository.treeOf(start), repository.treeOf(commit)]);
  const { suite, exclude } = await chooseSuite(repository, before, flags);
  const changes = await changesOf(repository, before, after);
  const found = await TestChanges.find(repository, suite, { from: before, to: after, changes, tries: [] });
  const code = found.codeChanges;
  const tests = changes.filter((change) => !code.includes(change));
  if (code.length === 0) throw new InputError(`--commit ${ref}: it changes nothing but tests, so it holds no repair.`);
  const pathsOf = (some: PathChange[]): string[] => some.map(({ path }) => path);
  const patchOf = async (some: PathChange[]): Promise<string> =>
    repository.diff(before, await withPathsOf(repository, before, after, pathsOf(some)));
  const editable = pathsOf(code.filter(({ path, before, after }) => before && after && !NOT_SOURCE.test(path)));
  const message = await gitText(top, ['log', '-1', '--no-show-signature', '--format=%B', commit]);
  const project = { repository: relative(resolve(folder), top).split(sep).join('/') || '.', commit: start, exclude };
  writeFolderAtomically(folder, [
    ['task.toml', formatSuiteTask(message || `Repeat commit ${commit}`, editable, project, suite)],
    [SCHEMA_FILE, formatSchema()],
    ['reference.patch', await patchOf(code)],
    ...(tests.length > 0 ? [['tests.patch', await patchOf(tests)] as [string, string]] : []),
  ]);
  return { commit, start, tests: pathsOf(tests), code: pathsOf(code) };
}

function formatSuiteTask(
  message: string,
  editable: string[],
  project: { repository: string; commit: string; exclude?: string[] },
  { command, runner, junit, protect, env, seconds, environment }: Suite,
): string {
  const shown = [
    '# The built-in repairer is shown these files. A patch or an agent may change any file that is not protected.',
    ...toLines({ editable }),
  ];
  return `${[
    `#:schema ./${SCHEMA_FILE}`,
    `format = ${TASK_FORMAT}`,
    '',
    "# These are the commit's own words. Rewrite them to describe the fault, and not the fix.",
    `title = ${formatString(excerpt(message.split('\n')[0] ?? '', 150))}`,
    `request = ${formatString(message)}`,
    ...(editable.length > 0 ? ['', ...shown] : []),
    '',
    '# The runs of a private task are counted, and never published.',
    'private = true',
    `salt = "${randomBytes(16).toString('hex')}"`,
    '',
    '[project]',
    ...toLines(project),
    '',
    '[suite]',
    ...toLines({ command, runner, junit, protect, env, seconds: seconds === SUITE_SECONDS ? undefined : seconds }),
    '',
    '[environment]',
    ...toLines(environment),
  ].join('\n')}\n`;
}
