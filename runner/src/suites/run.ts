import { hash, randomBytes } from 'node:crypto';
import { posix } from 'node:path';
import { canonicalJson } from '../../../shared/digest.ts';
import type { Selection, Suite, SuiteReport } from '../../../shared/formats/suite.ts';
import type { CommandResult, Environment } from '../environments/environment.ts';
import { ChannelReader } from '../runners/channel.ts';
import { readJunit } from '../runners/junit-xml.ts';
import { pythonLayout } from '../runners/python/layout.ts';
import { type Heard, Results } from '../runners/results.ts';
import { pythonSources } from '../system/installation.ts';
import type { Snapshot } from '../system/repository.ts';

/** Raise it when the readers would make another report of the same run. Cached results depend on it. */
const READER_VERSION = 1;

export interface SuiteJob {
  suite: Pick<Suite, 'command' | 'junit' | 'seconds' | 'benchmark'>;
  tree: Snapshot;
  selection?: Selection;
}

export interface SuiteOptions {
  signal?: AbortSignal;
  onProgress?(done: number, total: number | null): void;
}

export function reporterDigest(): string {
  return hash('sha256', canonicalJson({ version: READER_VERSION, sources: pythonSources('reporters') }));
}

/** Runs a suite's command in a fresh environment that holds `job.tree`, and returns what was reported. */
export async function runSuite(
  environment: Environment,
  job: SuiteJob,
  options: SuiteOptions = {},
): Promise<SuiteReport> {
  const results = new Results((text) => withoutTemporaryPaths(text, environment));
  const { ran, heard } = job.suite.junit
    ? await runWithJunit(environment, job, posix.normalize(job.suite.junit), results, options)
    : await runWithReporters(environment, job, results, options);
  return { end: ran.end, ...heard, ...results.toReport(), log: results.clean(ran.log), ms: ran.ms };
}

interface Execution {
  ran: Omit<CommandResult, 'files'>;
  heard: Heard;
}

async function runWithReporters(
  environment: Environment,
  { suite, tree, selection = {} }: SuiteJob,
  results: Results,
  { signal, onProgress }: SuiteOptions,
): Promise<Execution> {
  const { importRoots, ...layout } = await pythonLayout(tree);
  const [mark, control] = [randomBytes(8).toString('hex'), randomBytes(6).toString('hex')];
  const folder = `${environment.scratch}/reporters`;
  const wantsDescriptions = suite.benchmark !== undefined;
  const settings = JSON.stringify({ mark, control, root: environment.root, selection, wantsDescriptions, ...layout });
  const files = { ...pythonSources('reporters'), '_patchdesk_reporters/settings.json': settings };
  await environment.put(Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text])));

  const reader = new ChannelReader(mark, results, onProgress);
  const ran = await environment.execute(withPythonPath(suite.command), {
    seconds: suite.seconds,
    signal,
    env: { PATCHDESK_PYTHONPATH: folder, PATCHDESK_IMPORT_ROOTS: searchPath(environment, importRoots) },
    onChannel: (bytes) => reader.take(bytes),
  });
  const end = reader.isFlooded ? ({ kind: 'limit', limit: 'output' } as const) : ran.end;
  return { ran: { ...ran, end }, heard: reader.heard(end.kind !== 'exited') };
}

async function runWithJunit(
  environment: Environment,
  { suite, tree }: SuiteJob,
  name: string,
  results: Results,
  { signal }: SuiteOptions,
): Promise<Execution> {
  const isLinked = tree.entries.some(({ path, mode }) => mode === '120000' && name.startsWith(`${path}/`));
  if (isLinked || /^(\/|\.\.(\/|$))/.test(name)) {
    const problem = `The JUnit file ${name} is behind a link or outside the project. Name a plain path in the project.`;
    const ran = { end: { kind: 'exited', code: 1 }, log: '', ms: 0 } as const;
    return { ran, heard: { reporter: null, finished: false, control: null, problem } };
  }
  const path = `${environment.root}/${name}`;
  const { importRoots } = await pythonLayout(tree);
  const prepare = 'rm -f -- "$PATCHDESK_JUNIT" && mkdir -p -- "$(dirname -- "$PATCHDESK_JUNIT")" || exit';
  const ran = await environment.execute(`${prepare}\n${withPythonPath(suite.command)}`, {
    seconds: suite.seconds,
    signal,
    env: { PATCHDESK_JUNIT: path, PATCHDESK_PYTHONPATH: searchPath(environment, importRoots) },
    collect: [path],
  });
  const project = { root: environment.root, files: new Set(tree.entries.map((entry) => entry.path)) };
  const heard = readJunit(name, ran.files.get(path), project, results);
  if (ran.end.kind === 'exited') return { ran, heard };
  const problem = 'The command was stopped. Mend what hangs or grows, or allow the suite more.';
  return { ran, heard: { ...heard, finished: false, problem } };
}

function searchPath({ root }: Environment, folders: string[]): string {
  return folders.map((folder) => posix.join(root, folder)).join(':');
}

/** Puts ours at the front of PYTHONPATH, also where the command sets it, as in `PYTHONPATH=src pytest`. */
function withPythonPath(command: string): string {
  const kept = command.replace(/(?<![\w$])PYTHONPATH=/g, () => 'PYTHONPATH="$PATCHDESK_PYTHONPATH":');
  return `export PYTHONPATH="$PATCHDESK_PYTHONPATH\${PYTHONPATH:+:$PYTHONPATH}"\n${kept}`;
}

function withoutTemporaryPaths(text: string, { root, scratch }: Environment): string {
  return text
    .replaceAll(`${root}/`, '')
    .replaceAll(root, '.')
    .replaceAll(scratch, '<scratch>')
    .replace(/[^\s'"(=]{0,200}\/pytest-of-[^/\s]+\/pytest-\d+(\/popen-gw\d+)?/g, '<tmp>')
    .replace(/(?<![\w>])\/tmp\/tmp\w{8}\b/g, '<tmp>');
}
