import { basename } from 'node:path';
import { toContract } from '../../../shared/contract.ts';
import type { EnvironmentSpec, Suite } from '../../../shared/formats/suite.ts';
import type { Task } from '../../../shared/formats/task.ts';
import { excerpt, toPlainText } from '../../../shared/text.ts';
import { proposeSuite } from '../environments/propose.ts';
import { publicNameOfClone } from '../system/clones.ts';
import { InputError } from '../system/errors.ts';
import { notify } from '../system/events.ts';
import { GitError, gitText, ifRefused } from '../system/git.ts';
import { Repository } from '../system/repository.ts';
import { decodeText } from '../system/text.ts';
import { LimitsFile } from '../tasks/file.ts';
import { parseSettingsFile } from '../tasks/parse.ts';
import { type SettingsFile, SUITE_SECONDS } from '../tasks/suite-file.ts';

const SETTINGS = 'patchdesk.toml';

/** The flags that say how a repository's tests are run. Each replaces its setting in patchdesk.toml. */
export interface SuiteFlags {
  suite?: string;
  junitFrom?: string;
  seconds?: number;
  exclude?: string[];
  /** A ready image. */
  image?: string;
  baseImage?: string;
  install?: string[];
  /** On the host, nothing is installed. */
  isHost?: boolean;
}

export interface GateFlags extends SuiteFlags {
  base: string;
  head?: string;
  repo?: string;
  only?: string[];
  acceptTestChanges?: boolean;
  requireFix?: boolean;
}

/** A gate is a suite task that no folder holds, with the one candidate that it judges. */
export interface GateTask {
  task: Task;
  top: string;
  head: { tree: string; commit?: string };
}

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

const SHALLOW = 'The clone is shallow: run git fetch --unshallow, or give actions/checkout fetch-depth: 0.';

async function isShallow(top: string): Promise<boolean> {
  return (await gitText(top, ['rev-parse', '--is-shallow-repository'])) === 'true';
}

/** The commit that is being merged into the work tree, if any. Its changes are the base's own where the base has it. */
async function beingMerged(top: string): Promise<string[]> {
  const [unmerged, other] = await Promise.all([
    gitText(top, ['ls-files', '--unmerged', '-z']),
    gitText(top, ['rev-parse', '--verify', '--quiet', 'MERGE_HEAD']).catch(ifRefused(null)),
  ]);
  const path = /\t([^\0]*)/.exec(unmerged)?.[1];
  if (path) throw new InputError(`${path} has a conflict. Resolve it and run git add, or name a commit with --head.`);
  return other ? [other] : [];
}

/** Reads the base and the head. Nothing that says how the tests are run comes from the head. */
export async function readGate(flags: GateFlags): Promise<GateTask> {
  const top = await findTop(flags.repo ?? '.');
  const [named, tip, merged, repository, name] = await Promise.all([
    resolveCommit(top, flags.base, '--base'),
    resolveCommit(top, flags.head ?? 'HEAD', '--head'),
    flags.head === undefined ? beingMerged(top) : [],
    Repository.open(top),
    publicNameOfClone(top),
  ]);
  const [commit, committed, subject, tree] = await Promise.all([
    gitText(top, ['merge-base', named, tip, ...merged]).catch(ifRefused(null)),
    repository.treeOf(tip),
    gitText(top, ['log', '-1', '--no-show-signature', '--format=%s', tip]),
    flags.head === undefined ? repository.treeOfWorkTree(top) : repository.treeOf(tip),
  ]);
  if (!commit) {
    const wayOut = (await isShallow(top)) ? SHALLOW : 'Name a base that the head descends from.';
    throw new InputError(`--base ${flags.base} and the head have no common ancestor here. ${wayOut}`);
  }
  const isCommitted = tree === committed;
  if (tree === (await repository.treeOf(commit)))
    notify('The head has no change from the base. Is this the right branch?');
  const { suite, exclude } = await chooseSuite(repository, await repository.treeOf(commit), flags);
  const gate = { acceptTestChanges: flags.acceptTestChanges === true, requireFix: flags.requireFix === true };
  const parts = await toContract({
    title: (isCommitted && excerpt(subject, 200)) || 'Uncommitted changes',
    request: "Keep the base's tests passing, and pass the head's own.",
    ...{ requirements: [], files: {}, editable: [], setup: '', limits: LimitsFile.parse({}), checks: [] },
    project: { commit, exclude },
    suite: { ...suite, only: flags.only, gate },
  });
  const id = basename(name).replace(/\.git$/, '');
  const task = { id, tags: [], private: false, repository: name, ...parts };
  return { task, top, head: { tree, commit: isCommitted ? tip : undefined } };
}

/** How to run a tree's tests: by the flags, else by its patchdesk.toml, else by what its own files suggest. */
export async function chooseSuite(
  repository: Repository,
  tree: string,
  flags: SuiteFlags,
): Promise<{ suite: Suite; exclude?: string[] }> {
  const settings = await readSettings(repository, tree);
  const proposed = await proposeSuite(await repository.snapshot(tree));
  const stated = flags.suite ?? settings.suite?.command;
  const command = stated ?? proposed.command;
  if (!command)
    throw new InputError(
      `Nothing in the project says how its tests run. Name the command with --suite, or in ${SETTINGS}.`,
    );
  if (!stated) notify(`Running the tests with: ${command}`);
  const junit = flags.junitFrom ?? settings.suite?.junit ?? (stated ? undefined : proposed.junit);
  const seconds = flags.seconds ?? settings.suite?.seconds ?? SUITE_SECONDS;
  const environment = chooseEnvironment(flags, settings.environment ?? proposed.environment);
  const exclude = [...(settings.project?.exclude ?? []), ...(flags.exclude ?? [])];
  const suite = { command, junit, protect: settings.suite?.protect, seconds, environment };
  return { suite, exclude: exclude.length > 0 ? exclude : undefined };
}

function chooseEnvironment({ isHost, image, baseImage, install }: SuiteFlags, usual: EnvironmentSpec): EnvironmentSpec {
  if (isHost) return usual;
  if (image && (baseImage ?? install))
    throw new InputError('--image is a ready image. To install on it, name it with --base-image.');
  if (image) return { image };
  return baseImage || install
    ? { base: baseImage ?? usual.base ?? usual.image, install: install ?? usual.install }
    : usual;
}

async function readSettings(repository: Repository, tree: string): Promise<SettingsFile> {
  const [bytes] = await repository.read((await repository.list(tree)).filter(({ path }) => path === SETTINGS));
  const name = `the base's ${SETTINGS}`;
  return bytes ? parseSettingsFile(name, toPlainText(decodeText(bytes, name))) : {};
}
