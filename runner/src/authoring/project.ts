import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Files, isProjectPath } from '../../../shared/formats/common.ts';
import { toPlainText } from '../../../shared/text.ts';
import { InputError } from '../system/errors.ts';
import { readSavedText } from '../system/text.ts';
import { LITTER, PROJECT_LIMITS } from '../tasks/project.ts';
import { Exclusions, findWorkTree, isWithin, toPortablePath } from './exclusions.ts';
import type { Survey, Tools } from './tools.ts';

const NOT_TEXT = 'it is not UTF-8 text';

/** The author's files that go into start/, under the paths that they have in the author's own tree. */
export interface Project {
  root: string;
  /** The file that was named, if it was not a folder. */
  named?: string;
  /** The Python files that were named or lie in the named folder, without those that they only import. */
  own: string[];
  /** The text of the Python files. */
  saved: Files;
  bytes: Map<string, Uint8Array>;
  surveys: Record<string, Survey>;
  leftOut: { path: string; reason: string }[];
}

export interface ProjectOptions {
  from: string;
  root?: string;
  /** Paths that must stay out even though they lie in the project, each with its reason. */
  withheld: [path: string, reason: string][];
}

export function toRealPath(path: string, flag: string): string {
  if (!existsSync(path)) throw new InputError(`${flag} ${path}: there is no such file or folder.`);
  return realpathSync(path);
}

/** The folder that Python must search to import what lies in `folder`. */
export function importRootOf(folder: string): string {
  return existsSync(join(folder, '__init__.py')) && dirname(folder) !== folder ? importRootOf(dirname(folder)) : folder;
}

export async function readProject(options: ProjectOptions, tools: Tools): Promise<Project> {
  const from = toRealPath(options.from, '--from');
  const isFolder = statSync(from).isDirectory();
  if (!isFolder && !from.endsWith('.py')) throw new InputError(`--from ${options.from}: name a .py file or a folder.`);
  const workTree = findWorkTree(from);
  const importRoot = importRootOf(isFolder ? from : dirname(from));
  const usualRoot = workTree && isWithin(workTree, importRoot) ? workTree : importRoot;
  const root = options.root === undefined ? usualRoot : toRealPath(options.root, '--root');
  if (!isWithin(root, importRoot)) throw new InputError(`--root ${options.root}: it must hold ${importRoot}.`);

  const withheld = options.withheld.filter(([path]) => existsSync(path));
  const named = new Map(withheld.map(([path, reason]) => [realpathSync(path), reason]));
  const collector = new Collector(root, new Exclusions(workTree && isWithin(workTree, root) ? workTree : root, named));
  if (isFolder) collector.addFolder(from);
  else collector.addFile(from);
  const own = collector.unsurveyed();
  if (own.length === 0)
    throw new InputError(`--from ${options.from}: it holds no Python file other than tests and ignored files.`);
  await collector.followImports(tools);
  collector.addNamedFixtures();
  return { ...collector.project, own, ...(!isFolder && { named: own[0] }) };
}

class Collector {
  readonly project: Project;
  private size = 0;

  constructor(
    root: string,
    private readonly exclusions: Exclusions,
  ) {
    this.project = { root, own: [], saved: {}, bytes: new Map(), surveys: {}, leftOut: [] };
  }

  addFolder(folder: string): void {
    const names = readdirSync(folder).filter((name) => !LITTER.test(name));
    for (const name of names.sort()) this.consider(join(folder, name));
  }

  addFile(file: string): void {
    const { root, saved, bytes } = this.project;
    const path = toPortablePath(root, file).normalize();
    if (!isProjectPath(path)) throw new InputError(`${file}: a task's files need names that every system allows.`);
    if (path.endsWith('.py')) saved[path] = readSavedText(file);
    bytes.set(path, readFileSync(file));
    this.size += statSync(file).size;
    if (bytes.size > PROJECT_LIMITS.files || this.size > PROJECT_LIMITS.bytes) {
      throw new InputError(
        `${root}: a task holds at most ${PROJECT_LIMITS.files} files and 8 MiB. Name less with --from.`,
      );
    }
  }

  /** A file that is not text comes along only if the code names it, as a folder may hold many that no check needs. */
  addNamedFixtures(): void {
    const { project } = this;
    const code = Object.values(project.saved).join('\n');
    const named = project.leftOut.filter(({ path, reason }) => reason === NOT_TEXT && code.includes(basename(path)));
    for (const entry of named) {
      const file = join(project.root, entry.path);
      if (this.size + statSync(file).size > PROJECT_LIMITS.bytes) continue;
      this.addFile(file);
      project.leftOut = project.leftOut.filter((each) => each !== entry);
    }
  }

  unsurveyed(): string[] {
    return [...this.project.bytes.keys()].filter((path) => path.endsWith('.py') && !this.project.surveys[path]);
  }

  async followImports(tools: Tools): Promise<void> {
    const { root, saved, surveys } = this.project;
    for (let paths = this.unsurveyed(); paths.length > 0; paths = this.unsurveyed()) {
      const sources = Object.fromEntries(paths.map((path) => [path, toPlainText(saved[path] ?? '')]));
      Object.assign(surveys, await tools.survey(sources));
      const files = paths.flatMap((path) => filesImportedBy(join(root, path), surveys[path]?.imports ?? [], root));
      for (const file of new Set(files)) if (isWithin(root, realpathSync(file))) this.consider(file);
    }
  }

  private consider(file: string): void {
    const path = toPortablePath(this.project.root, file).normalize();
    if (this.project.bytes.has(path) || this.project.leftOut.some((each) => each.path === path)) return;
    const reason = this.exclusions.reasonFor(file) ?? whyNotText(file, path);
    if (reason) this.project.leftOut.push({ path, reason });
    else if (statSync(file).isDirectory()) this.addFolder(file);
    else this.addFile(file);
  }
}

/** A Python file that cannot be read is not skipped: the task would not work without it. */
function whyNotText(file: string, path: string): string | null {
  if (statSync(file).isDirectory() || file.endsWith('.py')) return null;
  if (!isProjectPath(path)) return 'its name is not portable';
  try {
    readSavedText(file);
    return null;
  } catch {
    return NOT_TEXT;
  }
}

/** The author's own modules among a file's imports, with the `__init__.py` of each package on the way. */
function filesImportedBy(file: string, imports: string[], root: string): string[] {
  const importRoot = importRootOf(dirname(file));
  const ownName = toPortablePath(importRoot, dirname(file)).replaceAll('/', '.');
  return [ownName, ...imports].flatMap((name) => {
    const dots = /^\.*/.exec(name)?.[0].length ?? 0;
    const parts = name.split('.').filter(Boolean);
    const bases = dots > 0 ? [join(file, ...Array(dots).fill('..'))] : [importRoot, root];
    return bases
      .flatMap((base) => parts.map((_, index) => join(base, ...parts.slice(0, index + 1))))
      .flatMap((stem) => [`${stem}.py`, join(stem, '__init__.py')])
      .filter((candidate) => existsSync(candidate));
  });
}
