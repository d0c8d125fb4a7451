import { parse } from 'smol-toml';
import { messageOf } from '../../../../shared/text.ts';
import { InputError } from '../../system/errors.ts';
import type { Snapshot } from '../../system/repository.ts';
import { declaresDependencies, textsOf } from '../dependencies.ts';
import { at, parseIni, Table, textsIn } from '../fingerprint/text.ts';

export type Ini = Record<string, Record<string, string> | undefined>;

/** The files from which a Python project's install is proposed. */
export interface PythonProject {
  paths: string[];
  /** The text of one of those files. It is empty where there is none. */
  text(path: string): string;
  pyproject: Record<string, unknown>;
  /** The manifests of the other members of its uv workspace. */
  members: Record<string, unknown>[];
  setupCfg: Ini;
}

export const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/;
const SETTINGS =
  /^(pyproject\.toml|setup\.(cfg|py)|tox\.(ini|toml)|noxfile\.py|hatch\.toml|pytest\.ini|(poetry|pdm)\.lock|\.python-version)$/;
/** What setuptools passes over when it looks for a project's packages by itself. */
const NO_PACKAGE =
  /^([._].*|.*\W.*|ci|bin|debian|docs?|documentation|manpages|news|newsfragments|changelog|(unit_)?tests?|examples?|scripts|tools|utils?|python|build|dist|venv|env|requirements|tasks|fabfile|site_scons|benchmarks?|exercises?|htmlcov|setup|conftest|[a-z]oxfile|pavement|dodo|conanfile|manage)$/;

export async function readPythonProject(tree: Snapshot): Promise<PythonProject> {
  const paths = tree.entries.map(({ path }) => path);
  const texts = await textsOf(
    tree,
    paths.filter((path) => SETTINGS.test(path) || WORKFLOW.test(path) || isPythonList(path)),
  );
  const text = (path: string): string => texts.get(path) ?? '';
  const pyproject = tomlIn(text('pyproject.toml'), 'pyproject.toml');
  const patterns = textsIn(at(pyproject, 'tool', 'uv', 'workspace', 'members')).map(
    (glob) => new RegExp(`^${glob.replace(/^\.\/|\/$/g, '').replace(/\*+|[^\w/]/g, toPattern)}/pyproject\\.toml$`),
  );
  const members = [...texts].filter(([path]) => patterns.some((pattern) => pattern.test(path)));
  return {
    paths,
    text,
    pyproject,
    members: members.map(([path, toml]) => tomlIn(toml, path)),
    setupCfg: iniIn(text('setup.cfg')),
  };
}

function isPythonList(path: string): boolean {
  return /\.txt$|\/pyproject\.toml$/.test(path) && declaresDependencies(path);
}

function toPattern(sign: string): string {
  return { '*': '[^/]*', '**': '.*' }[sign] ?? `\\${sign}`;
}

export function tomlIn(text: string, path: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch (error) {
    throw new InputError(`${path}: ${messageOf(error).trim()}\nMend it, or write [environment] yourself.`);
  }
}

/** A file that its own tool cannot read is that tool's to report. */
export function iniIn(text: string): Ini {
  try {
    return parseIni(text);
  } catch {
    return {};
  }
}

/** Names of extras, groups and packages are the same whatever their case, dots, dashes and underscores. */
export function normalised(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, '-');
}

/** The keys of a table that are among the names, as the table spells them. */
export function keysAmong(table: unknown, names: string[]): string[] {
  return Object.keys(Table.parse(table)).filter((key) => names.map(normalised).includes(normalised(key)));
}

/** Whether pip can install the project itself, and not only what it depends on. */
export function isPackage({ paths, pyproject, setupCfg, text }: PythonProject): boolean {
  const { tool } = pyproject;
  const switches = [at(tool, 'poetry', 'package-mode'), at(tool, 'uv', 'package'), at(tool, 'pdm', 'distribution')];
  if (switches.includes(false)) return false;
  if (text('setup.py') || setupCfg.options || pyproject['build-system'] !== undefined) return true;
  if (at(pyproject, 'project', 'name') === undefined) return false;
  if (at(tool, 'setuptools') !== undefined || paths.some((path) => path.startsWith('src/'))) return true;
  // pip would ask setuptools, which refuses to choose among several.
  const named = (pattern: RegExp): Set<string> =>
    new Set(paths.flatMap((path) => pattern.exec(path)?.[1] ?? []).filter((name) => !NO_PACKAGE.test(name)));
  return (named(/^([^/]+)\//).size || named(/^([^/]+)\.py$/).size) <= 1;
}
