import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Selection, Suite, SuiteReport } from '../../../shared/formats/suite.ts';
import type { Environment } from '../environments/environment.ts';
import { runnerOf } from '../runners/registry.ts';
import { Results } from '../runners/results.ts';
import type { Attachment, RunnerJob, TestRunner } from '../runners/runner.ts';
import type { Snapshot } from '../system/repository.ts';
import { fromFolder, fromRoot, inFolder, packageIn, selectionIn } from './package.ts';

export interface SuiteJob {
  suite: Pick<Suite, 'command' | 'proposed' | 'folder' | 'runner' | 'junit' | 'seconds' | 'benchmark'>;
  tree: Snapshot;
  selection?: Selection;
  isPart?: boolean;
  watched?: string[];
  /** Give namesakes and failed subtests ids of their own. A task's lists name them as the runner does. */
  isDistinct?: boolean;
  /** Stands in for the runner's own `attach`, to add to what it gives. */
  attach?(job: RunnerJob, runner: TestRunner): Promise<Attachment>;
}

export interface SuiteOptions {
  signal?: AbortSignal;
  onProgress?(done: number, total: number | null, hasFailure: boolean): void;
}

/** Runs a suite's command in a fresh environment that holds `job.tree`, and returns what was reported. */
export async function runSuite(
  place: Environment,
  { suite, tree, selection, isPart, watched, isDistinct, attach = (job, runner) => runner.attach(job) }: SuiteJob,
  { signal, onProgress }: SuiteOptions = {},
): Promise<SuiteReport> {
  const results = new Results((text) => withoutTemporaryPaths(text, place), isDistinct);
  const [runner, { folder }] = [runnerOf(suite), suite];
  const job: RunnerJob = {
    command: await commandOn(tree, suite),
    junit: suite.junit,
    wantsDescriptions: suite.benchmark !== undefined,
    tree: packageIn(tree, folder),
    selection: selectionIn(selection, folder),
    isPart,
    watched: fromFolder(watched, folder),
    place: { root: posix.join(place.root, folder ?? ''), scratch: place.scratch },
    results,
    onProgress: (done, total) => onProgress?.(done, total, results.failures > 0),
  };
  const { command, files, read, env, onChannel, collect } = await attach(job, runner);
  if (files) await place.put(files);
  // A benchmark is graded as its own harness runs it.
  const variables = { ...(!suite.benchmark && { CI: 'true' }), ...env };
  const ran = await place.execute(inFolder(command, folder), {
    onChannel,
    collect,
    env: variables,
    seconds: suite.seconds,
    signal,
  });
  // Some runners print in colour wherever CI is set.
  const log = results.clean(stripVTControlCharacters(ran.log));
  const report: SuiteReport = { end: ran.end, ...read(ran), ...results.toReport(), log, ms: ran.ms };
  // Our reporters have a runner exit 0 on failures that they report, and these may be the limit's work.
  if (ran.ranOutOf && report.files.some(({ failed }) => failed)) report.end = { kind: 'limit', limit: ran.ranOutOf };
  return fromRoot(report, folder);
}

/** A command that was proposed follows the settings of each tree. */
export async function commandOn(tree: Snapshot, suite: SuiteJob['suite']): Promise<string> {
  const { folder, proposed, command } = suite;
  return (proposed && (await runnerOf(suite).recognise(packageIn(tree, folder), proposed === 'plain'))) ?? command;
}

function withoutTemporaryPaths(text: string, { root, scratch }: Environment): string {
  return text
    .replaceAll(`${root}/`, '')
    .replaceAll(root, '.')
    .replaceAll(scratch, '<scratch>')
    .replace(/[^\s'"(=]{0,200}\/pytest-of-[^/\s]+\/pytest-\d+(\/popen-gw\d+)?/g, '<tmp>')
    .replace(/(?<![\w>])\/tmp\/tmp\w{8}\b/g, '<tmp>');
}
