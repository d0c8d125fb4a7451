import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { formatText } from '../../../shared/judge/values/format.ts';
import { InputError } from '../system/errors.ts';
import { suggestNearest } from '../system/nearest.ts';
import { toPortablePath } from './exclusions.ts';
import { importRootOf, type Project } from './project.ts';

const NOT_A_MODULE = /(^|\/)(setup|noxfile|__main__)\.py$/;

/** How a task's checks reach the code, and what a repair may change. */
export interface Layout {
  editable: string[];
  function?: string;
  /** The module whose names every check gets. */
  main: string;
  setup: string;
  moduleOf(path: string): string;
}

export function toLayout(project: Project, options: { function?: string; editable?: string[] }): Layout {
  const named = options.editable?.map((path) => toEditable(project, path));
  const home = options.function && findFunction(project, named ?? project.own, options.function);
  const modules = project.own.filter((path) => !NOT_A_MODULE.test(path) && project.saved[path]?.trim());
  const editable = named ?? (home ? [home] : modules.length > 0 ? modules : project.own);
  const mainFile = home || project.named || mostCentral(editable);
  const importRoot = toPortablePath(project.root, importRootOf(dirname(join(project.root, mainFile))));
  const moduleOf = (path: string): string =>
    (importRoot && path.startsWith(`${importRoot}/`) ? path.slice(importRoot.length + 1) : path)
      .replace(/(\/__init__)?\.py$/, '')
      .replaceAll('/', '.');
  const main = moduleOf(mainFile);
  const search = importRoot ? ['import sys', `sys.path.insert(0, ${formatText(importRoot)})`] : [];
  // A check reaches an inner module as the package's users do, through names such as its Client.
  const top = main.split('.')[0] ?? main;
  const isPackage = Object.entries(project.saved).some(([path, text]) => moduleOf(path) === top && text.trim() !== '');
  const imports = [...new Set(isPackage ? [top, main] : [main])].map(importAll);
  return { editable, function: options.function, main, setup: [...search, ...imports].join('\n'), moduleOf };
}

function importAll(module: string): string {
  const isName = module.split('.').every((part) => /^[\p{ID_Start}_]\p{ID_Continue}*$/u.test(part));
  if (isName) return `from ${module} import *`;
  return `import importlib\nglobals().update(vars(importlib.import_module(${formatText(module)})))`;
}

/** Returns the outermost package, or else the file nearest the top. */
function mostCentral(paths: string[]): string {
  const rank = (path: string): number => path.split('/').length - (path.endsWith('/__init__.py') ? 100 : 0);
  return paths.reduce((best, path) => (rank(path) < rank(best) ? path : best));
}

/** Takes a path as the shell completes it, or as it stands in start/. */
function toEditable({ root, saved }: Project, given: string): string {
  const path = [existsSync(given) ? toPortablePath(root, realpathSync(given)) : given, given]
    .map((each) => each.normalize())
    .find((each) => Object.hasOwn(saved, each));
  if (path) return path;
  throw new InputError(`--editable ${given}: the task has no such file.${suggestNearest(given, Object.keys(saved))}`);
}

function findFunction({ surveys }: Project, paths: string[], name: string): string {
  const homes = paths.filter((path) => surveys[path]?.functions.includes(name));
  if (homes.length === 1 && homes[0]) return homes[0];
  const refuse = (problem: string): InputError => new InputError(`--function ${name}: ${problem}`);
  if (homes.length > 1) throw refuse(`it is defined in ${homes.join(' and ')}. Choose one with --editable.`);
  const broken = paths.find((path) => surveys[path]?.error);
  if (broken) throw refuse(`${broken} is not valid Python (${surveys[broken]?.error}). Leave --function out.`);
  const method = paths.flatMap((path) => surveys[path]?.methods ?? []).find((each) => `.${each}`.endsWith(`.${name}`));
  if (method) throw refuse(`${method} is a method. Leave --function out, and a repair gives the whole file.`);
  const functions = paths.flatMap((path) => surveys[path]?.functions ?? []);
  const where = paths.length === 1 ? `${paths[0]} has no such function` : 'no file has such a function';
  throw refuse(`${where} at its top level.${suggestNearest(name, functions)}`);
}
