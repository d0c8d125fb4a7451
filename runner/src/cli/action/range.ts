import { isShallow, SHALLOW } from '../../system/commits.ts';
import { InputError } from '../../system/errors.ts';
import { gitText, ifRefused } from '../../system/git.ts';
import { input, type JobEvent } from './event.ts';

/** The two commits that a job compares. */
export interface Range {
  base: string;
  head: string;
  /** The commit on whose files GitHub shows annotations. */
  shown: string;
}

const MERGER = ['-c', 'user.name=patchdesk', '-c', 'user.email=patchdesk@example.invalid'];

export async function rangeOf(event: JobEvent, top: string): Promise<Range> {
  const { name, sha, pull_request: request, merge_group: group } = event;
  const [base, head] = [input('base'), input('head')];
  if (request && !base) return mergeOf(top, sha, request.base, head ?? request.head.sha);
  const tip = head ?? group?.head_sha ?? sha;
  const start = base ?? group?.base_sha ?? (name === 'push' ? await startOfPush(event, top) : undefined);
  if (!start) throw new InputError(`A ${name} event has no commit to compare with. Name one with the input base.`);
  return { base: start, head: tip, shown: request?.head.sha ?? tip };
}

/**
 * The merge that would land, against the target's tip. The merge base would let an author choose old tests and settings,
 * by branching from an old commit. GitHub's own trial merge is used unless the target has moved since, as on a re-run.
 */
async function mergeOf(top: string, trial: string, target: { sha: string; ref?: string }, own: string): Promise<Range> {
  const [tip, proposed, [first, second]] = await Promise.all([
    target.ref ? findCommit(top, `refs/remotes/origin/${target.ref}`) : null,
    needCommit(top, own, "The pull request's head"),
    parentsOf(top, trial),
  ]);
  const merged = second === proposed ? first : undefined;
  const base = await needCommit(top, tip ?? merged ?? target.sha, "The target branch's tip");
  if (base === merged) return { base, head: trial, shown: proposed };
  const tree = await gitText(top, ['merge-tree', '--write-tree', base, proposed]).catch(async (error: Error) => {
    const conflict = 'It has conflicts: merge the target into it, and resolve them.';
    const cause = (await isShallow(top)) ? SHALLOW : error.message || conflict;
    throw new InputError(`The pull request cannot be merged into ${target.ref ?? base}. ${cause}`);
  });
  const commit = ['commit-tree', '--no-gpg-sign', '-p', base, '-p', proposed, '-m', `Merge ${proposed} into ${base}`];
  return { base, head: await gitText(top, [...MERGER, ...commit, tree]), shown: proposed };
}

/** A new branch had no commit before, and a forced push leaves it out of the clone. Both start from the default branch. */
async function startOfPush({ before, repository, sha }: JobEvent, top: string): Promise<string> {
  const known = before && (await findCommit(top, before));
  if (known) return known;
  if (await isShallow(top)) throw new InputError(`The commit before this push is not in the clone. ${SHALLOW}`);
  const usual = await findCommit(top, `refs/remotes/origin/${repository?.default_branch}`);
  const shared = usual && (await gitText(top, ['merge-base', usual, sha]).catch(ifRefused(null)));
  if (shared && shared !== sha) return shared;
  return (await parentsOf(top, sha))[0] ?? sha;
}

function findCommit(top: string, ref: string): Promise<string | null> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`];
  return gitText(top, args).catch(ifRefused(null));
}

async function needCommit(top: string, ref: string, role: string): Promise<string> {
  const commit = await findCommit(top, ref);
  if (commit) return commit;
  throw new InputError(`${role}, ${ref}, is not in the clone. Give actions/checkout fetch-depth: 0.`);
}

async function parentsOf(top: string, commit: string): Promise<string[]> {
  const text = await gitText(top, ['rev-parse', `${commit}^@`]).catch(ifRefused(''));
  return text.split('\n').filter(Boolean);
}
