import { parse } from 'smol-toml';
import { at, linesOf, mapValues, omit, parseIni, pick, Table } from './text.ts';

/** Says whether the install may ask for an extra or a group of this name. */
export type IsAsked = (name: string) => boolean;

const NAMES_PACKAGES = /dependenc|requires|^(deps|extras|features|sources?|resolution|group)$/;

/** Neither the order of requirements nor the spaces in one change what is installed. */
function tidy(value: unknown): unknown {
  if (typeof value === 'string') return value.replace(/\s+/g, '').replaceAll("'", '"');
  if (!Array.isArray(value)) return typeof value === 'object' ? mapValues(value, tidy) : value;
  return value.map(tidy).sort((a, b) => (typeof a === 'string' && typeof b === 'string' ? (a < b ? -1 : 1) : 0));
}

/** The extras or groups that are asked for, and those that these name in turn. */
function asked(table: unknown, isAsked: IsAsked, elsewhere: unknown = ''): Record<string, unknown> {
  const all = Object.entries(Table.parse(table));
  const plain = (text: string): string => text.toLowerCase().replace(/[-_.]+/g, '-');
  let kept: typeof all = [];
  for (let count = -1; kept.length > count; ) {
    count = kept.length;
    const words = new Set(plain(JSON.stringify([elsewhere, kept])).split(/[^\w-]+/));
    kept = all.filter(([name]) => isAsked(name) || name.startsWith(':') || words.has(plain(name)));
  }
  return Object.fromEntries(kept);
}

export function pyprojectMeaning(text: string, isAsked: IsAsked): unknown {
  const { project, tool, 'build-system': build, 'dependency-groups': allGroups } = parse(text);
  const groups = asked(allGroups, isAsked);
  const hooks = [at(tool, 'hatch', 'build', 'hooks'), at(tool, 'hatch', 'build', 'targets', 'wheel', 'hooks')];
  return tidy({
    project: pick(project, /^(name|dependencies|requires-python)$/),
    extras: asked(at(project, 'optional-dependencies'), isAsked, [at(project, 'dependencies'), groups]),
    build: build ?? {},
    groups,
    poetry: pick(at(tool, 'poetry'), NAMES_PACKAGES),
    pdm: pick(at(tool, 'pdm'), NAMES_PACKAGES),
    flit: pick(at(tool, 'flit', 'metadata'), NAMES_PACKAGES),
    setuptools: pick(at(tool, 'setuptools', 'dynamic'), NAMES_PACKAGES),
    uv: omit(at(tool, 'uv'), /^(cache-|publish-|trusted-publishing|required-version|build-backend)/),
    hatch: [
      at(tool, 'hatch', 'metadata', 'hooks') ?? {},
      ...hooks.map((all) => mapValues(all, (hook) => pick(hook, NAMES_PACKAGES))),
    ],
  });
}

export function setupCfgMeaning(text: string, isAsked: IsAsked): unknown {
  const { metadata, options, 'options.extras_require': extras } = parseIni(text);
  const own = {
    ...pick(metadata, /^name$|requires/),
    ...pick(options, /(install|setup|python)[-_]requires|dependency/),
  };
  const lists = (table: unknown): unknown => mapValues(table, (value) => linesOf(`${value}`));
  return tidy([lists(own), lists(asked(extras, isAsked, own))]);
}

/** Options such as an index keep their order, which can matter. */
export function requirementsMeaning(text: string): unknown {
  const lines = linesOf(text);
  return [lines.filter((line) => line.startsWith('-')).map(tidy), tidy(lines.filter((line) => !line.startsWith('-')))];
}

/** For uv, Poetry, PDM and pylock.toml. The project's own packages are listed in it with their versions. */
export function lockMeaning(text: string): unknown {
  const { package: one, packages = one, manifest, ...rest } = parse(text);
  const isOwn = (each: unknown): boolean =>
    [at(each, 'source', 'editable'), at(each, 'source', 'virtual'), at(each, 'directory')].some(Boolean);
  const kept = (Array.isArray(packages) ? packages : []).map((each) => {
    const whatIs = omit(each, /^(description|summary|category|metadata|files|wheels|sdist)$/);
    // A package that no index serves is known by its files alone.
    const files = at(each, 'version') === undefined ? pick(each, /^(files|wheels|sdist)$/) : {};
    return JSON.stringify(isOwn(each) ? omit(whatIs, /^version$/) : { ...whatIs, ...files });
  });
  return [kept.sort(), manifest ?? {}, omit(rest, /^(version|revision|metadata|lock-version|created-by)$/)];
}
