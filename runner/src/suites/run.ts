import type { Selection, Suite, SuiteReport } from '../../../shared/formats/suite.ts';
import type { Environment } from '../environments/environment.ts';
import { runnerOf } from '../runners/registry.ts';
import { Results } from '../runners/results.ts';
import type { Snapshot } from '../system/repository.ts';

export interface SuiteJob {
  suite: Pick<Suite, 'command' | 'runner' | 'junit' | 'seconds' | 'benchmark'>;
  tree: Snapshot;
  selection?: Selection;
  watched?: string[];
  /** Give namesakes and failed subtests ids of their own. A task's lists name them as the runner does. */
  isDistinct?: boolean;
}

export interface SuiteOptions {
  signal?: AbortSignal;
  onProgress?(done: number, total: number | null): void;
}

/** Runs a suite's command in a fresh environment that holds `job.tree`, and returns what was reported. */
export async function runSuite(
  place: Environment,
  { suite, tree, selection, watched, isDistinct }: SuiteJob,
  { signal, onProgress }: SuiteOptions = {},
): Promise<SuiteReport> {
  const results = new Results((text) => withoutTemporaryPaths(text, place), isDistinct);
  const { command, files, read, env, ...options } = await runnerOf(suite).attach({
    command: suite.command,
    junit: suite.junit,
    wantsDescriptions: suite.benchmark !== undefined,
    tree,
    selection,
    watched,
    place,
    results,
    onProgress,
  });
  if (files) await place.put(files);
  // A benchmark is graded as its own harness runs it.
  const variables = { ...(!suite.benchmark && { CI: 'true' }), ...env };
  const ran = await place.execute(command, { ...options, env: variables, seconds: suite.seconds, signal });
  return { end: ran.end, ...read(ran), ...results.toReport(), log: results.clean(ran.log), ms: ran.ms };
}

function withoutTemporaryPaths(text: string, { root, scratch }: Environment): string {
  return text
    .replaceAll(`${root}/`, '')
    .replaceAll(root, '.')
    .replaceAll(scratch, '<scratch>')
    .replace(/[^\s'"(=]{0,200}\/pytest-of-[^/\s]+\/pytest-\d+(\/popen-gw\d+)?/g, '<tmp>')
    .replace(/(?<![\w>])\/tmp\/tmp\w{8}\b/g, '<tmp>');
}
