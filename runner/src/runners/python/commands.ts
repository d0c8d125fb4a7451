import { parse } from 'smol-toml';
import { quote } from '../../environments/command.ts';
import { textIn } from '../../environments/dependencies.ts';
import type { Snapshot } from '../../system/repository.ts';
import { type Steps, toxSteps } from './tox.ts';

const RUNS_TESTS = /\b(py\.?test|unittest|run_?tests)\b|\b(django(-admin)?|manage\.py) test\b/;
/** The environment's install step does these, and the tests have no network. */
const INSTALLS = /\b(pip|uv|poetry|pdm) (pip )?(un)?(install|sync)\b/;
/** The packages are on the path already, and in a copy these tools would make an empty environment. */
const IN_VENV = /^(poetry|pdm|uv) run( --(frozen|locked|no-sync|active))* (?=python|py\.?test|coverage)/;

const at = (table: unknown, ...keys: string[]): unknown =>
  keys.reduce((inner, key) => (inner as Record<string, unknown> | undefined)?.[key], table);

/**
 * The command by which a project runs its tests: that of tox, nox, Hatch or PDM, or else Django's or pytest's. `isPlain`
 * leaves out coverage and the steps that run no test, for a machine that lacks those tools.
 */
export async function pythonCommand(project: Snapshot, isPlain: boolean): Promise<string> {
  const names = ['pyproject.toml', 'setup.cfg', 'tox.ini', 'tox.toml', 'noxfile.py'];
  const [toml = '', cfg = '', ini = '', toxToml = '', nox = ''] = await Promise.all(
    names.map((path) => textIn(project, path)),
  );
  const tool = tableOf(toml).tool;
  const own = [toxSteps(ini, toxToml ? tableOf(toxToml) : at(tool, 'tox')), noxSteps(nox), scriptSteps(tool)].find(
    (each) => each?.commands.some((command) => RUNS_TESTS.test(command) && !INSTALLS.test(command)),
  );
  if (!own) return usualCommand(project, toml + cfg + ini);
  const commands = own.commands.filter((command) => !INSTALLS.test(command)).map((each) => each.replace(IN_VENV, ''));
  const steps = isPlain ? commands.filter((command) => RUNS_TESTS.test(command)).map(withoutCoverage) : commands;
  return [...own.setUp, ...steps].join(' && ');
}

/** A manifest that does not parse is the install step's to report. */
function tableOf(text: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch {
    return {};
  }
}

function withoutCoverage(command: string): string {
  return command
    .replace(/\b(python\S* -m )?coverage run( (?!-m)-\S+)*/, 'python')
    .replace(/ '?--(no-)?cov(-[\w-]+)?(=\S+| (?!-)\S+)?/g, '')
    .replace(/^py\.?test\b/, 'python -m pytest');
}

/** The calls of `session.run` in the session of the tests, where they are written out. */
function noxSteps(text: string): Steps | undefined {
  const body = /^def (?:tests?|unit|pytest)\(session\b.*\n((?:[ \t].*\n?|\n)*)/m.exec(text)?.[1] ?? '';
  const calls = [...body.matchAll(/^([ \t]+)session\.run\(((?:[^()]|\([^()]*\))*)\)/gm)];
  const words = calls.map(([, , given = '']) => given.replace(/\*session\.posargs/, '').replace(/#.*/g, ''));
  const literal = /"([^"\\]*)"|'([^'\\]*)'/g;
  const isWrittenOut = words.every((each) => /^[\s,]*$/.test(each.replace(literal, '')));
  if (!isWrittenOut || calls.some(([, indent]) => indent !== /^[ \t]+/m.exec(body)?.[0])) return undefined;
  const commands = words.map((each) => [...each.matchAll(literal)].map(([, a, b]) => quote(a ?? b ?? '')).join(' '));
  return { setUp: [], commands };
}

function scriptSteps(tool: unknown): Steps | undefined {
  const pdm = at(tool, 'pdm', 'scripts', 'test');
  const hatch = [
    ['hatch-test', 'run'],
    ['test', 'test'],
    ['test', 'run'],
    ['default', 'test'],
  ].map(([environment = '', script = '']) => at(tool, 'hatch', 'envs', environment, 'scripts', script));
  const script = [...hatch, at(pdm, 'shell'), pdm].find((each) => typeof each === 'string' || Array.isArray(each));
  const commands = [script ?? []]
    .flat()
    .map((line) => String(line).replace(/ ?\{args(?::([^}]*))?\}/g, (_, usual) => (usual ? ` ${usual}` : '')));
  return commands.some((line) => line.includes('{')) ? undefined : { setUp: [], commands };
}

/** By itself, pytest finds nothing in test.py or tests.py. */
function usualCommand({ entries }: Snapshot, settings: string): string {
  const has = (name: RegExp): boolean => entries.some(({ path }) => name.test(path));
  const hasIni = has(/^\.?pytest\.(ini|toml)$/);
  const usesPytest = hasIni || /pytest/.test(settings) || has(/(^|\/)conftest\.py$/);
  if (!usesPytest && has(/^manage\.py$/)) return 'python manage.py test';
  if (!usesPytest && has(/^runtests\.py$/)) return 'python runtests.py';
  const isUnfound = has(/^tests?\.py$/) || (has(/\/tests?\.py$/) && !has(/(^|\/)test_[^/]*\.py$|_test\.py$/));
  return isUnfound && !hasIni && !settings.includes('python_files')
    ? "python -m pytest -o 'python_files=test.py tests.py test_*.py *_test.py'"
    : 'python -m pytest';
}
