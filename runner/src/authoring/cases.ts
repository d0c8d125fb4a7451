import type { Observation } from '../../../shared/formats/observation.ts';
import type { Check, Represented, Task } from '../../../shared/formats/task.ts';
import { describeObserved } from '../../../shared/present/checks.ts';
import { excerpt, toPlainText } from '../../../shared/text.ts';
import type { Layout } from './layout.ts';
import type { Project } from './project.ts';
import { observe, toExpectable } from './record.ts';
import type { CheckDraft } from './toml.ts';
import type { Conversion, Docstring, Skipped, Source, Tools } from './tools.ts';

export interface Converted {
  /** Each with the file and line that it came from. */
  checks: { check: CheckDraft; file: string; line: number }[];
  skipped: Skipped[];
  docstrings: Docstring[];
}

/** Makes checks out of the project's doctests. `task` runs the starting code. */
export async function convertDoctests(
  { project, layout, task }: { project: Project; layout: Layout; task: Task },
  tools: Tools,
): Promise<Converted> {
  const { cases, skipped, docstrings } = await findCases(project, layout, tools);
  const toBuild = cases.filter(({ build }) => build);
  const builds = toBuild.map(({ build }, index): Check => ({ id: `${index}`, covers: [], public: false, ...build }));
  const observations = await observe(task, {}, builds, tools.sandbox);
  const ids = new Set<string>();
  const checks = cases.flatMap((each) => {
    const { file, line, name, build, setup, call, returns: written, ...expected } = each;
    const built = observations[toBuild.indexOf(each)];
    const literal = built?.end.kind === 'returned' ? built.end.value : written;
    const returns = (literal && toExpectable(literal)) || undefined;
    if (returns === undefined && expected.raises === undefined) {
      skipped.push({ file, line, reason: `${name}: ${whyNoValue(literal, built)}` });
      return [];
    }
    const check = { id: toFreshId(name, ids), public: true, setup, call, returns, ...expected };
    return { check, file, line };
  });
  return { checks, skipped, docstrings };
}

/** How many of the docstrings the checks stand for. `dropped` are the ids of checks that were not kept after all. */
export function countRepresented(
  { checks, skipped, docstrings }: Converted,
  dropped: string[],
): Represented | undefined {
  if (docstrings.length === 0) return undefined;
  const kept = checks.filter(({ check }) => !dropped.includes(check.id));
  const lost = [...skipped, ...checks.filter(({ check }) => dropped.includes(check.id))];
  const holds = ({ file, first, last }: Docstring, places: { file: string; line: number }[]): boolean =>
    places.some((place) => place.file === file && first <= place.line && place.line <= last);
  const represented = docstrings.filter((docstring) => holds(docstring, kept));
  const partly = represented.filter((docstring) => holds(docstring, lost)).length;
  return { tests: docstrings.length, represented: represented.length, partly, inheriting: 0 };
}

function whyNoValue(literal: string | undefined, built: Observation | undefined): string {
  if (literal !== undefined || !built) return `its expected value, ${excerpt(literal ?? '', 80)}, cannot be compared`;
  return `making its expected value ${describeObserved({ id: '', covers: [], public: false }, built)}`;
}

async function findCases(project: Project, layout: Layout, tools: Tools): Promise<Conversion> {
  const paths = Object.keys(project.surveys);
  const sources = paths.map((path): Source => {
    return { file: path, module: layout.moduleOf(path), text: toPlainText(project.saved[path] ?? '') };
  });
  const folders = paths.filter((path) => path.includes('/')).map((path) => path.split('/')[0] ?? '');
  const found = await tools.convert({ sources, main: layout.main, folders });
  // The doctests of a file that is only imported say nothing of the code under repair.
  const isWanted = ({ file }: { file: string }): boolean => project.own.includes(file);
  return {
    cases: found.cases.filter(isWanted),
    skipped: found.skipped.filter(isWanted),
    docstrings: found.docstrings.filter(isWanted),
  };
}

/** An id made of a function's name, numbered from its second use on. */
export function toFreshId(name: string, taken: Set<string>): string {
  const words = name.replace(/^test_?/, '').match(/[\p{L}\p{N}]+/gu) ?? ['check'];
  const stem = words.join('-').toLowerCase().slice(0, 80);
  let id = stem;
  for (let number = 2; taken.has(id); number += 1) id = `${stem}-${number}`;
  taken.add(id);
  return id;
}
