import { parse } from 'smol-toml';
import * as z from 'zod';
import type { EnvironmentSpec } from '../../../shared/formats/suite.ts';
import { messageOf } from '../../../shared/text.ts';
import { InputError } from '../system/errors.ts';
import type { Snapshot } from '../system/repository.ts';
import { quote } from './command.ts';
import { textIn } from './dependencies.ts';

/** Names of extras and groups, the likeliest first. `dev` often holds much more than the tests need. */
const TEST_NAMES = ['test', 'tests', 'testing'];
const DEVELOPMENT_NAMES = ['dev', 'develop', 'development'];
/** The first is the default image's. */
const PYTHON_MINORS = [12, 13, 14, 11, 10, 9, 8, 7, 6];

const LOCK_FILES = ['uv.lock', 'poetry.lock', 'pdm.lock'];
const CONSTRAINTS = '/tmp/locked.txt';
/**
 * Holds each package to at most its locked version. A lock file lists one version for each range of Pythons, the newest
 * last, and pip then takes the newest that fits.
 */
const TO_CONSTRAINTS = String.raw`python -c 'import re, sys; lock = open(sys.argv[1], encoding="utf8").read(); pins = re.findall(r"\nname = .(.+).\nversion = .([^+\n]+).\n(?!source.*editable)", lock); print("\n".join(map("<=".join, dict(pins).items())))'`;

const Table = z.record(z.string(), z.unknown()).catch({});
const Pyproject = z.object({
  project: Table,
  'build-system': z.unknown().optional(),
  'dependency-groups': Table,
  tool: Table,
});
type Pyproject = z.infer<typeof Pyproject>;

/** What pip is given for one name such as `test`. */
interface Needs {
  extras: string[];
  groups: string[];
  /** Arguments for pip, already quoted. */
  words: string[];
}

interface Project {
  paths: string[];
  pyproject: Pyproject;
  setupCfg: string;
  setupPy: string;
}

const at = (table: unknown, ...keys: string[]): unknown => keys.reduce((inner, key) => Table.parse(inner)[key], table);

export async function proposePython(start: Snapshot): Promise<EnvironmentSpec | undefined> {
  const paths = start.entries.map(({ path }) => path);
  if (!paths.some((path) => path.endsWith('.py'))) return undefined;
  const [toml = '', setupCfg = '', setupPy = '', tox = ''] = await Promise.all(
    ['pyproject.toml', 'setup.cfg', 'setup.py', 'tox.ini'].map((path) => textIn(start, path)),
  );
  const project = { paths, pyproject: readPyproject(toml), setupCfg, setupPy };
  const fromTox: Needs = { extras: [], groups: [], words: toxRequirements(tox) };
  const choices = [needsOf(project, TEST_NAMES), needsOf(project, DEVELOPMENT_NAMES), fromTox];
  const needs = choices.find((each) => Object.values(each).flat().length > 0) ?? fromTox;
  const minor = pythonMinor(project);
  // Without a base, the sandbox's own image is taken.
  const base = minor === PYTHON_MINORS[0] ? {} : { base: `python:3.${minor}-slim` };
  return { ...base, install: installCommands(project, needs) };
}

function readPyproject(text: string): Pyproject {
  try {
    return Pyproject.parse(parse(text));
  } catch (error) {
    throw new InputError(`pyproject.toml: ${messageOf(error).trim()}\nMend it, or write [environment] yourself.`);
  }
}

function installCommands(project: Project, { extras, groups, words }: Needs): string[] {
  const { paths, pyproject } = project;
  const itself = isPackage(project)
    ? [`-e ${extras.length > 0 ? quote(`.[${extras.join(',')}]`) : '.'}`]
    : [
        ...textsIn(pyproject.project.dependencies),
        ...poetryRequirements(at(pyproject.tool, 'poetry', 'dependencies')),
      ].map(quote);
  const required = paths.includes('requirements.txt') ? ['-r requirements.txt'] : [];
  const grouped = groups.flatMap((name) => groupRequirements(pyproject['dependency-groups'], name)).map(quote);
  const pip = `python -m pip install ${[...new Set([...itself, ...required, ...grouped, ...words, 'pytest'])].join(' ')}`;
  const lock = LOCK_FILES.find((path) => paths.includes(path));
  return lock ? [`${TO_CONSTRAINTS} ${lock} >${CONSTRAINTS}`, `${pip} -c ${CONSTRAINTS}`] : [pip];
}

function isPackage({ pyproject, setupCfg, setupPy }: Project): boolean {
  const { project, tool } = pyproject;
  if (at(tool, 'poetry', 'package-mode') === false || at(tool, 'uv', 'package') === false) return false;
  return (
    'name' in project || pyproject['build-system'] !== undefined || setupPy !== '' || /^\[options\]/m.test(setupCfg)
  );
}

function needsOf({ paths, pyproject, setupCfg, setupPy }: Project, names: string[]): Needs {
  const { project, tool } = pyproject;
  const isExtra = (name: string): boolean =>
    at(project, 'optional-dependencies', name) !== undefined ||
    at(tool, 'poetry', 'extras', name) !== undefined ||
    iniValue(setupCfg, 'options.extras_require', name) !== undefined ||
    new RegExp(`extras(_require)?\\W[^]*?(["']${name}["']\\s*[:\\]]|\\b${name}=)`, 'i').test(setupPy);
  const any = `(${names.join('|')})`;
  const file = new RegExp(
    `^(requirements[-_./]${any}|${any}[-_.]requirements|${any}/requirements|requirements/requirements[-_]${any})\\.txt$`,
  );
  const poetry = names.flatMap((name) => [
    ...poetryRequirements(at(tool, 'poetry', 'group', name, 'dependencies')),
    ...poetryRequirements(at(tool, 'poetry', `${name}-dependencies`)),
    ...textsIn(at(tool, 'pdm', 'dev-dependencies', name)),
    ...textsIn(at(tool, 'uv', `${name}-dependencies`)),
    ...textsIn(at(tool, 'hatch', 'envs', name, 'dependencies')),
  ]);
  return {
    extras: names.filter(isExtra),
    groups: names.filter((name) => name in pyproject['dependency-groups']),
    words: [...paths.filter((path) => file.test(path)).map((path) => `-r ${path}`), ...poetry.map(quote)],
  };
}

function textsIn(list: unknown): string[] {
  return Array.isArray(list) ? list.filter((item) => typeof item === 'string') : [];
}

/** Groups are expanded here, as pip reads them only from version 25.1. */
function groupRequirements(groups: Record<string, unknown>, name: string): string[] {
  const { [name]: items, ...others } = groups;
  if (!Array.isArray(items)) return [];
  return items.flatMap((item) =>
    typeof item === 'string' ? item : groupRequirements(others, `${at(item, 'include-group')}`),
  );
}

function poetryRequirements(table: unknown): string[] {
  return Object.entries(Table.parse(table)).flatMap(([name, given]) => {
    const version = typeof given === 'string' ? given : at(given, 'version');
    if (name === 'python' || at(given, 'path') || at(given, 'git')) return [];
    const extras = textsIn(at(given, 'extras'));
    return `${name}${extras.length > 0 ? `[${extras}]` : ''}${typeof version === 'string' ? fromPoetry(version) : ''}`;
  });
}

/** Turns one of Poetry's version constraints into pip's. Alternatives have no equal there, and allow any version. */
function fromPoetry(constraint: string): string {
  if (constraint.includes('|') || constraint.trim() === '*') return '';
  const clauses = constraint.replace(/([<>=~^!])\s+/g, '$1').split(/[\s,]+/);
  return clauses.filter(Boolean).map(fromPoetryClause).join(',');
}

function fromPoetryClause(clause: string): string {
  const [, sign, version = ''] = /^([~^])(\d.*)/.exec(clause) ?? [];
  if (!sign) return clause.replace(/^=?(?=\d)/, '==');
  const parts = version.split('.').map((part) => Number.parseInt(part, 10));
  const firstSet = parts.findIndex((part, index) => part > 0 || index === parts.length - 1);
  const raised = sign === '^' ? firstSet : Math.min(1, parts.length - 1);
  return `>=${version},<${[...parts.slice(0, raised), (parts[raised] ?? 0) + 1].join('.')}`;
}

/** The lines of tox's `deps` that hold for every environment. */
function toxRequirements(tox: string): string[] {
  const lines = (iniValue(tox, 'testenv', 'deps') ?? '').split('\n').map((line) => line.replace(/#.*/, '').trim());
  return lines
    .map((line) => line.replace(/\{(toxinidir|tox_root)\}\//, ''))
    .filter((line) => /^(\w|-r)[^:{]*$/.test(line))
    .map((line) => (line.startsWith('-r') ? `-r ${quote(line.slice(2).trim())}` : quote(line)));
}

function iniValue(text: string, section: string, key: string): string | undefined {
  const body = text.split(/^(?=\[)/m).find((part) => part.startsWith(`[${section}]`)) ?? '';
  return new RegExp(`^${key}[ \\t]*[=:](.*(?:\\n(?:[ \\t].*|#.*)?$)*)`, 'm').exec(body)?.[1]?.trim();
}

function pythonMinor({ pyproject, setupCfg, setupPy }: Project): number | undefined {
  const poetry = at(pyproject.tool, 'poetry', 'dependencies', 'python');
  const range =
    pyproject.project['requires-python'] ??
    (typeof poetry === 'string' ? fromPoetry(poetry) : undefined) ??
    iniValue(setupCfg, 'options', 'python_requires') ??
    /python_requires\s*=\s*["']([^"']+)/.exec(setupPy)?.[1];
  const clauses = [...`${range}`.matchAll(/([<>=!~]=?)\s*3\.(\d+)(\.[\d*]+)?/g)];
  const allows = (minor: number): boolean =>
    clauses.every(([, sign = '', given, patch = '']) => {
      const gap = minor - Number(given);
      if (sign === '<') return gap < 0 || (gap === 0 && /[1-9]/.test(patch));
      if (sign === '!=') return gap !== 0 || patch !== '.*';
      if (sign === '==' || (sign === '~=' && patch)) return gap === 0;
      return sign === '<=' ? gap <= 0 : gap >= 0;
    });
  return PYTHON_MINORS.find(allows) ?? PYTHON_MINORS[0];
}
