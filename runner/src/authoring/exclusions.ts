import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { isCredentialFile } from '../system/secrets.ts';

const LARGEST_DATA_FILE = 256 * 1024;

const TEST_FILE = /^(test_.*|.*_test|tests?|conftest)\.py$|^tests?$/;
const INSTALLED = /^(node_modules|site-packages)$|\.(egg|dist)-info$/;

export function toPortablePath(root: string, path: string): string {
  return relative(root, path).split(sep).join('/');
}

export function isWithin(folder: string, path: string): boolean {
  const inner = toPortablePath(folder, path);
  return inner.split('/')[0] !== '..' && !isAbsolute(inner);
}

/** The top of the git work tree that a path belongs to. A path that the tree ignores is no part of it. */
export function findWorkTree(path: string, folder = path): string | null {
  if (existsSync(join(folder, '.git'))) return new Exclusions(folder).isIgnored(path) ? null : folder;
  return dirname(folder) === folder ? null : findWorkTree(path, dirname(folder));
}

/** Decides what stays out of a task. All that goes in is sent to a model. */
export class Exclusions {
  private readonly rules = new Map<string, Ignore>();

  constructor(
    private readonly top: string,
    /** Further paths to leave out, each with its reason. */
    private readonly named = new Map<string, string>(),
  ) {}

  reasonFor(path: string): string | null {
    const [name, entry] = [basename(path), lstatSync(path)];
    const holds = (...parts: string[]): boolean => entry.isDirectory() && existsSync(join(path, ...parts));
    const reasons = [
      this.named.get(path),
      isCredentialFile(name) && !entry.isDirectory() && 'it may hold credentials',
      entry.isSymbolicLink() && 'it is a link',
      this.isIgnored(path) && 'git ignores it',
      name.startsWith('.') && 'it is hidden',
      TEST_FILE.test(name) && 'tests would show the model what is expected',
      (INSTALLED.test(name) || holds('pyvenv.cfg') || holds('conda-meta')) && 'it holds installed packages',
      (holds('task.toml') || holds('index', 'heads.txt')) && 'it is a task or its evidence',
      !entry.isFile() && !entry.isDirectory() && 'it is not a plain file',
      entry.isFile() && !name.endsWith('.py') && entry.size > LARGEST_DATA_FILE && 'it is over 256 KiB',
    ];
    return reasons.find(Boolean) || null;
  }

  /** As in git, no rule applies to a tracked file. A folder that holds one is looked into. */
  isIgnored(path: string): boolean {
    if (!this.matchesRule(path)) return false;
    const args = ['-C', this.top, '--literal-pathspecs', 'ls-files', '--error-unmatch', '--', path];
    return spawnSync('git', args, { stdio: 'ignore' }).status !== 0;
  }

  /** The .gitignore nearest to a path takes precedence. */
  private matchesRule(path: string): boolean {
    const parts = toPortablePath(this.top, path).split('/').filter(Boolean);
    const slash = lstatSync(path).isDirectory() ? '/' : '';
    return parts.reduce((isIgnored, _, depth) => {
      const verdict = this.rulesOf(join(this.top, ...parts.slice(0, depth))).test(parts.slice(depth).join('/') + slash);
      return verdict.ignored || (isIgnored && !verdict.unignored);
    }, false);
  }

  private rulesOf(folder: string): Ignore {
    const known = this.rules.get(folder);
    if (known) return known;
    const personal = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', 'ignore');
    const outer = folder === this.top ? [personal, join(folder, '.git', 'info', 'exclude')] : [];
    const rules = ignore({ ignorecase: false, allowRelativePaths: true });
    for (const file of [...outer, join(folder, '.gitignore')]) {
      if (existsSync(file) && statSync(file).isFile()) rules.add(readFileSync(file, 'utf8'));
    }
    this.rules.set(folder, rules);
    return rules;
  }
}
