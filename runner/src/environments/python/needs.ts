import { at, linesOf, Table, textsIn } from '../fingerprint/text.ts';
import { keysAmong, type PythonProject, tomlIn } from './project.ts';

/** What tests need, beside the project's own dependencies. */
export interface Needs {
  /** `*` stands for all that the project has. */
  extras: string[];
  groups: string[];
  /** Arguments for pip: each is a requirement, or an option with its value. */
  arguments: string[][];
}

export const NOTHING: Needs = { extras: [], groups: [], arguments: [] };
export const TEST_NAMES = ['test', 'tests', 'testing'];
/** These often hold much more than the tests need. */
export const DEVELOPMENT_NAMES = ['dev', 'develop', 'development'];

const KEPT_OPTION = /^(-[rce]|--(requirement|constraint|editable|only-binary|no-binary|group|extra))$/;
const OTHER_OPTION = /^(-[ifpCt]|--((extra-)?index(-url)?|find-links|python|target|resolution|upgrade-strategy))$/;
/** What Hatch's own test environment has, but for the plugin that shuffles tests. */
const HATCH_TEST = ['coverage', 'pytest-mock', 'pytest-rerunfailures', 'pytest-xdist'];

export function isEmpty(needs: Needs): boolean {
  return Object.values(needs).flat().length === 0;
}

export function joined(...all: Needs[]): Needs {
  const unique = <T>(list: T[]): T[] => [...new Map(list.map((item) => [JSON.stringify(item), item])).values()];
  return {
    extras: unique(all.flatMap(({ extras }) => extras)),
    groups: unique(all.flatMap(({ groups }) => groups)),
    arguments: unique(all.flatMap((each) => each.arguments)),
  };
}

/** Reads the words after `pip install`. The project itself is always installed, so only its extras are kept. */
export function fromPipWords(words: string[]): Needs {
  const parts = words.flatMap((word) => /^(-[rce])\s*(\S.*)|^(--[\w-]+)[= ](.*)/.exec(word)?.slice(1) ?? word);
  const rest = parts.filter(Boolean);
  const found: Needs[] = [];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (OTHER_OPTION.test(word)) rest.shift();
    const option = KEPT_OPTION.test(word) ? word : undefined;
    const value = option ? (rest.shift() ?? '') : word;
    const own = /^\.\/?(?:\[(.*)\])?$/.exec(value);
    if (own) found.push({ ...NOTHING, extras: own[1]?.match(/[\w.-]+/g) ?? [] });
    else if (option === '--group') found.push({ ...NOTHING, groups: [value] });
    else if (option === '--extra') found.push({ ...NOTHING, extras: [value] });
    else if (word === '--all-extras') found.push({ ...NOTHING, extras: ['*'] });
    else if (!value.startsWith('-')) found.push({ ...NOTHING, arguments: [option ? [option, value] : [value]] });
  }
  return joined(...found);
}

/** The extras, groups and requirements files that go by one of the names. */
export function needsNamed(project: PythonProject, names: string[]): Needs {
  const { paths, pyproject, members, setupCfg, text } = project;
  const any = `(${names.join('|')})`;
  const file = new RegExp(
    `^(requirements[-_./]${any}|${any}[-_.]requirements|${any}/requirements|requirements/requirements[-_]${any})\\.txt$`,
  );
  const isInSetupPy = (name: string): boolean =>
    new RegExp(`extras(_require)?\\W[^]*?(["']${name}["']\\s*[:\\]]|\\b${name}=)`, 'i').test(text('setup.py'));
  const among = (...keys: string[]): string[] =>
    [pyproject, ...members].flatMap((manifest) => keysAmong(at(manifest, ...keys), names));
  const extras = [
    ...among('project', 'optional-dependencies'),
    ...among('tool', 'poetry', 'extras'),
    ...keysAmong(setupCfg['options.extras_require'], names),
    ...names.filter(isInSetupPy),
  ];
  const groups = [
    ...among('dependency-groups'),
    ...among('tool', 'poetry', 'group'),
    ...among('tool', 'pdm', 'dev-dependencies'),
  ];
  const lists = [
    ...paths.filter((path) => file.test(path)).map((path) => `-r${path}`),
    ...names.flatMap((name) => textsIn(at(pyproject, 'tool', 'uv', `${name}-dependencies`))),
    ...(names === TEST_NAMES ? testsRequire(project) : []),
  ];
  const environments = names === TEST_NAMES ? ['hatch-test', ...names] : ['default'];
  const hatch = environments.map((name) => hatchNeeds(project, name));
  return joined({ extras, groups, arguments: [] }, fromPipWords(lists), ...hatch);
}

function testsRequire({ setupCfg, text }: PythonProject): string[] {
  const listed = /\btests_require\s*=\s*\[((?:"[^"]*"|'[^']*'|[^\]])*)/.exec(text('setup.py'))?.[1] ?? '';
  return [...literalsIn(listed), ...linesOf(setupCfg.options?.tests_require ?? '')];
}

/** The plain strings in a piece of Python. */
export function literalsIn(source: string): string[] {
  return [...source.matchAll(/#.*|(\w?)(?:"([^"\\]*)"|'([^'\\]*)')/g)].flatMap(([, prefix, a, b]) =>
    prefix === '' ? (a ?? b ?? []) : [],
  );
}

function hatchNeeds({ pyproject, text }: PythonProject, name: string): Needs {
  const settings = text('hatch.toml') ? tomlIn(text('hatch.toml'), 'hatch.toml') : at(pyproject, 'tool', 'hatch');
  const environment = at(settings, 'envs', name);
  if (environment === undefined) return NOTHING;
  const { dependencies, features, ...rest } = Table.parse(environment);
  const usual = name === 'hatch-test' ? HATCH_TEST : [];
  const listed = [...textsIn(dependencies ?? usual), ...textsIn(rest['extra-dependencies'])];
  return joined(
    { extras: textsIn(features), groups: textsIn(rest['dependency-groups']), arguments: [] },
    fromPipWords(listed.filter((each) => !each.includes('{'))),
  );
}
