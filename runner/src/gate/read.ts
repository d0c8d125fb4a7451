import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Change } from '../../../shared/formats/change.ts';
import { excerpt } from '../../../shared/text.ts';
import { chooseSuite } from '../suites/settings.ts';
import { publicNameOfClone } from '../system/clones.ts';
import { findTop, isShallow, resolveCommit, SHALLOW } from '../system/commits.ts';
import { InputError } from '../system/errors.ts';
import { notify } from '../system/events.ts';
import { gitText, ifRefused } from '../system/git.ts';
import { Repository } from '../system/repository.ts';
import { untrackedIn } from '../system/work-tree.ts';
import type { GateOptions } from './options.ts';

/** What is known of a change before any test runs. */
export type ChangeTerms = Pick<
  Change,
  'repository' | 'title' | 'author' | 'base' | 'head' | 'untracked' | 'suite' | 'exclude' | 'choices'
>;

export interface ReadChange {
  terms: ChangeTerms;
  /** The top folder of the clone. */
  top: string;
  baseTree: string;
  headTree: string;
}

/** Reads the base and the head. Nothing that says how the tests are run comes from the head. */
export async function readChange(options: GateOptions): Promise<ReadChange> {
  if (options.acceptTest?.some((text) => text.trim() === '')) {
    throw new InputError("--accept-test is empty. Give it a part of the test's id.");
  }
  if (options.requireTested && options.analysisSeconds === 0) {
    throw new InputError('--require-tested needs the analysis, which --analysis-seconds 0 turns off.');
  }
  const top = await findTop(options.repo ?? '.');
  const [named, tip, merged, repository, name, prefix] = await Promise.all([
    resolveCommit(top, options.base, '--base'),
    resolveCommit(top, options.head ?? 'HEAD', '--head'),
    options.head === undefined ? beingMerged(top) : [],
    Repository.open(top),
    publicNameOfClone(top),
    gitText(options.repo ?? '.', ['rev-parse', '--show-prefix']),
  ]);
  const [base, committed, described, headTree] = await Promise.all([
    options.baseEdits === undefined
      ? gitText(top, ['merge-base', named, tip, ...merged]).catch(ifRefused(null))
      : named,
    repository.treeOf(tip),
    gitText(top, ['log', '-1', '--no-show-signature', '--format=%s', tip]),
    options.head === undefined ? repository.treeOfWorkTree(top) : repository.treeOf(tip),
  ]);
  if (!base) {
    const wayOut = (await isShallow(top)) ? SHALLOW : 'Name a base that the head descends from.';
    throw new InputError(`--base ${options.base} and the head have no common ancestor here. ${wayOut}`);
  }
  const unedited = await repository.treeOf(base);
  const baseTree = options.baseEdits ? await repository.apply(unedited, options.baseEdits) : unedited;
  if (headTree === baseTree && options.head !== options.base) {
    notify('The head has no change from the base. Is this the right branch?');
  }
  const flags = { ...options, isHost: options.sandbox === 'host' };
  const readUncommitted = async (path: string): Promise<Buffer | undefined> => {
    const isInHead = (await repository.list(committed)).some((entry) => entry.path === path);
    const isUsable = options.localSettings !== false && !isInHead && existsSync(join(top, path));
    return isUsable ? readFileSync(join(top, path)) : undefined;
  };
  const { suite, exclude } = await chooseSuite(repository, baseTree, flags, { prefix, readUncommitted });
  const isCommitted = headTree === committed;
  const terms: ChangeTerms = {
    repository: name,
    title: isCommitted ? excerpt(described, 200) || tip.slice(0, 12) : 'Uncommitted changes',
    author: options.author ?? 'unknown author',
    base,
    head: isCommitted ? tip : null,
    untracked: isCommitted ? undefined : await untrackedIn(repository, top, headTree, exclude),
    suite: { ...suite, only: options.only },
    exclude,
    choices: {
      acceptTestChanges: options.acceptTestChanges === true,
      acceptTests: options.acceptTest ?? [],
      allowFailing: options.allowFailing === true,
      assumeInstalled: options.assumeInstalled === true,
      requireFix: options.requireFix === true,
      ...(options.requireTested && { requireTested: true }),
    },
  };
  return { terms, top, baseTree, headTree };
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
