import { existsSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Observation } from '../../../shared/formats/observation.ts';
import type { Check, Represented, Task } from '../../../shared/formats/task.ts';
import { describeObserved } from '../../../shared/present/checks.ts';
import { excerpt, toPlainText } from '../../../shared/text.ts';
import { readText } from '../system/text.ts';
import { isWithin, toPortablePath } from './exclusions.ts';
import type { Layout } from './layout.ts';
import { type Project, toRealPath } from './project.ts';
import { observe, toExpectable } from './record.ts';
import type { CheckDraft } from './toml.ts';
import type { Conversion, Skipped, Source, TestSpan, Tools } from './tools.ts';

export interface Converted {
  /** Each with the file and line that it came from. */
  checks: { check: CheckDraft; file: string; line: number }[];
  skipped: Skipped[];
  tests: TestSpan[];
}

/** Makes checks out of the project's doctests and the given test files. `task` runs the starting code. */
export async function convertTests(
  { project, layout, task }: { project: Project; layout: Layout; task: Task },
  testFiles: string[],
  tools: Tools,
): Promise<Converted> {
  const { cases, skipped, tests } = await findCases(project, layout, testFiles, tools);
  const toBuild = cases.filter(({ build }) => build);
  const builds = toBuild.map(({ build }, index): Check => ({ id: `${index}`, covers: [], public: false, ...build }));
  const observations = await observe(task, {}, builds, tools.sandbox);
  const ids = new Set<string>();
  const checks = cases.flatMap((each) => {
    const { file, line, name, build, public: isPublic, setup, call, returns: written, ...expected } = each;
    const built = observations[toBuild.indexOf(each)];
    const literal = built?.end.kind === 'returned' ? built.end.value : written;
    const returns = (literal && toExpectable(literal)) || undefined;
    if (returns === undefined && expected.raises === undefined) {
      skipped.push({ file, line, reason: `${name}: ${whyNoValue(literal, built)}` });
      return [];
    }
    const check = { id: toFreshId(name, ids), public: isPublic, setup, call, returns, ...expected };
    return { check, file, line };
  });
  return { checks, skipped, tests };
}

/** How many of the tests the checks stand for. `dropped` are the ids of checks that were not kept after all. */
export function countRepresented({ checks, skipped, tests }: Converted, dropped: string[]): Represented | undefined {
  if (tests.length === 0) return undefined;
  const kept = checks.filter(({ check }) => !dropped.includes(check.id));
  const lost = [...skipped, ...checks.filter(({ check }) => dropped.includes(check.id))];
  const holds = ({ file, first, last }: TestSpan, places: { file: string; line: number }[]): boolean =>
    places.some((place) => place.file === file && first <= place.line && place.line <= last);
  const own = tests.filter(({ inherits }) => !inherits);
  const represented = own.filter((test) => holds(test, kept));
  const partly = represented.filter((test) => holds(test, lost)).length;
  return { tests: own.length, represented: represented.length, partly, inheriting: tests.length - own.length };
}

function whyNoValue(literal: string | undefined, built: Observation | undefined): string {
  if (literal !== undefined || !built) return `its expected value, ${excerpt(literal ?? '', 80)}, cannot be compared`;
  return `making its expected value ${describeObserved({ id: '', covers: [], public: false }, built)}`;
}

async function findCases(project: Project, layout: Layout, testFiles: string[], tools: Tools): Promise<Conversion> {
  const paths = Object.keys(project.surveys);
  const sources = paths.map((path): Source => {
    return { file: path, module: layout.moduleOf(path), text: toPlainText(project.saved[path] ?? '') };
  });
  const files = [...new Set([...testFiles, ...testFiles.flatMap((file) => conftestsOf(file, project.root))])];
  const tests = files.map((file): Source => {
    const real = toRealPath(file, '--tests');
    const path = isWithin(project.root, real) ? toPortablePath(project.root, real) : basename(real);
    return { file, module: layout.moduleOf(path), text: readText(file) };
  });
  const folders = paths.filter((path) => path.includes('/')).map((path) => path.split('/')[0] ?? '');
  const found = await tools.convert({ sources, tests, main: layout.main, folders });
  // The doctests of a file that is only imported say nothing of the code under repair.
  const isWanted = ({ file }: { file: string }): boolean => project.own.includes(file) || files.includes(file);
  return {
    cases: found.cases.filter(isWanted),
    skipped: found.skipped.filter(isWanted),
    tests: found.tests.filter(isWanted),
  };
}

/** pytest runs their automatic fixtures around each test. Checks do not, and the author must be told. */
function conftestsOf(testFile: string, root: string): string[] {
  const files: string[] = [];
  for (let folder = dirname(toRealPath(testFile, '--tests')); ; folder = dirname(folder)) {
    files.push(relative('.', join(folder, 'conftest.py')));
    if (folder === root || !isWithin(root, folder)) return files.filter((file) => existsSync(file));
  }
}

/** A name made of the test's own, numbered from its second use on. */
export function toFreshId(name: string, taken: Set<string>): string {
  const words = name.replace(/^test_?/, '').match(/[\p{L}\p{N}]+/gu) ?? ['check'];
  const stem = words.join('-').toLowerCase().slice(0, 80);
  let id = stem;
  for (let number = 2; taken.has(id); number += 1) id = `${stem}-${number}`;
  taken.add(id);
  return id;
}
