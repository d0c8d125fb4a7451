import { at, linesOf } from '../fingerprint/text.ts';
import type { PythonProject } from './project.ts';

/** The first is the default image's. */
const MINORS = [12, 13, 14, 11, 10, 9, 8, 7, 6];
export const USUAL_MINOR = 12;

/** Dependencies that come from git, and common ones that have no wheel for Linux. */
const NEEDS_TOOLS =
  /\bgit\+(https?|ssh):|(^|["'\s])(psycopg2|psycopg-c|mysqlclient|uwsgi|netifaces|python-ldap|pycairo)(?![\w-])/im;

/** The usual version where the project allows it, so that few images are pulled. */
export function pythonMinor({ pyproject, setupCfg, text }: PythonProject): number {
  const range =
    at(pyproject, 'project', 'requires-python') ??
    at(pyproject, 'tool', 'poetry', 'dependencies', 'python') ??
    setupCfg.options?.python_requires ??
    /python_requires\s*=\s*["']([^"']+)/.exec(text('setup.py'))?.[1];
  if (range === undefined) return Number(/^3\.(\d+)/m.exec(text('.python-version'))?.[1] ?? USUAL_MINOR);
  const alternatives = `${range}`.split(/\|+/);
  const newer = Number(/3\.(\d+)/.exec(`${range}`)?.[1] ?? USUAL_MINOR);
  return MINORS.find((minor) => alternatives.some((each) => allows(each, minor))) ?? newer;
}

/** Reads pip's ranges and Poetry's. An image has the last release of its version. */
function allows(range: string, minor: number): boolean {
  return [...range.matchAll(/([<>=!~^]=?)?\s*(?<![\d.])3\.(\d+)(\.[\d*]+)?/g)].every(([, sign, given, patch = '']) => {
    const gap = minor - Number(given);
    if (sign === '<') return gap < 0 || (gap === 0 && /[1-9]/.test(patch));
    if (sign === '!=') return gap !== 0 || patch !== '.*';
    if (!sign || ['=', '==', '~'].includes(sign) || (sign === '~=' && patch)) return gap === 0;
    return sign === '<=' ? gap <= 0 : gap >= 0;
  });
}

/** Whether a dependency needs what the slim images lack: a compiler, or git. `commands` are those that install. */
export function needsTools({ paths, pyproject, text }: PythonProject, commands: string[]): boolean {
  const script = commands.join('\n');
  const lists = paths.filter((path) => path.endsWith('.txt') && script.includes(path));
  const own = [at(pyproject, 'project', 'dependencies'), at(pyproject, 'dependency-groups')];
  const hasSources = /^[^#\n]*\bgit\s*=/m.test(text('pyproject.toml'));
  const poetry = Object.keys(at(pyproject, 'tool', 'poetry', 'dependencies') ?? {});
  const named = [script, JSON.stringify(own), ...poetry, ...lists.flatMap((path) => linesOf(text(path)))];
  return hasSources || NEEDS_TOOLS.test(named.join('\n'));
}
