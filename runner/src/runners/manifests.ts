import { basename } from 'node:path';
import * as z from 'zod/mini';
import { canonicalJson } from '../../../shared/digest.ts';
import { jsonIn, toPlainText } from '../../../shared/text.ts';
import { graftPom } from './maven/pom.ts';

/** Gives a manifest's `text` the settings for tests that `other` has. It returns `text` itself if they are the same. */
type Graft = (text: string, other: string) => string;

const TEST_SCRIPT = /^(pre|post)?test\b/;
const STARTS_SCRIPTS = /\b(p?npm|yarn|bun|run-[sp])\b|\bnode --run\b/;
const RUNNER_AND_MORE = /(^|[\s&;])(vitest|jest|_?mocha|ava|borp|node|tsx|p?npm|yarn|run-s)(?![\w./-])[^\n]*&&/m;
const MAY_STOP_EARLY = /(^|[\s&;])((ba)?sh|make|just|run-s|npm-run-all2?|\S+\.sh|set -\w*e\w*)(\s|;|$)/m;
const BUILD_SCRIPT = /build|compile|bundle|generate|prepare|clean/;
/** Some projects keep a comment among their scripts, as a list of lines. */
const Scripts = z.object({ scripts: z.record(z.string(), z.catch(z.string(), '')) });
const TEST_KEYS = ['jest', 'mocha', 'ava', 'c8', 'nyc'];

const GRAFTS: Record<string, Graft> = {
  'pyproject.toml': sections(
    /^\s*\[+\s*tool\s*\.\s*["']?(pytest|coverage|tox|hatch\.envs\.[\w-]+\.scripts|pdm\.scripts)\b/,
  ),
  'setup.cfg': sections(/^\[((tool:)?pytest\]|coverage:)/),
  'package.json': graftPackage,
  'Cargo.toml': sections(/^\s*\[+\s*(test\s*\]|profile\.test\b)/),
  'pom.xml': graftPom,
};

/** Whether a file holds the runner's settings among the project's others. */
export function isManifest(path: string): boolean {
  return Object.hasOwn(GRAFTS, basename(path));
}

/** One version of a manifest with the runner's settings of another. One that cannot be parsed is replaced whole. */
export function withTestSettingsOf(path: string, text: string, other: string): string {
  try {
    return GRAFTS[basename(path)]?.(text, other) ?? text;
  } catch {
    return other;
  }
}

function sections(header: RegExp): Graft {
  const split = (text: string): string[] => toPlainText(text).split(/^(?=\[+[\w .:"'(),=*-]+\]+\s*(?:#.*)?$)/m);
  const meaningOf = (parts: string[]): string =>
    parts
      .join('\n')
      .replace(/^\s*(#.*)?\n/gm, '')
      .trim();
  return (text, other) => {
    const [own = [], wanted = []] = [text, other].map((each) => split(each).filter((part) => header.test(part)));
    const rest = split(text).filter((part) => !header.test(part));
    // TOML can also set them by dotted keys, in no section of their own.
    const dotted = (each: string): string =>
      String(each.match(/^\s*(tool\s*[.=].*)?["']?\bpytest["']?\s*(\.|=\s*\{(?!\s*version)).*/gm));
    if (dotted(text) !== dotted(other)) return other;
    return meaningOf(own) === meaningOf(wanted) ? text : [...rest, ...wanted].join('\n');
  };
}

function graftPackage(text: string, other: string): string {
  const [own, wanted] = [text, other].map((each) => JSON.parse(toPlainText(each) || '{}'));
  const names = new Set([text, other].flatMap((each) => [...testScriptsIn(each).keys()]));
  const scripts = (manifest: { scripts?: object }, isWanted: boolean): [string, unknown][] =>
    Object.entries(manifest.scripts ?? {}).filter(([name]) => names.has(name) === isWanted);
  const grafted = {
    ...own,
    ...Object.fromEntries(TEST_KEYS.map((key) => [key, wanted[key]])),
    scripts: Object.fromEntries([...scripts(own, false), ...scripts(wanted, true)]),
  };
  return canonicalJson(grafted) === canonicalJson({ scripts: {}, ...own }) ? text : JSON.stringify(grafted, null, 2);
}

export function packageScriptsIn(manifest: string): Record<string, string> {
  return Scripts.safeParse(jsonIn(toPlainText(manifest))).data?.scripts ?? {};
}

/** The test scripts of a package.json, and those that they or the command start, but for builds. */
function testScriptsIn(manifest: string, command = ''): Map<string, string> {
  const all = Object.entries(packageScriptsIn(manifest));
  const found = new Map(all.filter(([name]) => TEST_SCRIPT.test(name)));
  const follow = (script: string): void => {
    const steps = script.split(/[;&|]+/).filter((step) => STARTS_SCRIPTS.test(step));
    const words = steps.join(' ').split(/[\s'"]+/);
    for (const [name, text] of all) {
      if (words.includes(name) && !BUILD_SCRIPT.test(name)) found.set(name, text);
    }
  };
  follow(command);
  for (const script of found.values()) follow(script);
  return found;
}

/** The shell text that a command may run: itself, and the test scripts of the manifest where it starts one. */
export function expandCommand(command: string, manifest: string): string {
  return STARTS_SCRIPTS.test(command) ? [command, ...testScriptsIn(manifest, command).values()].join('\n') : command;
}

/** Whether a step may follow a test runner, and run only if that exits 0. */
export function hasLaterSteps(command: string, manifest: string): boolean {
  const text = expandCommand(command, manifest);
  return RUNNER_AND_MORE.test(text) || MAY_STOP_EARLY.test(text) || testScriptsIn(manifest).has('posttest');
}

const INTERPRETER = /^(.*\/)?(node|tsx|ts-node|python[\d.]*|sh|bash|env|exec|c8|nyc|npx|cross-env|uv|poetry|run)$/;
const NAMES_SETTINGS = /^(--config|--require|--import|--file|-c|-r)$/;

/** The files that a command runs, or takes its settings from. Those that it only names may be the code itself. */
export function scriptsOf(shellText: string): string[] {
  return shellText.split(/[\n;&|()]+/).flatMap((step) => {
    const words = step
      .replace(/(--\w+)=/g, '$1 ')
      .split(/[\s'"]+/)
      .filter((word) => word && !/^\w+=/.test(word));
    const settings = words.filter((_, index) => NAMES_SETTINGS.test(words[index - 1] ?? ''));
    const program =
      words.find((word) => !INTERPRETER.test(word) && !word.startsWith('-') && !settings.includes(word)) ?? '';
    return [program === 'make' ? 'Makefile' : program, ...settings].map((word) => word.replace(/^\.\//, ''));
  });
}
