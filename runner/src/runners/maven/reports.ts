import { posix } from 'node:path';
import { groupBy } from '../../../../shared/collections.ts';
import { type Case, casesOf, failureOf, statusOf } from '../junit-xml.ts';
import type { Results } from '../results.ts';
import type { Call, Shim } from '../shim.ts';

export interface MavenProject {
  root: string;
  /** The folders of the build's modules. */
  modules: string[];
  paths: string[];
}

/** Told to go on after a failed test, an older Surefire also goes on after these. */
const LOST_JVM = /^\[ERROR\] .*(forked VM terminated without|There was a timeout|There was an error in the forked)/m;
const FAILED_GOAL = /^\[ERROR\] Failed to execute goal .*on project /m;
const SOURCE = /\.(java|kt|groovy|scala)$/;

export function readMavenCall(
  { sections, status }: Call,
  project: MavenProject,
  results: Results,
): ReturnType<Shim['read']> {
  const log = sections.find(({ kind }) => kind === 'log')?.text ?? '';
  const sources = groupBy(
    project.paths.filter((path) => SOURCE.test(path)),
    (path) => posix.parse(path).name,
  );
  const reported = new Set<string>();
  for (const { detail, text } of sections.filter(({ kind }) => kind === 'file')) {
    const path = posix.relative(project.root, detail);
    const read = casesOf(path, text);
    if ('problem' in read) return read;
    const module = moduleOf(path, project.modules);
    reported.add(module);
    const sourceOf = (name: string): string | undefined => findSource(name, module, sources);
    for (const each of read.cases) addCase(each, sourceOf, results);
  }
  if (LOST_JVM.test(log))
    return { problem: "Surefire's JVM stopped early, by a crash, an exit or a timeout. See the log." };
  if (FAILED_GOAL.test(log)) markUnbuilt(log, project, reported, results);
  else if (status !== 0 && reported.size === 0) return { problem: 'Maven stopped before any test. The log says why.' };
  return {};
}

function moduleOf(path: string, modules: string[]): string {
  const above = modules.filter((folder) => path.startsWith(`${folder}/`));
  return above.toSorted((a, b) => b.length - a.length)[0] ?? '.';
}

/** Modules may have classes of one name, so the report's own module is searched first. */
function findSource(className: string, module: string, sources: Map<string, string[]>): string | undefined {
  const stem = className.replace(/\$.*/, '').replaceAll('.', '/');
  const all = sources.get(posix.basename(stem)) ?? [];
  const rank = (path: string): number =>
    Number(`/${path}`.replace(SOURCE, '').endsWith(`/${stem}`)) * 4 +
    Number(path.startsWith(posix.join(module, 'src/'))) * 2 +
    Number(!path.includes('src/main/'));
  return all.toSorted((a, b) => rank(b) - rank(a))[0];
}

function addCase({ element, suites }: Case, sourceOf: (name: string) => string | undefined, results: Results): void {
  const { name = '', classname = '', time = '' } = element.attributes;
  // A class may stand under its display name, or come from a library.
  const own = sourceOf(classname);
  const file = own ?? sourceOf(suites.at(-1) ?? '') ?? '';
  const groups = own ? classname.split('$').slice(1) : [classname];
  const status = statusOf(element);
  results.addTime(file, Number(time.replaceAll(',', '')) * 1000 || 0);
  // It is the class as a whole, whose set-up failed or was skipped.
  const isClass = file !== '' && ['', classname, 'initializationError'].includes(name);
  const id = isClass ? file : results.idFor([file, ...groups, name].filter(Boolean).join('::'));
  if (!isClass) results.add(file, id, status);
  else if (status === 'failed') results.markBroken(file);
  if (status === 'failed') results.explain(id, failureOf(element));
}

/** A module that has tests and no report did not build, or depends on one that did not. */
function markUnbuilt(log: string, { modules, paths }: MavenProject, reported: Set<string>, results: Results): void {
  const errors = log.slice(log.search(FAILED_GOAL)).replace(/^\[ERROR\] (-> \[Help|To see the full).*/ms, '');
  for (const module of modules.filter((each) => !reported.has(each))) {
    const folder = posix.join(module, 'src/test');
    if (!paths.some((path) => path.startsWith(`${folder}/`) && SOURCE.test(path))) continue;
    results.markBroken(folder);
    results.explain(folder, errors);
  }
}
