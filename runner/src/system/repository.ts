import { isUtf8 } from 'node:buffer';
import { hash, randomUUID } from 'node:crypto';
import { appendFileSync, cpSync, existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { sumOf } from '../../../shared/collections.ts';
import { remember } from './concurrency.ts';
import { convertFiles } from './conversion.ts';
import { InputError } from './errors.ts';
import { notify } from './events.ts';
import { type GitOptions, git, gitText, ifRefused } from './git.ts';
import { isCredentialFile } from './secrets.ts';
import { makeTemporaryFolder } from './temporary.ts';
import { toolFolderFinder } from './tool-folders.ts';

export interface TreeEntry {
  path: string;
  /** A file, a program, a link whose content is its target, or a submodule. */
  mode: '100644' | '100755' | '120000' | '160000';
  id: string;
  size: number;
}

/** The tracked files of a project at one moment. */
export interface Snapshot {
  tree: string;
  entries: TreeEntry[];
  /** The content of each given entry, in order. */
  read(entries: TreeEntry[]): Promise<Buffer[]>;
}

const KEPT_LISTINGS = 32;
/** Each try reads the same few manifests, and starting git costs far more than reading them. */
const KEPT_READS = { most: 128, bytes: 256 * 1024 };
const DIFF = ['diff-tree', '-r', '-p', '--binary', '--full-index', '--find-renames'];
const ON_A_COPY = [
  'core.splitIndex=false',
  'core.sparseCheckout=false',
  'core.ignoreStat=false',
  'core.safecrlf=false',
  `core.hooksPath=${devNull}`,
].flatMap((setting) => ['-c', setting]);

let scratch: string | undefined;

function newScratchPath(): string {
  if (!scratch) {
    const folder = makeTemporaryFolder('git');
    process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
    scratch = folder;
  }
  return join(scratch, randomUUID());
}

/**
 * A temporary bare repository that borrows the objects of the user's. Every tree that we make is written here, so the
 * user's files, index, refs and objects never change. It runs none of the user's hooks.
 */
export class Repository {
  static readonly #opened = new Map<string, Promise<Repository>>();
  readonly #listings = new Map<string, Promise<TreeEntry[]>>();
  readonly #conversions = new Map<string, Promise<TreeEntry[]>>();
  readonly #unconverted = new Set<string>();
  readonly #contents = new Map<string, Promise<Buffer[]>>();
  readonly #borrowed = new Set<string>();

  private constructor(
    private readonly folder: string,
    readonly source?: string,
  ) {}

  /** `source` is a work tree or a bare repository. Without one, it starts empty. */
  static open(source?: string): Promise<Repository> {
    return remember(Repository.#opened, source ? resolve(source) : '', async () => {
      const facts = source ? await gitText(source, ['rev-parse', '--show-object-format', '--git-path', 'objects']) : '';
      const [format, objects] = facts.split('\n');
      const repository = new Repository(newScratchPath(), source && resolve(source));
      mkdirSync(repository.folder);
      await repository.#git(['init', '--bare', '--quiet', '--template=', `--object-format=${format || 'sha1'}`]);
      if (source && objects) repository.borrow(resolve(source, objects));
      return repository;
    });
  }

  /** Makes the objects in a folder readable here. */
  borrow(objects: string): void {
    if (!this.#borrowed.has(objects)) appendFileSync(join(this.folder, 'objects/info/alternates'), `${objects}\n`);
    this.#borrowed.add(objects);
  }

  async treeOf(commit: string): Promise<string> {
    return this.#text(['rev-parse', '--verify', `${commit}^{tree}`]);
  }

  /** The tree that `git add --all && git commit` would make in a work tree, by way of a copy of its index. */
  async treeOfWorkTree(top: string): Promise<string> {
    const index = resolve(top, await gitText(top, ['rev-parse', '--git-path', 'index']));
    const env = { GIT_INDEX_FILE: newScratchPath(), GIT_OBJECT_DIRECTORY: join(this.folder, 'objects') };
    // Git tells a file that changed within the index's own second by the index's time.
    if (existsSync(index)) cpSync(index, env.GIT_INDEX_FILE, { preserveTimestamps: true });
    const run = (args: string[], paths?: string[]): Promise<string> =>
      gitText(top, [...ON_A_COPY, ...args], { env, input: paths?.map((path) => `${path}\0`).join('') });
    const listed = (await run(['ls-files', '-v', '-z', '--cached', '--others', '--exclude-standard'])).split('\0');
    const tagged = (tag: RegExp): string[] => listed.filter((line) => tag.test(line)).map((line) => line.slice(2));
    // Git does not look at a file with one of these marks. One that a sparse checkout leaves out is not deleted.
    const marked = {
      '--no-assume-unchanged': tagged(/^[a-z] /),
      '--no-skip-worktree': tagged(/^[Ss] /).filter((path) => existsSync(join(top, path))),
    };
    for (const [flag, paths] of Object.entries(marked)) {
      if (paths.length > 0) await run(['update-index', flag, '-z', '--stdin'], paths);
    }
    // The usual pattern `node_modules/` does not ignore a link of that name.
    const packages = tagged(/^\? (.*\/)?node_modules$/);
    const untracked = tagged(/^\? /);
    const toolFolderOf = toolFolderFinder(untracked, tagged(/^[^?] /));
    const made = [...new Set(untracked.flatMap((path) => toolFolderOf(path) ?? []))];
    if (made.length > 0) notify(`Set aside, as untracked and made by a tool: ${made.join(', ')}.`);
    const credentials = untracked.filter((path) => !toolFolderOf(path) && isCredentialFile(path));
    if (credentials.length > 0)
      notify(
        `Left out, as untracked and named like credentials: ${credentials.join(', ')}. To test with one, git add it.`,
      );
    const leftOut = [...packages, ...made, ...credentials].map((path) => `:(exclude,literal)${path}`);
    await run(['add', '--all', '--', '.', ...leftOut]);
    return run(['write-tree']);
  }

  async snapshot(tree: string): Promise<Snapshot> {
    return { tree, entries: await this.list(tree), read: (entries) => this.read(entries) };
  }

  list(tree: string): Promise<TreeEntry[]> {
    if (this.#listings.size > KEPT_LISTINGS) this.#listings.clear();
    return remember(this.#listings, tree, async () => {
      const listing = await this.#git(['ls-tree', '-r', '-l', '-z', tree]);
      if (!isUtf8(listing)) throw new InputError("A file's name in the project is not UTF-8. Rename it.");
      return [...listing.toString().matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g)].map(([, mode, id, size, path]) => {
        if (size === 'BAD') throw new InputError(`The clone lacks the content of ${path}. Clone it without --filter.`);
        return { path, mode, id, size: Number(size) || 0 } as TreeEntry;
      });
    });
  }

  async read(entries: TreeEntry[]): Promise<Buffer[]> {
    if (entries.length === 0) return [];
    if (sumOf(entries, ({ size }) => size) > KEPT_READS.bytes) return this.#read(entries);
    if (this.#contents.size > KEPT_READS.most) this.#contents.clear();
    return [...(await remember(this.#contents, entries.map(({ id }) => id).join(), () => this.#read(entries)))];
  }

  async #read(entries: TreeEntry[]): Promise<Buffer[]> {
    const output = await this.#git(['cat-file', '--batch'], { input: entries.map(({ id }) => `${id}\n`).join('') });
    let end = -1;
    return entries.map(({ size }) => {
      const start = output.indexOf('\n', end + 1) + 1;
      end = start + size;
      return output.subarray(start, end);
    });
  }

  /** The files of a tree whose bytes a checkout changes, as it would write them. Only this runs the user's filters. */
  converted(tree: string): Promise<TreeEntry[]> {
    return remember(this.#conversions, tree, async () => {
      const plain = (await this.list(tree)).filter(({ mode }) => mode.startsWith('100'));
      // Whether a file is converted depends on its path and on the attributes, and not on its content.
      const layout = hash(
        'sha256',
        JSON.stringify(plain.map(({ path, id }) => (basename(path) === '.gitattributes' ? [path, id] : path))),
      );
      if (this.#unconverted.has(layout)) return [];
      const job = {
        clone: this.source ?? this.folder,
        objects: join(this.folder, 'objects'),
        scratch: newScratchPath(),
      };
      try {
        const written = await convertFiles(
          tree,
          plain.map(({ path }) => path),
          job,
        );
        if (written.size === 0) {
          this.#unconverted.add(layout);
          return [];
        }
        const files = plain.filter(({ path }) => written.has(path));
        const input = files.map(({ path }) => `${JSON.stringify(written.get(path))}\n`).join('');
        const ids = (await this.#text(['hash-object', '-w', '--no-filters', '--stdin-paths'], { input })).split('\n');
        return files.map((file, index) => ({
          ...file,
          id: ids[index] ?? '',
          size: statSync(`${written.get(file.path)}`).size,
        }));
      } finally {
        rmSync(job.scratch, { recursive: true, force: true });
      }
    });
  }

  /** The files that match a pattern and hold one of the words. */
  async filesMentioning(tree: string, words: string[], pattern: string): Promise<string[]> {
    const args = ['grep', '-l', '-z', '-w', '-F', '-f', '-', tree, '--', pattern];
    const found = await this.#text(args, { input: words.join('\n') }).catch(ifRefused(''));
    return found.split('\0').flatMap((name) => name.slice(tree.length + 1) || []);
  }

  /** Stores a plain file, for `edit` to put into a tree. */
  async store(path: string, content: string | Uint8Array, mode: TreeEntry['mode'] = '100644'): Promise<TreeEntry> {
    const id = await this.#text(['hash-object', '-w', '--no-filters', '--stdin'], { input: content });
    return { path, mode, id, size: Buffer.byteLength(content) };
  }

  /** Returns a tree without the paths in `remove`, and with the entries in `put`. `null` is the empty tree. */
  async edit(tree: string | null, remove: string[], put: TreeEntry[]): Promise<string> {
    if (tree && remove.length + put.length === 0) return tree;
    const none = '0'.repeat(tree?.length ?? 0);
    const lines = [...remove.map((path) => `0 ${none}\t${path}`), ...put.map((e) => `${e.mode} ${e.id}\t${e.path}`)];
    const input = lines.map((line) => `${line}\0`).join('');
    return this.#inIndex(tree, ['update-index', '--replace', '-z', '--index-info'], input);
  }

  /** Returns the patched tree. No file is written, and git refuses a path that leaves the tree or follows a link. */
  apply(tree: string, patch: string | Uint8Array, flags: string[] = []): Promise<string> {
    return this.#inIndex(tree, ['apply', '--cached', '--whitespace=nowarn', ...flags], patch);
  }

  /** A patch that `git apply` takes. It is always UTF-8: a file in another encoding is given as binary. */
  async diff(from: string, to: string): Promise<string> {
    const patch = await this.#git([...DIFF, from, to]);
    if (isUtf8(patch)) return patch.toString();
    const attributes = newScratchPath();
    writeFileSync(attributes, '* -diff\n');
    const asBinary = await this.#git(['-c', `core.attributesFile=${attributes}`, ...DIFF, from, to]);
    const [plain = [], binary = []] = [patch, asBinary].map((each) =>
      each.toString('latin1').split(/^(?=diff --git )/m),
    );
    const parts = plain.map((part) => Buffer.from(part, 'latin1'));
    return parts.map((part, index) => (isUtf8(part) ? part.toString() : binary[index])).join('');
  }

  async #inIndex(tree: string | null, args: string[], input: string | Uint8Array): Promise<string> {
    const env = { GIT_INDEX_FILE: newScratchPath() };
    try {
      if (tree) await this.#git(['read-tree', tree], { env });
      await this.#git(args, { env, input });
      return await this.#text(['write-tree'], { env });
    } finally {
      rmSync(env.GIT_INDEX_FILE, { force: true });
    }
  }

  #git(args: string[], { input, env }: GitOptions = {}): Promise<Buffer> {
    const alone = {
      GIT_DIR: this.folder,
      GIT_CONFIG_GLOBAL: devNull,
      GIT_CONFIG_NOSYSTEM: '1',
      XDG_CONFIG_HOME: devNull,
    };
    return git(this.folder, args, { input, env: { ...alone, ...env } });
  }

  async #text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.#git(args, options)).toString().trimEnd();
  }
}
