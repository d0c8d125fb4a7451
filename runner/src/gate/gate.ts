import { Rejection } from '../../../shared/derive/rejection.ts';
import type { Change, ChangeOutcome } from '../../../shared/formats/change.ts';
import { analysisOn } from '../analysis/options.ts';
import { runnerOf } from '../runners/registry.ts';
import { openSandbox } from '../sandbox/open.ts';
import { environmentsOf, SandboxError } from '../sandbox/sandbox.ts';
import { packageIn } from '../suites/package.ts';
import { SuiteProject } from '../suites/project.ts';
import { notify, reportingTo } from '../system/events.ts';
import { newRecordId } from '../system/ids.ts';
import { VERSION } from '../system/installation.ts';
import { Repository } from '../system/repository.ts';
import { type Compared, compare } from './compare.ts';
import type { GateControls, GateOptions } from './options.ts';
import { type ChangeTerms, type ReadChange, readChange } from './read.ts';

/** `change` is the record of what ran. Where no test could run there is none, and `detail` says why. */
export type GateResult =
  | { outcome: ChangeOutcome; reason: string; change: Change }
  | { outcome: 'rejected' | 'error'; reason: string; change: null; terms: ChangeTerms; detail: string };

/** Gates a change by its project's own tests. Throws `InputError` for a repository or settings that cannot be read. */
export function gate(options: GateOptions, controls: GateControls = {}): Promise<GateResult> {
  return reportingTo(controls.onProgress, async (): Promise<GateResult> => {
    controls.signal?.throwIfAborted();
    const read = await readChange(options);
    try {
      const first = await tryChange(read, options, controls);
      const plain = await withPlainCommand(read, first);
      const change = plain ? await tryChange(plain, options, controls) : first;
      return { outcome: change.findings.outcome, reason: change.findings.reason, change };
    } catch (error) {
      controls.signal?.throwIfAborted();
      if (!(error instanceof Rejection || error instanceof SandboxError)) throw error;
      const outcome = error instanceof Rejection ? 'rejected' : 'error';
      return { outcome, reason: error.reason, change: null, terms: read.terms, detail: error.message };
    }
  });
}

/** An environment that we did not install may lack the coverage tool or the linter that the project's command calls. */
async function withPlainCommand(
  read: ReadChange,
  { findings, runtime, suite, trees }: Change,
): Promise<ReadChange | undefined> {
  const isOwnInstall = runtime.sandbox !== 'host' && suite.environment.image === undefined;
  if (!suite.proposed || isOwnInstall || findings.reason !== 'start-unfinished') return undefined;
  const base = await (await Repository.open(read.top)).snapshot(trees.base);
  const command = await runnerOf(suite).recognise(packageIn(base, suite.folder), true);
  if (!command || command === suite.command) return undefined;
  notify(`That does not start here. Running only its tests, with: ${command}`);
  return { ...read, terms: { ...read.terms, suite: { ...suite, command, proposed: 'plain' } } };
}

async function tryChange(read: ReadChange, options: GateOptions, controls: GateControls): Promise<Change> {
  const { terms, top, baseTree, headTree } = read;
  const { signal } = controls;
  const [id, startedAt] = [newRecordId(), new Date().toISOString()];
  const project = await SuiteProject.ofTree(await Repository.open(top), baseTree, terms.exclude);
  const { tree: head, ...diff } = await project.describe(headTree);
  const sandbox = await openSandbox(options);
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= sandbox.close());
  // An image that is being built ends only with its sandbox.
  const onAbort = (): void => void close().catch(() => {});
  signal?.addEventListener('abort', onAbort);
  try {
    signal?.throwIfAborted();
    const toChange = (tried: Compared): Change => {
      const times = { startedAt, finishedAt: new Date().toISOString() };
      return { id, ...terms, runner: VERSION, ...times, diff, ...tried };
    };
    const tried = await compare({
      terms,
      project,
      head,
      environments: environmentsOf(sandbox),
      jobs: sandbox.jobs,
      cache: options.cache,
      split: options.jobs,
      analysis: analysisOn(sandbox, options),
      onPass: (passed) => controls.onPass?.(toChange(passed)),
      signal,
      mayInstall: async (files) =>
        sandbox.name !== 'host' &&
        (options.installFromPatch ?? (!options.assumeInstalled && (await controls.mayInstall?.(files)) === true)),
    });
    signal?.throwIfAborted();
    return toChange(tried);
  } finally {
    signal?.removeEventListener('abort', onAbort);
    await close();
  }
}
