import { posix } from 'node:path';
import * as z from 'zod/mini';
import { jsonIn } from '../../../../shared/text.ts';
import type { Results } from '../results.ts';
import type { Call, Shim } from '../shim.ts';
import { type Outcome, readDoctests, readLibtest } from './libtest.ts';
import { modulesOf, type Target } from './targets.ts';

export interface Crates {
  /** Where the project's copy stands. */
  root: string;
  texts: Map<string, string>;
  targets: Target[];
}

/** The name of the one test that stands for a target with a harness of its own. */
export const PROGRAM = '(the test program)';

const Artifact = z.object({
  executable: z.string(),
  target: z.object({ src_path: z.string(), kind: z.array(z.string()) }),
});
type Artifact = z.infer<typeof Artifact>;

const HEADING = /^ +(?:Running .*\/([^/\n]+)\)|Doc-tests (\S+))$/gm;
const BUILT = /^\{"reason":"build-finished","success":(true|false)/m;
const HAS_TEST = /#\[(\w+::)*\w*test\w*\b/;
const HAS_EXAMPLE = /^\s*\/\/[/!] *```(rust|no_run|should_panic|compile_fail)?\n\s*\/\/[/!].*\w/m;

export function readCargoCall({ detail, sections }: Call, crates: Crates, results: Results): ReturnType<Shim['read']> {
  const workspace = posix.relative(crates.root, posix.dirname(detail || `${crates.root}/Cargo.toml`));
  const problems: string[] = [];
  const compiled = new Set<string>();
  for (const { detail: selector, text } of sections) {
    for (const [, folder = ''] of text.matchAll(/^ +Compiling \S+ \S+ \((\/.*)\)$/gm)) {
      compiled.add(posix.relative(crates.root, folder) || '.');
    }
    const isBuilt = BUILT.exec(text)?.[1];
    if (isBuilt === 'true') problems.push(...readPrograms(text, workspace, crates, results));
    // Where the whole fails to build and its parts follow, they show which targets are at fault.
    else if (isBuilt && (selector || sections.length === 1)) markUnbuilt(selector, compiled, text, crates, results);
    else if (!isBuilt && !selector) problems.push('cargo test stopped before it built anything. The log says why.');
  }
  return { problem: problems[0] };
}

function markUnbuilt(selector: string, compiled: Set<string>, text: string, crates: Crates, results: Results): void {
  const targets = crates.targets.filter((each) => compiled.has(each.folder) && [each.selector, ''].includes(selector));
  const errors = text.match(/^error.*\n(?:.+\n)*/gm)?.join('\n') ?? '';
  for (const { root, selector: own, hasHarness } of targets) {
    const sign = own === '--doc' ? HAS_EXAMPLE : HAS_TEST;
    const files = modulesOf(root, crates.texts).filter(({ file }) => sign.test(crates.texts.get(file) ?? ''));
    const isTestTarget = own.startsWith('--test') || !hasHarness;
    for (const path of files.length === 0 && isTestTarget ? [root] : files.map(({ file }) => file)) {
      results.markBroken(path);
      results.explain(path, errors.replace(/^\{"reason":.*\n/gm, ''));
    }
  }
}

/** Reads what each test program printed, and returns a problem for each that did not reach its end. */
function readPrograms(text: string, workspace: string, crates: Crates, results: Results): string[] {
  const artifacts = new Map<string, Artifact>();
  for (const [line] of text.matchAll(/^\{"reason":"compiler-artifact".*/gm)) {
    const artifact = Artifact.safeParse(jsonIn(line)).data;
    if (artifact) artifacts.set(posix.basename(artifact.executable), artifact);
  }
  const headings = [...text.matchAll(HEADING)].filter(([, program = '', crate]) => crate || artifacts.has(program));
  return headings.flatMap(({ 1: program = '', 2: crate, index }, number) => {
    const printed = text.slice(index, headings[number + 1]?.index);
    const target = artifacts.get(program)?.target;
    const root = target ? posix.relative(crates.root, target.src_path) : `the examples of ${crate}`;
    const outcomes = target ? readProgram(root, printed, crates) : readDoctests(printed);
    if (!outcomes) return `The tests of ${root} stopped early, by a crash or an exit. The log may say which.`;
    if (target) addTests(outcomes, root, target.kind.includes('test'), printed, crates, results);
    else addDoctests(outcomes, workspace, results);
    return [];
  });
}

function readProgram(root: string, printed: string, { targets }: Crates): Outcome[] | undefined {
  const isHarnessed = targets.find((each) => each.root === root)?.hasHarness;
  if (isHarnessed ?? /^running \d+ tests?$/m.test(printed)) return readLibtest(printed);
  const hasFailed = /^error: test failed, to rerun/m.test(printed);
  return [{ name: PROGRAM, status: hasFailed ? 'failed' : 'passed', output: printed }];
}

function addTests(
  outcomes: Outcome[],
  root: string,
  isTestTarget: boolean,
  printed: string,
  { texts }: Crates,
  results: Results,
): void {
  const modules = modulesOf(root, texts).toSorted((a, b) => b.name.length - a.name.length);
  const ms = Number(/; finished in ([\d.]+)s/.exec(printed)?.[1] ?? 0) * 1000;
  for (const outcome of outcomes) {
    const { file = root, isTestOnly } = modules.find(({ name }) => outcome.name.startsWith(`${name}::`)) ?? {};
    add(file, outcome, results);
    results.addTime(file, ms / outcomes.length);
    if (!isTestTarget && !isTestOnly) results.markInline(file);
  }
}

/** An example is named by its item, and numbered by its place among that item's examples. */
function addDoctests(outcomes: Outcome[], workspace: string, results: Results): void {
  const examples = outcomes.map((outcome) => {
    const [, path = '', item = '', line] = /^(.+?) - (.*?) ?\(line (\d+)\)$/.exec(outcome.name) ?? [];
    return { ...outcome, name: `${item} (doctest)`.trim(), file: posix.join(workspace, path), line: Number(line) };
  });
  for (const example of examples.toSorted((a, b) => a.line - b.line)) {
    add(example.file, example, results);
    if (example.file.endsWith('.rs')) results.markInline(example.file);
  }
}

function add(file: string, { name, status, output }: Outcome, results: Results): void {
  const id = results.idFor(`${file}::${name}`);
  results.add(file, id, status);
  if (status === 'failed') results.explain(id, output);
}
