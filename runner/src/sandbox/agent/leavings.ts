import { isUtf8 } from 'node:buffer';
import { on } from 'node:events';
import { posix } from 'node:path';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import ignore, { type Ignore } from 'ignore';
import { extract, type Headers } from 'tar-stream';
import { excerpt } from '../../../../shared/text.ts';
import { type CopiedFile, LITTER, readFiles } from '../../environments/copy.ts';
import { ROOT } from '../../environments/image/layout.ts';
import { foldersOf } from '../../system/patterns.ts';
import type { Snapshot, TreeEntry } from '../../system/repository.ts';
import { toolFolderFinder } from '../../system/tool-folders.ts';
import { fromEngine, statusOf } from '../docker/engine.ts';
import type { ShellContainer } from '../docker/suite/container.ts';

/** What an agent changed in its copy. `written` may hold files whose content is as it was. `setAside` are folders that tools made. */
export type Leavings = { written: CopiedFile[]; removed: string[]; setAside: string[] } | { tooLarge: string };

const MOST_BYTES = 16 * 1024 * 1024;
const MOST_FILES = 2000;
const MOST_IGNORE_FILES = 100;
const TRANSFER_MS = 600_000;

/**
 * Reads the changes from outside, through the engine, so that neither the agent's git nor any program in its container
 * has a say. It takes what `git add --all` would, but for folders that tools made. `tracked` are the entries of `tree`
 * that were copied in.
 */
export async function readLeavings(container: ShellContainer, tree: Snapshot, tracked: TreeEntry[]): Promise<Leavings> {
  const changes: { Path: string }[] | null = await fromEngine(container.handle.changes(), TRANSFER_MS);
  const touched = new Set((changes ?? []).flatMap(({ Path }) => (Path.startsWith(`${ROOT}/`) ? pathIn(Path) : [])));
  const isIgnored = await readIgnoreRules(container, tree, touched);
  const before = new Map(tracked.map((entry) => [entry.path, entry]));
  const missing = new Set(tracked.flatMap(({ path, mode }) => (mode === '160000' ? [] : path)));
  const toolFolderOf = toolFolderFinder(touched, [...before.keys()]);
  const setAside = new Set<string>();
  const written: CopiedFile[] = [];
  const contents = new Map<string, Buffer>();
  let [bytes, files] = [0, 0];
  for await (const [header, entry] of entriesOf(container)) {
    const { name, type, size = 0, mode = 0, linkname } = header;
    const path = pathIn(`/${name}`);
    const isFile = type === 'file' || type === 'link' || type === 'symlink';
    if (isFile) missing.delete(path);
    const isChanged = isFile && touched.has(path) && (before.has(path) || !isIgnored(path));
    const toolFolder = isChanged ? toolFolderOf(path) : undefined;
    if (toolFolder) setAside.add(toolFolder);
    if (!isChanged || toolFolder) {
      entry.resume();
      continue;
    }
    if (before.get(path)?.size !== size) [bytes, files] = [bytes + size, files + 1];
    if (bytes > MOST_BYTES) return { tooLarge: `With ${excerpt(path, 200)}, the changed files are over 16 MiB.` };
    if (files > MOST_FILES) return { tooLarge: `More than ${MOST_FILES} files are changed.` };
    const own = await buffer(entry);
    // An archive holds the content of hard links once.
    const linked = type === 'link' && (contents.get(linkname ?? '') ?? (await container.get(`${ROOT}/${path}`)));
    const content = type === 'symlink' ? Buffer.from(linkname ?? '') : linked || own;
    contents.set(name, content);
    if (type === 'link') bytes += content.length;
    written.push({ path, mode: type === 'symlink' ? '120000' : mode & 0o100 ? '100755' : '100644', content });
  }
  return { written, removed: [...missing], setAside: [...setAside] };
}

function pathIn(absolute: string): string {
  return absolute.slice(ROOT.length + 1).replace(/\/$/, '');
}

/** Each entry must be read, or resumed, before the next one comes. A project that is gone has none. */
async function* entriesOf(container: ShellContainer): AsyncGenerator<[Headers, Readable]> {
  const archive = await fromEngine(container.handle.getArchive({ path: ROOT })).catch((error) => {
    if (statusOf(error) !== 404) throw error;
  });
  if (!archive) return;
  const entries = extract();
  const found = on(entries, 'entry', { close: ['finish'] });
  // A failure destroys `entries`, and so is thrown by the loop.
  pipeline(archive, entries, { signal: AbortSignal.timeout(TRANSFER_MS) }).catch(() => {});
  try {
    for await (const [header, content, next] of found) {
      content.on('end', next).on('error', () => {});
      yield [header, content];
    }
  } finally {
    entries.destroy();
  }
}

/** The project's .gitignore files, as the agent left them. */
async function readIgnoreRules(
  container: ShellContainer,
  tree: Snapshot,
  touched: Set<string>,
): Promise<(path: string) => boolean> {
  const isRules = (path: string): boolean => posix.basename(path) === '.gitignore' && !LITTER.test(path);
  const rules = new Map<string, Ignore>();
  const add = (path: string, content: Buffer | null | undefined): void => {
    const text = content && isUtf8(content) ? content.toString() : '';
    rules.set(path.slice(0, -'.gitignore'.length), ignore({ ignorecase: false, allowRelativePaths: true }).add(text));
  };
  const kept = tree.entries.filter(({ path }) => isRules(path));
  for (const { path, content } of await readFiles(tree, kept)) add(path, content);
  for (const path of [...touched].filter(isRules).slice(0, MOST_IGNORE_FILES)) {
    add(path, await container.get(`${ROOT}/${path}`));
  }
  return (path) => {
    const folders = ['', ...foldersOf(path).map((folder) => `${folder}/`)];
    const verdicts = folders.map((folder) => rules.get(folder)?.test(path.slice(folder.length)));
    return LITTER.test(path) || (verdicts.findLast((each) => each?.ignored || each?.unignored)?.ignored ?? false);
  };
}
