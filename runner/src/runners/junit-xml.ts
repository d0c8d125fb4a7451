import { posix } from 'node:path';
import { parseXml, XmlElement } from '@rgrove/parse-xml';
import type { TestStatus } from '../../../shared/formats/suite.ts';
import { messageOf } from '../../../shared/text.ts';
import type { Results } from './results.ts';
import type { Heard } from './runner.ts';

/** The names under which Go's converters report a package that did not build or start. */
const GO_PACKAGE_FAILURE = /^(TestMain|\[(build|setup) failed\]|Failure)$/;
const TERMINAL_CODES = new RegExp(`${'\x1b'}\\[[0-9;]*m|[^\\P{Cc}\\t\\n\\r]`, 'gu');

export interface Case {
  element: XmlElement;
  /** The names of the suites around it, outermost first. */
  suites: string[];
  file: string | undefined;
}

/** The test cases of a JUnit file, or why it cannot be read. */
export function casesOf(name: string, text: string): { cases: Case[] } | { problem: string } {
  let top: XmlElement | null;
  try {
    // node:test copies a failure's colour codes into the file, though XML forbids them.
    top = parseXml(text.replace(TERMINAL_CODES, '')).root;
  } catch (error) {
    const cause = messageOf(error).split('\n')[0];
    return {
      problem: `${name} is not well-formed XML: ${cause}. Let the runner finish, and let nothing else write there.`,
    };
  }
  if (top?.name === 'testsuites' || top?.name === 'testsuite') return { cases: [...casesIn(top, [], undefined)] };
  return { problem: `${name} is not JUnit XML: it starts with <${top?.name}>. Choose the runner's JUnit reporter.` };
}

/** Reads JUnit files, by their names, into `results`. `files` are the project's paths, and `root` is where its copy stood. */
export function readJunit(
  reports: Map<string, string>,
  project: { root: string; files: Set<string> },
  results: Results,
): Heard {
  const local = (text: string) => text.replaceAll(`file://${project.root}/`, '').replaceAll(`${project.root}/`, '');
  const isGo = [...project.files].some((path) => path.endsWith('_test.go'));
  for (const [name, text] of reports) {
    const read = casesOf(name, text);
    if ('problem' in read) return { reporter: null, finished: false, control: null, ...read };
    for (const each of read.cases) addCase(each, local, { ...project, isGo }, results);
  }
  return { reporter: 'junit', finished: true, control: null };
}

function childrenOf(element: XmlElement, ...names: string[]): XmlElement[] {
  return element.children.filter((child) => child instanceof XmlElement).filter(({ name }) => names.includes(name));
}

function* casesIn(element: XmlElement, around: string[], outerFile: string | undefined): Generator<Case> {
  const { name, file = outerFile } = element.attributes;
  const suites = element.name === 'testsuite' && name ? [...around, name] : around;
  for (const child of childrenOf(element, 'testsuite', 'testcase')) {
    if (child.name === 'testsuite') yield* casesIn(child, suites, file);
    else yield { element: child, suites, file: child.attributes.file ?? file };
  }
  // An error of the suite itself, such as a failed hook, stands as a test under the suite's name.
  if (childrenOf(element, 'error', 'failure').length > 0) yield { element, suites: around, file };
}

export function failureOf(element: XmlElement): string {
  const failures = childrenOf(element, 'failure', 'error');
  return failures.map((each) => each.text.trim() || each.attributes.message || '').join('\n\n');
}

/** A test that passed on a retry has a `flakyFailure` and no `failure`, and its runner counts it as passed. */
export function statusOf(element: XmlElement): TestStatus {
  const [skipped] = childrenOf(element, 'skipped');
  const hasFailed = childrenOf(element, 'failure', 'error').length > 0;
  if (skipped?.attributes.type === 'todo' && hasFailed) return 'xfailed';
  if (hasFailed) return 'failed';
  if (skipped) return skipped.attributes.type === 'pytest.xfail' ? 'xfailed' : 'skipped';
  return /^(notrun|skipped|disabled)$/.test(element.attributes.status ?? '') ? 'skipped' : 'passed';
}

/** pytest names a test's place as `tests.test_net.TestFloor`. */
function pythonPlace(dotted: string, files: Set<string>): { path: string; classes: string[] } | undefined {
  const parts = dotted.split('.');
  for (let length = parts.length; length > 0; length--) {
    const path = `${parts.slice(0, length).join('/')}.py`;
    if (files.has(path)) return { path, classes: parts.slice(length) };
  }
  return undefined;
}

function addCase(
  found: Case,
  local: (text: string) => string,
  { files, isGo }: { files: Set<string>; isGo: boolean },
  results: Results,
): void {
  const { element } = found;
  const name = local(element.attributes.name ?? '').trim();
  const classname = local(element.attributes.classname ?? '').trim();
  const suites = found.suites.map(local);
  const python = pythonPlace(classname || name, files);
  const named = [local(found.file ?? ''), classname, ...suites, name].map((each) => posix.normalize(each));
  const path = python?.path ?? named.find((each) => files.has(each)) ?? '';
  // Runners repeat the file, the suite or the name as the class, and node:test calls every class "test".
  const groups = python?.classes ?? [
    ...suites,
    ...(classname === 'test' || suites.includes(classname) ? [] : [classname]),
  ];
  const id = [path, ...groups.filter((group) => group && group !== path && group !== name), name].filter(Boolean);

  const status = statusOf(element);
  const isFile = path !== '' && (name === path || (python !== undefined && !classname));
  const isPackage = !path && GO_PACKAGE_FAILURE.test(name) && status === 'failed';
  // Go names no file. A package takes its place, so that one which does not build accounts for its tests.
  const place = path || (isGo || isPackage ? classname || suites.join('::') : '');
  const key = isFile || isPackage ? place : results.idFor(id.join('::'));
  const failures = childrenOf(element, 'failure', 'error');
  if (status === 'failed') results.explain(key, failureOf(element));
  if (status === 'failed' && (isFile || isPackage)) results.markBroken(key);
  // node:test reports a file that exits before its tests as one passing test.
  else if (!isFile) results.add(place, key, status, failures[0]?.attributes.message);
  results.addTime(place, Math.max(Number(element.attributes.time) * 1000 || 0, 0));
}
