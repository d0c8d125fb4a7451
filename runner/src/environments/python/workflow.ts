import { linesOf } from '../fingerprint/text.ts';
import { fromPipWords, joined, type Needs, NOTHING } from './needs.ts';
import { type PythonProject, WORKFLOW } from './project.ts';

const RUNS_TESTS = /\b(py\.?test|unittest|manage\.py test|make test)\b/;
const COMMAND = /\b(pip3? install|uv (?:sync|run)|poetry install|pdm (?:install|sync))\b([^;&|]*)/g;
/** These install, or send results away. */
const NO_NEED = /^(pip|wheel|uv|poetry|pdm|tox.*|nox|hatch|codecov|coveralls|twine|build)([=<>~[].*)?$/;

/** What the first job of GitHub Actions that runs the tests installs. */
export function workflowNeeds({ paths, text }: PythonProject): Needs {
  const jobs = paths
    .filter((path) => WORKFLOW.test(path))
    .flatMap((path) => {
      const [, indent = '', body = ''] = /^jobs:.*\n(?:\s*(?:#.*)?\n)*( +)([\s\S]*)/m.exec(text(path)) ?? [];
      return body.split(new RegExp(`^${indent}(?=\\w)`, 'm')).map(linesOf);
    });
  const lines = jobs.find((job) => job.some((line) => RUNS_TESTS.test(line) && !line.includes('install'))) ?? [];
  const commands = lines.filter((line) => !line.includes('$')).flatMap((line) => [...line.matchAll(COMMAND)]);
  return joined(...commands.map(([, program = '', given = '']) => needsOfCommand(program, given, paths)));
}

function needsOfCommand(program: string, given: string, paths: string[]): Needs {
  const words = (given.match(/("[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/^(["'])(.*)\1$|["']/g, '$2'));
  const needs = fromPipWords(words.map((word) => (/^(-E|--extras)$/.test(word) ? '--extra' : word)));
  if (!program.startsWith('pip')) return { ...NOTHING, extras: needs.extras.flatMap((each) => each.split(' ')) };
  // A job may name a file that it makes itself.
  const isAtHand = ([word = '', file]: string[]): boolean =>
    file === undefined ? /^\w[^/*]*$/.test(word) && !NO_NEED.test(word) : paths.includes(file);
  return { ...needs, arguments: needs.arguments.filter(isAtHand) };
}
