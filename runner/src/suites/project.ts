import { isUtf8 } from 'node:buffer';
import { Rejection } from '../../../shared/derive/rejection.ts';
import type { Change } from '../../../shared/formats/change.ts';
import { type Files, isProjectPath } from '../../../shared/formats/common.ts';
import type { Proposal } from '../../../shared/formats/run.ts';
import type { Task } from '../../../shared/formats/task.ts';
import { excerpt } from '../../../shared/text.ts';
import { treeOfSubmodule } from '../system/checked-out.ts';
import { repositoryWith } from '../system/clones.ts';
import { InputError } from '../system/errors.ts';
import { GitError } from '../system/git.ts';
import { matcherOf } from '../system/patterns.ts';
import { Repository, type TreeEntry } from '../system/repository.ts';
import { applyAsSaved } from './apply.ts';
import { changesOf } from './changes.ts';

const PATCH_LIMIT_BYTES = 16 * 1024 * 1024;
/** Beyond these, a touched file is in the record's patch alone. */
const KEPT = { files: 1000, bytesEach: 1024 * 1024, bytes: 16 * 1024 * 1024 };
const LFS_POINTER = { start: 'version https://git-lfs', bytes: 1024 };

/** A project's repository, and its starting tree without the excluded paths. */
export class SuiteProject {
  private constructor(
    readonly repository: Repository,
    readonly start: string,
    private readonly whole: string,
    private readonly exclude: string[],
    private readonly isBenchmark: boolean,
  ) {}

  /** `source` is the path or address of the repository. A task with a start/ folder needs none. */
  static async open({ terms, originals }: Task, source: string | undefined): Promise<SuiteProject> {
    const { commit, exclude } = terms.project ?? {};
    const isBenchmark = terms.suite?.benchmark !== undefined;
    if (commit) return SuiteProject.ofCommit(source ?? '', commit, exclude, isBenchmark);
    const repository = await Repository.open();
    const files = Object.entries({ ...terms.files, ...originals });
    const entries = await Promise.all(files.map(([path, text]) => repository.store(path, text)));
    return SuiteProject.ofTree(repository, await repository.edit(null, [], entries), [], isBenchmark);
  }

  static async ofCommit(
    source: string,
    commit: string,
    exclude: string[] = [],
    isBenchmark = false,
  ): Promise<SuiteProject> {
    const repository = await repositoryWith(source, commit);
    return SuiteProject.ofTree(repository, await repository.treeOf(commit), exclude, isBenchmark);
  }

  static async ofTree(
    repository: Repository,
    whole: string,
    stated: string[] = [],
    isBenchmark = false,
  ): Promise<SuiteProject> {
    // A benchmark's image holds what its submodules need to hold, and importing cannot know their paths.
    const submodules = isBenchmark ? (await repository.list(whole)).filter(({ mode }) => mode === '160000') : [];
    const exclude = [...stated, ...submodules.map(({ path }) => `/${path}`)];
    const start = await without(repository, whole, exclude);
    const obstacle = await findObstacle(repository, start);
    if (obstacle) throw new InputError(obstacle);
    return new SuiteProject(repository, start, whole, exclude, isBenchmark);
  }

  /** The tree of a record's patch. Git wrote it against the starting tree, so it fits as it is. Throws `Rejection`. */
  async applyRecorded(patch: string): Promise<string> {
    if (patch === '') return this.start;
    return this.repository.apply(this.start, patch).catch((error) => {
      throw error instanceof GitError ? new Rejection('does-not-apply', excerpt(error.message, 500)) : error;
    });
  }

  /** Returns the tree that a patch makes of the starting one. Throws `Rejection`. */
  async apply(patch: string | Uint8Array): Promise<{ tree: string; fuzz?: string }> {
    if (patch.length === 0) return { tree: this.start };
    if (patch.length > PATCH_LIMIT_BYTES) throw new Rejection('too-large', 'The patch is over 16 MiB.');
    const { tree, fuzz } = await applyAsSaved(this.repository, this.whole, Buffer.from(patch), this.isBenchmark);
    return { tree: await without(this.repository, tree, this.exclude), fuzz };
  }

  async withFiles(files: Files): Promise<string> {
    const { repository, start } = this;
    const modes = new Map((await repository.list(start)).map(({ path, mode }) => [path, mode]));
    const stored = Object.entries(files).map(([path, text]) => {
      if (!isProjectPath(path))
        throw new Rejection('not-editable', `${excerpt(path, 200)} is not a path in the project.`);
      return repository.store(path, text, modes.get(path));
    });
    return repository.edit(start, [], await Promise.all(stored));
  }

  /** The record of a candidate, whose patch is git's own, however the candidate arrived. Throws `Rejection`. */
  async toProposal(whole: string, facts: { fuzz?: string } = {}): Promise<Proposal> {
    const { patch, before, after } = await this.describe(whole);
    return { files: after, rule: 'patch', change: { patch, before, ...facts } };
  }

  /** A tree without the excluded paths, and how it differs from the starting one. Throws `Rejection`. */
  async describe(whole: string): Promise<Change['diff'] & { tree: string }> {
    const { repository, start } = this;
    const tree = await without(repository, whole, this.exclude);
    const changes = await changesOf(repository, start, tree);
    const added = changes.flatMap(({ after }) => after ?? []);
    await assertLinksStayInside(repository, added);
    const obstacle = await findObstacle(repository, tree, added);
    if (obstacle) throw new Rejection('unsupported-change', obstacle);
    const patch = await repository.diff(start, tree);
    if (patch.length > PATCH_LIMIT_BYTES) throw new Rejection('too-large', 'The patch is over 16 MiB.');
    let bytes = 0;
    const kept = changes.slice(0, KEPT.files).filter(({ before, after }) => {
      const size = Math.max(before?.size ?? 0, after?.size ?? 0);
      if (size <= KEPT.bytesEach) bytes += size;
      return size <= KEPT.bytesEach && bytes <= KEPT.bytes;
    });
    const [before, after] = await Promise.all([
      this.readText(kept.flatMap((change) => change.before ?? [])),
      this.readText(kept.flatMap((change) => change.after ?? [])),
    ]);
    return { tree, patch, before, after };
  }

  /** Those of the entries that are text files with portable names. */
  async readText(entries: TreeEntry[]): Promise<Files> {
    const plain = entries.filter(({ mode, path }) => mode.startsWith('100') && isProjectPath(path));
    const contents = await this.repository.read(plain);
    const pairs = contents.map((bytes, index) => [plain[index]?.path ?? '', bytes] as const);
    const texts = pairs.filter(([, bytes]) => isUtf8(bytes) && !bytes.includes(0));
    return Object.fromEntries(texts.map(([path, bytes]) => [path, bytes.toString()]));
  }
}

async function without(repository: Repository, tree: string, patterns: string[]): Promise<string> {
  if (patterns.length === 0) return tree;
  const paths = (await repository.list(tree)).map(({ path }) => path);
  return repository.edit(tree, paths.filter(matcherOf(patterns)), []);
}

/** With `..` allowed only at the start of a target, no chain of links can climb further than it seems to. */
async function assertLinksStayInside(repository: Repository, entries: TreeEntry[]): Promise<void> {
  const links = entries.filter(({ mode }) => mode === '120000');
  for (const [index, target] of (await repository.read(links)).map(String).entries()) {
    const path = links[index]?.path ?? '';
    const parts = target.split('/').filter((part) => part !== '.');
    const ups = parts.lastIndexOf('..') + 1;
    if (parts[0] !== '' && ups < path.split('/').length && parts.slice(0, ups).every((part) => part === '..')) continue;
    throw new Rejection(
      'link-outside',
      `${path} is a link to ${excerpt(target, 200)}, which may lie outside the project.`,
    );
  }
}

/** The tests would run without an LFS file's content, and without a submodule that the clone lacks. */
async function findObstacle(repository: Repository, tree: string, among?: TreeEntry[]): Promise<string | null> {
  const all = await repository.list(tree);
  const entries = among ?? all;
  const wayOut = (path: string): string =>
    `If the tests do not need it, leave it out with --exclude ${path}, or with exclude = [${JSON.stringify(path)}] under [project].`;
  for (const submodule of entries.filter(({ mode }) => mode === '160000')) {
    if (await treeOfSubmodule(repository, submodule)) continue;
    return (
      `${submodule.path} is a submodule, and the clone lacks its commit ${submodule.id.slice(0, 12)}. ` +
      `Get it with git submodule update --init --recursive. ${wayOut(submodule.path)}`
    );
  }
  const attributes = await repository.read(all.filter(({ path }) => /(^|\/)\.gitattributes$/.test(path)));
  if (!attributes.some((text) => text.includes('filter=lfs'))) return null;
  const small = entries.filter(({ size }) => size < LFS_POINTER.bytes);
  const pointer = small[(await repository.read(small)).findIndex((bytes) => bytes.indexOf(LFS_POINTER.start) === 0)];
  return pointer ? `${pointer.path} is kept in Git LFS, which patchdesk does not fetch. ${wayOut(pointer.path)}` : null;
}
