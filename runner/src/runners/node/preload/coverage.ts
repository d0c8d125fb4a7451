import childProcess, { ChildProcess } from 'node:child_process';
import * as fs from 'node:fs';
import type { Debugger, Profiler, Session } from 'node:inspector';
import { type SourceMapPayload, syncBuiltinESMExports } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import threads from 'node:worker_threads';
import { isPreloadHidden } from './hooks.ts';
import { executedIn, mappedLines, plainLines } from './lines.ts';
import { COVERAGE_FILE, type CoverageNote } from './protocol.ts';
import { Run } from './run.ts';
import { ownFile, pathOf, root, settings } from './settings.ts';

/** The files of the project that a script holds, each with its executed lines where they can be told. */
type Traced = [path: string, lines?: number[]][];

/** These load none of the project's code, and counting would slow them. */
const TOOL = /\/node_modules\/(npm|pnpm|yarn|corepack|@yarnpkg|typescript)\//;
/** What these start is a compiler, or a count of the cores. */
const STARTS_HELPERS = /\/node_modules\/(esbuild|tinypool)\//;
const NOT_A_CALLER = /\bnode:|\/patchdesk-reporter\/|<anonymous>\)/;

// Tests replace these with mocks, so they are taken now.
const { appendFileSync, readFileSync } = fs;
const { stringify, parse } = JSON;

const sources = new Set(settings.sources);
const scripts = new Map<string, Debugger.ScriptParsedEventDataType>();
const seen = new Set<string>();
let session: Session | undefined;
let isDebugging = false;

/** Has V8 count what this thread executes from now on. `testFile` is the one test file that it runs, if that is known. */
export function startCoverage(program: string, testFile?: string): void {
  if (!settings.sources || TOOL.test(program)) return;
  try {
    const opened: Session = new (require('node:inspector').Session)();
    opened.connect();
    session = opened;
  } catch {
    // `node --test` has no inspector where it only starts the files' processes.
    if (!process.execArgv.includes('--test')) write({ kind: 'unseen' });
    return;
  }
  session.on('Debugger.scriptParsed', ({ params }) => scripts.set(params.scriptId, params));
  ask('Profiler.enable');
  ask('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  process.on('exit', () => takeCoverage(testFile));
  watchStarts();
}

/**
 * Writes down what ran since the last time. Where test files share their modules, what a module does as it loads
 * belongs to all of them, and not to the one that happened to load it.
 */
export function takeCoverage(testFile?: string, sharesModules = false): void {
  if (!session) return;
  try {
    const { result } = ask<{ result: Profiler.ScriptCoverage[] }>('Profiler.takePreciseCoverage');
    for (const script of result) {
      const own = projectPath(script.url);
      const isShared = sharesModules && !seen.has(script.scriptId);
      const file = testFile && !isShared ? pathOf(testFile) : undefined;
      seen.add(script.scriptId);
      for (const [path, lines] of own ? readScript(script, own) : []) {
        write(lines ? { kind: 'lines', path, lines, file } : { kind: 'unmapped', path });
      }
    }
  } catch {
    // A test may have mocked what this needs.
    noteUnseen();
  }
}

/** Says that code may have run where it is not counted. */
export function noteUnseen(): void {
  if (session) write({ kind: 'unseen' });
}

function readScript({ scriptId, functions }: Profiler.ScriptCoverage, path: string): Traced {
  if (!isDebugging) {
    ask('Debugger.enable');
    ask('Debugger.setSkipAllPauses', { skip: true });
    isDebugging = true;
  }
  const { scriptSource } = ask<{ scriptSource: string }>('Debugger.getScriptSource', { scriptId });
  const executed = executedIn(scriptSource, functions);
  const plain = sources.has(path) && plainLines(scriptSource, executed, textOf(path));
  if (plain) return [[path, plain]];
  const { sourceMapURL, startColumn = 0 } = scripts.get(scriptId) ?? {};
  const map = sourceMapURL && readMap(sourceMapURL, join(root, path));
  if (!map) return [[path]];
  const { payload, folder } = map;
  // Tools differ in what a name in the map is relative to. A file that was compiled in place needs none.
  const isInPlace = payload.sources.length === 1 && sources.has(path);
  const paths = payload.sources.map((name) =>
    isInPlace ? path : pathOf(name.startsWith('file:') ? name : resolve(folder, payload.sourceRoot ?? '', name)),
  );
  const traced: Traced = sources.has(path) && !paths.includes(path) ? [[path]] : [];
  if (!paths.some((each) => sources.has(each))) return traced;
  const found = mappedLines(scriptSource, executed, payload, -startColumn);
  for (const [index, source] of paths.entries()) {
    if (!sources.has(source)) continue;
    const held = payload.sourcesContent?.[index];
    const isCurrent = !held || withoutMark(held) === textOf(source);
    traced.push(isCurrent ? [source, [...(found.get(payload.sources[index] as string) ?? [])]] : [source]);
  }
  return traced;
}

function readMap(url: string, script: string): { payload: SourceMapPayload; folder: string } | undefined {
  const inline = /^data:[^,]*;base64,(.*)/.exec(url)?.[1];
  const file = inline ? script : resolve(dirname(script), url);
  try {
    const payload = parse(`${inline ? Buffer.from(inline, 'base64') : readFileSync(file)}`);
    return payload.sources?.length ? { payload, folder: dirname(file) } : undefined;
  } catch {
    // A build may name a map that it did not write.
    return undefined;
  }
}

/** A program or a thread that a test starts may run the project's code, and may be killed before it can say so. */
function watchStarts(): void {
  const noteStart = (): void => {
    const trace: { stack?: string } = {};
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 50;
    Error.captureStackTrace(trace);
    Error.stackTraceLimit = stackTraceLimit;
    const frames = `${trace.stack}`.split('\n');
    if (STARTS_HELPERS.test(frames.slice(1).find((frame) => !NOT_A_CALLER.test(frame)) ?? '')) return;
    const isByProject = frames.some((frame) => frame.includes(`${root}/`) && !frame.includes('/node_modules/'));
    if (isPreloadHidden() || (isByProject && !Run.isFree)) noteUnseen();
  };
  const watch = (owner: object, name: string): void => {
    const handler: ProxyHandler<() => unknown> = {
      apply(...values) {
        noteStart();
        return Reflect.apply(...values);
      },
      construct(...values) {
        noteStart();
        return Reflect.construct(...values);
      },
    };
    Reflect.set(owner, name, new Proxy(Reflect.get(owner, name), handler));
  };
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) watch(childProcess, name);
  watch(ChildProcess.prototype, 'spawn');
  watch(threads, 'Worker');
  syncBuiltinESMExports();
}

function projectPath(url: string): string | undefined {
  const file = url.startsWith('file:') ? fileURLToPath(url) : url.replace(/\?.*/, '');
  return file.startsWith(`${root}/`) && !file.includes('/node_modules/', root.length) ? pathOf(file) : undefined;
}

const withoutMark = (text: string): string => text.replace(/^\uFEFF/, '');
const textOf = (path: string): string => withoutMark(readFileSync(join(root, path), 'utf8'));

function write(note: CoverageNote): void {
  try {
    appendFileSync(ownFile(COVERAGE_FILE), `${stringify(note)}\n`);
  } catch {
    // A test has left the file system mocked, and an error here would fail it.
  }
}

/** A session with its own thread answers at once. */
function ask<Answer>(method: string, parameters?: object): Answer {
  let answer: { error: Error | null; value?: object } | undefined;
  session?.post(method, parameters, (error, value) => {
    answer = { error, value };
  });
  if (!answer || answer.error) throw answer?.error;
  return answer.value as Answer;
}
