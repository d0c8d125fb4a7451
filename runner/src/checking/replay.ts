import pLimit from 'p-limit';
import { sumOf } from '../../../shared/collections.ts';
import type { Problem } from '../../../shared/evidence/problems.ts';
import type { BundleReport } from '../../../shared/evidence/reports.ts';
import type { Files } from '../../../shared/formats/common.ts';
import type { Runtime } from '../../../shared/formats/observation.ts';
import type { Receipt } from '../../../shared/formats/receipt.ts';
import type { Execution, Status } from '../../../shared/formats/result.ts';
import type { Run } from '../../../shared/formats/run.ts';
import { knownChecks, type Task } from '../../../shared/formats/task.ts';
import { plural } from '../../../shared/text.ts';
import { callsOf, type Sandbox } from '../sandbox/sandbox.ts';
import { notify, startProgress } from '../system/events.ts';
import { VERSION } from '../system/installation.ts';
import { executeChecks } from './execute.ts';
import { describeRuntimeChanges, runtimeChanges } from './runtime-changes.ts';

export type SourceOf = (task: Task) => string | undefined;

type Difference = Receipt['differences'][number];

/** Executes recorded runs again. It calls no model. */
export class Replayer {
  /** Runs of one task share their starting code, which is executed once. */
  private readonly starts = new Map<string, Promise<Execution>>();

  /** `sourceOf` says where a suite run's repository is. */
  constructor(
    private readonly sandbox: Sandbox,
    private readonly sourceOf: SourceOf,
  ) {}

  async replay(run: Run, bundle: string): Promise<Receipt> {
    const recorded = [{ number: 0, proposal: { files: {} }, execution: run.start }, ...run.attempts].flatMap(
      ({ number, proposal, execution }) => (proposal && execution ? { number, files: proposal.files, execution } : []),
    );
    const suite =
      run.task.terms.suite &&
      (await (await import('./suite/replay.ts')).replaySuite(run, this.sourceOf(run.task), this.sandbox));
    const runtime = suite
      ? ((suite.get(0) ?? run.start)?.runtime as Runtime)
      : await callsOf(this.sandbox).prepare(run.task.terms.image);
    const pairs = await Promise.all(
      recorded.map(async ({ number, files, execution }) => {
        const replayed = suite ? suite.get(number) : await this.execute(run, files);
        return replayed ? pairStatuses(number, execution, replayed) : [];
      }),
    );
    const compared = pairs.flat();
    const differences = compared.filter((pair) => pair.recorded !== pair.replayed);
    return {
      run: run.id,
      bundle,
      at: new Date().toISOString(),
      runner: VERSION,
      runtime,
      result: suite && compared.length === 0 ? 'inconclusive' : resultOf(differences),
      compared: compared.length,
      withheld: Math.max(0, sumOf(recorded, ({ execution }) => execution.results.length) - compared.length),
      differences,
    };
  }

  private execute({ task }: Run, files: Files): Promise<Execution> {
    if (Object.keys(files).length > 0) return executeChecks(task, files, this.sandbox);
    const key = `${task.contract} ${knownChecks(task).length}`;
    const start = this.starts.get(key) ?? executeChecks(task, {}, this.sandbox);
    this.starts.set(key, start);
    return start;
  }
}

function pairStatuses(attempt: number, recorded: Execution, replayed: Execution): Difference[] {
  const [before, now] = [recorded, replayed].map(statusesOf) as [Map<string, Status>, Map<string, Status>];
  // A sealed run's hidden checks are not executed. A suite's test that is gone or new is a difference.
  const ids = new Set([...now.keys(), ...(recorded.suite ? before.keys() : [])]);
  return [...ids].map((check) => ({
    attempt,
    check,
    recorded: before.get(check) ?? 'inconclusive',
    replayed: now.get(check) ?? 'inconclusive',
  }));
}

/** A suite can fail with every test passed, so its own verdict is compared too. */
function statusesOf({ results, suite }: Execution): Map<string, Status> {
  const statuses = new Map(results.map(({ id, status }) => [id, status]));
  const outcome = suite?.findings.outcome;
  return outcome && results.length > 0
    ? statuses.set('(the suite)', outcome === 'error' ? 'inconclusive' : outcome)
    : statuses;
}

/** A check that was recorded as inconclusive claimed nothing, so no status of the replay contradicts it. */
function resultOf(differences: Difference[]): Receipt['result'] {
  const claims = differences.filter(({ recorded }) => recorded !== 'inconclusive');
  if (claims.some(({ replayed }) => replayed !== 'inconclusive')) return 'differs';
  return claims.length > 0 ? 'inconclusive' : 'agrees';
}

export interface Recorded {
  run: Run;
  bundle: string;
  signer: string | null;
}

export type Replayed = Receipt & { task: string };

/** Returns the runs that verify, and the problems of the others, whose code is never run. */
export async function gatherRuns(
  reports: AsyncIterable<BundleReport>,
): Promise<{ runs: Recorded[]; problems: Problem[] }> {
  const runs: Recorded[] = [];
  const problems: Problem[] = [];
  for await (const { run, bundle, signer, problems: found } of reports) {
    if (run && bundle && found.length === 0) runs.push({ run, bundle, signer });
    problems.push(...found);
  }
  return { runs, problems };
}

export async function replayAll(
  runs: Recorded[],
  sandbox: Sandbox,
  sourceOf: SourceOf = () => undefined,
): Promise<Replayed[]> {
  const replayer = new Replayer(sandbox, sourceOf);
  const progress = startProgress('Replaying', runs.length);
  const limit = pLimit(sandbox.jobs * 2);
  const replayed = await limit
    .map(runs, async ({ run, bundle }) => {
      const receipt = await replayer.replay(run, bundle);
      progress.advance();
      return { task: run.task.id, ...receipt };
    })
    .finally(() => {
      limit.clearQueue();
      progress.finish();
    });
  const changes = replayed.flatMap(({ runtime }, index) => runtimeChanges(runs[index]?.run.start?.runtime, runtime));
  if (changes.length > 0) notify(describeRuntimeChanges(changes));
  return replayed;
}

export function describeReplay({ run, task, result, compared, withheld, differences }: Replayed): string {
  const sealed = withheld > 0 ? `; sealed, so public checks only (${withheld} withheld)` : '';
  const lines = differences.map(
    ({ attempt, check, recorded, replayed }) =>
      `\n  ${attempt === 0 ? 'starting code' : `attempt ${attempt}`}, ${JSON.stringify(check)}: recorded ${recorded}, now ${replayed}`,
  );
  const heading = `${result.padEnd(7)} ${run} ${task.replaceAll('\n', ' ')}: ${plural(compared, 'check')} executed again${sealed}`;
  const reason =
    result === 'agrees' && lines.length > 0 ? '\n  An inconclusive check claimed nothing, so it agrees.' : '';
  return heading + lines.join('') + reason;
}
