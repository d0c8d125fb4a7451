import type { ChildProcess } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { runControl } from './control.ts';
import { addPreload, beforeSpawn, hidePreload, type Start, setVariable, variableIn } from './hooks.ts';
import { isFileEvent, type Listener, listenToTests, TestEvents } from './node-test-events.ts';
import { isExitCalledBy, TEST_FILE } from './node-test-file.ts';
import { NOTES, type Result, Run, readNotes } from './run.ts';
import { chosenNames, OUTSIDE, selectsFile, titlePattern, WHOLE_FILE } from './selection.ts';
import { pathOf } from './settings.ts';

const STDERR_LENGTH = 3000;

/** What the process of a test file leaves when it ends. */
interface FileNote {
  results: Omit<Result, 'path'>[];
  hasEnded: boolean;
  uncaught: string;
}

/** Joins `node --test`, a program such as borp that calls `run()`, or a test file that is run by itself. */
export function joinNodeTest(program: string): void {
  listenToTests((first) => {
    const run = Run.claim('node:test');
    if (!run) return undefined;
    const isOneProcess = /isolation[= ]none/.test(process.execArgv.join(' '));
    const startsFiles = !isOneProcess && (process.execArgv.includes('--test') || isFileEvent(first));
    return startsFiles ? followFiles(run) : followOwnTests(run, isOneProcess ? undefined : program);
  });
}

function followOwnTests(run: Run, program: string | undefined): Listener {
  const events = new TestEvents((result, { file }) => {
    // Without a program of its own, each test belongs to the file that declares it.
    const home = program ?? file;
    run.report({ ...result, path: home ? pathOf(home) : '' });
  });
  hidePreload();
  process.on('exit', () => {
    runControl();
    run.release(events.hasEnded || (events.pending === 0 && program !== undefined && isExitCalledBy(program)));
  });
  return events.hear;
}

function followFiles(run: Run): Listener {
  let [started, running, hasEnded] = [0, 0, false];
  beforeSpawn((start, child) => {
    if (variableIn(start, 'NODE_TEST_CONTEXT') === undefined) return;
    const file = resolve(start.cwd ?? '', start.args.slice(1).find(isTestPath(start)) ?? '');
    if (!selectsFile(pathOf(file))) return void Object.assign(start, { file: 'true', args: ['true'] });
    const notes = `${run.notes}-${started++}`;
    start.args.splice(1, 0, ...nameFlags(file));
    addPreload(start);
    setVariable(start, NOTES, notes);
    setVariable(start, TEST_FILE, file);
    running++;
    afterEnd(child, (hasFailed, stderr) => {
      reportFile(run, file, notes, hasFailed, stderr);
      running--;
    });
  });
  process.on('exit', () => run.release(hasEnded && running === 0));
  return (type, { message }) => {
    hasEnded ||= type === 'test:diagnostic' && /^duration_ms /.test(message ?? '');
  };
}

/** The file comes last, unless `run()` was given arguments for it. */
function isTestPath({ args }: Start): (word: string) => boolean {
  const last = [...args].reverse().find((word) => !word.startsWith('-') && /\.[cm]?[jt]sx?$/.test(word));
  return (word) => word === (last ?? args[args.length - 1]);
}

function afterEnd(child: ChildProcess, done: (hasFailed: boolean, stderr: string) => void): void {
  let stderr = '';
  child.once('spawn', () => {
    child.stderr?.on('data', (bytes) => {
      stderr = `${stderr}${bytes}`.slice(-STDERR_LENGTH);
    });
  });
  child.once('exit', (code) => done(code !== 0, stderr));
}

/** A subtest runs only if the tests around it are chosen too. A suite need not be, and would bring all its tests. */
function nameFlags(file: string): string[] {
  const names = chosenNames(pathOf(file));
  if (!names) return [];
  const hasSubtests = /\w\.test\(\s*['"`]/.test(readFileSync(file, 'utf8'));
  const titles = names.flatMap((name) => {
    const parts = name.split('::');
    // A title may hold the separator itself.
    const spans = parts.map((_, index) => parts.slice(index).join('::'));
    return hasSubtests ? [...parts, ...spans] : spans;
  });
  return [`--test-name-pattern=/^(?:${titles.map(titlePattern).join('|')})$/`];
}

function reportFile(run: Run, file: string, notes: string, hasFailed: boolean, stderr: string): void {
  const path = pathOf(file);
  const messages = readNotes(notes);
  for (const message of messages.filter(({ kind }) => kind !== 'file')) run.send(message);
  const last = messages.find(({ kind }) => kind === 'file') as FileNote | undefined;
  const { results = [], hasEnded = false, uncaught = '' } = last ?? {};
  for (const result of results) run.report({ ...result, path });
  const isExplained = results.some(({ status }) => status === 'failed');
  const error = uncaught || stderr || `The process ${hasEnded ? 'ended with an error' : 'ended before its tests did'}.`;
  // A plain script is one test, which passes by its exit status.
  const isScript = results.length === 0 && !readFileSync(file, 'utf8').includes('node:test');
  if (!hasEnded) run.broken(path, error);
  else if (hasFailed && !isExplained)
    run.report({ path, titles: [isScript ? WHOLE_FILE : OUTSIDE], status: 'failed', error });
  else if (isScript && !chosenNames(path)) run.report({ path, titles: [WHOLE_FILE], status: 'passed' });
}
