import { hash } from 'node:crypto';
import { parse } from 'smol-toml';
import type { Snapshot, TreeEntry } from '../../system/repository.ts';
import { isCompiledSource, pretendedVersion, textsOf } from '../dependencies.ts';
import { at, mapValues, parseIni, Table } from '../fingerprint/text.ts';

/** What building a Python project makes of a tree. Two trees with the same digest need the same build. */
export interface PythonBuild {
  /** Of all that the build reads. */
  whole: string;
  /** Of what its extensions are compiled from. Absent where it has none. */
  extensions?: string;
  /** Of what only the build can turn into a version or entry points. */
  computed: string;
  declared: Declared;
}

/** The metadata that can be read without a build. `entryPoints` is the text of an entry_points.txt. */
export interface Declared {
  name?: string;
  version?: string;
  entryPoints?: string;
}

const BUILD_FILE = /(^|\/)(pyproject\.toml|setup\.(py|cfg)|hatch\.toml|(hatch_|pdm_)?build\.py|Cargo\.toml)$/;
const MAY_HOLD_VERSION =
  /^([^/]+\/){0,4}(__(init|about|meta|pkginfo)__\.py|[^/]*(version|about|release)[^/]*)$|^(src\/)?[^/]+\.py$/i;
const ASIDE = /(^|\/)(tests?|testing|docs?|examples?|benchmarks?|\.[^/]+)\/|(^|\/)(test_[^/]*|conftest)\.py$/;
const VERSION_LINE = /^[ \t]*\w*(version|major|minor|patch|micro)\w*\s*[:=].*|^v?\d+\.\d\S*$/gim;
const VERSION_TEXT = /^\s*(?:__version__|version)\s*(?::\s*\w+\s*)?=\s*["'](.*)["'],?\s*(?:#.*)?$|^(\d\S*)$/i;
const NORMAL_VERSION = /^\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?$/;
const BUILDS_EXTENSIONS =
  /ext[-_]modules|cythonize|cffi_modules|rust_extensions|mypyc|maturin|mesonpy|scikit.build|\bExtension\(/;
/** Such a build compiles Python's own sources. */
const COMPILES_PYTHON = /mypyc|cffi_modules|cythonize\([^)]*\.py\b/;
/** Such a build may generate code from any file. */
const GENERATES = /build_py|hooks\.custom|poetry\.build\b|pdm_build/;

const digestOf = (...parts: unknown[]): string => hash('sha256', JSON.stringify(parts));

const idsOf = (entries: TreeEntry[]): string[][] => entries.map(({ path, id }) => [path, id]);

const builds = new WeakMap<Snapshot, Promise<PythonBuild | undefined>>();

/** Nothing, where the tree has no Python package to build. */
export function pythonBuildOf(tree: Snapshot): Promise<PythonBuild | undefined> {
  const build = builds.get(tree) ?? readBuild(tree);
  builds.set(tree, build);
  return build;
}

async function readBuild(tree: Snapshot): Promise<PythonBuild | undefined> {
  const own = tree.entries.filter(({ path }) => !ASIDE.test(path));
  const paths = own.map(({ path }) => path);
  const manifests = await textsOf(
    tree,
    paths.filter((path) => BUILD_FILE.test(path)),
  );
  if (![...manifests.keys()].some((path) => /(pyproject\.toml|setup\.(py|cfg))$/.test(path))) return undefined;
  const settings = [...manifests.values()].join('\n');
  const holders = paths.filter(
    (path) => MAY_HOLD_VERSION.test(path) || (path.endsWith('.py') && settings.includes(path)),
  );
  const versionLines = [...(await textsOf(tree, holders)).values()].flatMap((text) => text.match(VERSION_LINE) ?? []);
  const compiles = BUILDS_EXTENSIONS.test(settings);
  // A folder of tests may hold an extension of its own.
  const compiled = (compiles ? tree.entries : own).filter(({ path }) => isCompiledSource(path));
  const sources = idsOf(COMPILES_PYTHON.test(settings) ? [...compiled, ...own] : compiled);
  // An editable install lists the project's top packages.
  const packages = paths.filter((path) => /^(src\/)?[^/]+(\/__init__)?\.py$/.test(path));

  const setupPy = manifests.get('setup.py') ?? '';
  const declared = declaredIn(manifests);
  const isTagged = Object.keys(await pretendedVersion(tree)).length > 0;
  if (!isTagged) declared.version ??= soleVersion(versionLines);
  const entryPoints = setupPy.includes('entry_points') && (/entry_points\s*=\s*\{[^}]*/.exec(setupPy)?.[0] ?? setupPy);
  return {
    whole: digestOf([...manifests], versionLines, sources, packages, GENERATES.test(settings) && idsOf(own)),
    ...(compiles && sources.length > 0 && { extensions: digestOf(sources, setupPy) }),
    computed: digestOf(!isTagged && !declared.version && versionLines, entryPoints),
    declared,
  };
}

function soleVersion(lines: string[]): string | undefined {
  const found = new Set(lines.flatMap((line) => VERSION_TEXT.exec(line)?.slice(1).join('') ?? []));
  return found.size === 1 ? [...found].find((version) => NORMAL_VERSION.test(version)) : undefined;
}

function declaredIn(manifests: Map<string, string>): Declared {
  const setupPy = manifests.get('setup.py') ?? '';
  let pyproject: unknown;
  let setupCfg: unknown;
  try {
    pyproject = parse(manifests.get('pyproject.toml') ?? '');
    setupCfg = parseIni(manifests.get('setup.cfg') ?? '');
  } catch {
    // A manifest that cannot be parsed counts as a change of dependencies, which says more.
  }
  const [project, poetry] = [at(pyproject, 'project'), at(pyproject, 'tool', 'poetry')];
  const stated = (key: string): string | undefined =>
    [project, poetry, at(setupCfg, 'metadata')]
      .map((table) => at(table, key))
      .find((value) => typeof value === 'string');
  const asLines = (table: unknown): string =>
    Object.entries(Table.parse(table))
      .flatMap(([name, target]) => (typeof target === 'string' ? `${name} = ${target}` : []))
      .join('\n');
  const groups = {
    console_scripts: asLines(at(project, 'scripts') ?? at(poetry, 'scripts')),
    gui_scripts: asLines(at(project, 'gui-scripts')),
    ...mapValues(at(project, 'entry-points') ?? at(poetry, 'plugins'), asLines),
    ...Table.parse(at(setupCfg, 'options.entry_points')),
  };
  const sections = Object.entries(groups).flatMap(([group, lines]) => (lines ? `[${group}]\n${lines}\n` : []));
  const isComputed = setupPy.includes('entry_points') || /scripts|entry-points/.test(`${at(project, 'dynamic')}`);
  const version = stated('version');
  return {
    name: stated('name') ?? /\bname\s*=\s*["']([\w.-]+)["']/.exec(setupPy)?.[1],
    version: version && /^\d/.test(version) ? version : undefined,
    entryPoints: isComputed ? undefined : sections.join(''),
  };
}
