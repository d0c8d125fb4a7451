import { at, linesOf, Table, textsIn } from '../fingerprint/text.ts';
import { fromPipWords, joined, type Needs, NOTHING } from './needs.ts';
import { type Ini, iniIn, type PythonProject, tomlIn } from './project.ts';

const PYTHON_FACTOR = /^(py(py)?[\d.]*|\d\.\d+)t?$/;
/** Environments that try unreleased or very old versions of a dependency, or run no tests. */
const UNUSUAL = /main|master|dev|nightly|pre|min|low|old|lint|flake|mypy|typ|doc/;
const CONDITION = /^([\w.,{}! -]+):\s+(.*)/;

/** What tox installs for the tests on Python 3.`minor`. */
export function toxNeeds({ pyproject, setupCfg, text }: PythonProject, minor: number): Needs {
  const table = text('tox.toml') ? tomlIn(text('tox.toml'), 'tox.toml') : at(pyproject, 'tool', 'tox');
  const legacy = at(table, 'legacy_tox_ini');
  const inis = [iniIn(text('tox.ini')), setupCfg, iniIn(typeof legacy === 'string' ? legacy : '')];
  const ini = inis.find((each) => each.testenv);
  const listed = ini ? readIni(ini, minor) : (key: string) => textsIn(at(table, 'env_run_base', key));
  const names = (key: string): string[] => listed(key).flatMap((line) => line.split(/\s*,\s*/));
  const lines = listed('deps').map((line) =>
    line.replace(/\{(toxinidir|tox_root)\}(\/|\{\/\})?/, (_, __, slash) => (slash ? '' : '.')),
  );
  return joined(
    { ...NOTHING, extras: names('extras'), groups: names('dependency_groups') },
    fromPipWords(lines.filter((line) => !line.includes('{'))),
  );
}

function readIni(ini: Ini, minor: number): (key: string) => string[] {
  const { envlist, env_list: list = envlist ?? '' } = Table.parse(ini.tox ?? ini['tox:tox']);
  const factors = factorsFor(expand(`${list}`), minor);
  const holds = (name: string): boolean =>
    name.split('-').every((factor) => factors.has(factor.replace('!', '')) !== factor.startsWith('!'));
  const read = (section: string, key: string, depth = 0): string[] =>
    linesOf(ini[section]?.[key] ?? '').flatMap((whole) => {
      const [, condition, line = whole] = CONDITION.exec(whole) ?? [];
      if (condition && !expand(condition).some(holds)) return [];
      const [, other, otherKey = ''] = /^\{\[(.+)\](\w+)\}$/.exec(line) ?? [];
      return other && depth < 5 ? read(other, otherKey, depth + 1) : line;
    });
  return (key) => read('testenv', key);
}

/** Those of the first usual environment that tox lists for this Python, or else for any. Of `py312` and `py312-pytz`, the fuller runs more tests. */
function factorsFor(environments: string[], minor: number): Set<string> {
  const ours = ['py', 'py3', `py3${minor}`, `py3.${minor}`, `3.${minor}`];
  const all = environments.map((name) => name.split('-'));
  const usual = all.filter((each) => !each.some((factor) => UNUSUAL.test(factor)));
  const first =
    usual.find((each) => each.some((factor) => ours.includes(factor))) ??
    usual.findLast((each) => each.some((factor) => PYTHON_FACTOR.test(factor))) ??
    [];
  const chosen =
    usual.find((each) => each.length > first.length && first.every((factor) => each.includes(factor))) ?? first;
  return new Set([...ours, 'linux', ...chosen.filter((factor) => !PYTHON_FACTOR.test(factor))]);
}

/** The names that a list such as `py{311,312}-dj52, docs` stands for. */
function expand(list: string): string[] {
  const ranged = list
    .replace(/[ \t]/g, '')
    .replace(/(?<=[{,])(\d+)-(\d{1,3})(?=[,}])/g, (_, from, to) =>
      Array.from({ length: to - from + 1 }, (_, step) => Number(from) + step).join(','),
    );
  return (ranged.match(/(\{[^}]*\}|[^,\n{])+/g) ?? []).flatMap((name) => {
    const [, before, choices, after] = /^(.*?)\{([^}]*)\}(.*)/.exec(name) ?? [];
    return choices === undefined ? name : choices.split(',').flatMap((choice) => expand(`${before}${choice}${after}`));
  });
}
