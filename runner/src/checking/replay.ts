import pLimit from 'p-limit';
import { sumOf } from '../../../shared/collections.ts';
import type { Files } from '../../../shared/formats/common.ts';
import type { Runtime } from '../../../shared/formats/observation.ts';
import type { Receipt } from '../../../shared/formats/receipt.ts';
import type { Execution } from '../../../shared/formats/result.ts';
import type { Run } from '../../../shared/formats/run.ts';
import { knownChecks } from '../../../shared/formats/task.ts';
import { wasRun } from '../../../shared/judge/outcome.ts';
import { plural } from '../../../shared/text.ts';
import { callsOf, type Sandbox } from '../sandbox/sandbox.ts';
import { notify, startProgress } from '../system/events.ts';
import { VERSION } from '../system/installation.ts';
import { executeChecks } from './execute.ts';
import { type Recorded, subjectOf } from './replay/recorded.ts';
import type { Sources } from './replay/sources.ts';
import { pairExecutions, resultOf } from './replay/statuses.ts';
import { describeRuntimeChanges, runtimeChanges } from './runtime-changes.ts';

/** Executes recorded runs again. It calls no model. */
export class Replayer {
  /** Runs of one task share their starting code, which is executed once. */
  private readonly starts = new Map<string, Promise<Execution>>();

  constructor(private readonly sandbox: Sandbox) {}

  /** `source` is where a suite run's repository is. */
  async replay(run: Run, bundle: string, source?: string): Promise<Receipt> {
    const recorded = [{ number: 0, proposal: { files: {} }, execution: run.start }, ...run.attempts].flatMap(
      ({ number, proposal, execution }) => (proposal && execution ? { number, files: proposal.files, execution } : []),
    );
    const suite =
      run.task.terms.suite && (await (await import('./suite/replay.ts')).replaySuite(run, source, this.sandbox));
    const runtime = suite
      ? ((suite.get(0) ?? run.start)?.runtime as Runtime)
      : await callsOf(this.sandbox).prepare(run.task.terms.image);
    const pairs = await Promise.all(
      recorded.map(async ({ number, files, execution }) => {
        const replayed = suite ? suite.get(number) : await this.execute(run, files, execution);
        return replayed ? pairExecutions(number, execution, replayed) : [];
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
      withheld: Math.max(
        0,
        sumOf(recorded, ({ execution }) => execution.results.filter(wasRun).length) - compared.length,
      ),
      differences,
    };
  }

  /** A check that the record says was not run claims nothing, so it is left out. */
  private execute({ task }: Run, files: Files, { results }: Execution): Promise<Execution> {
    if (Object.keys(files).length > 0) return executeChecks(task, files, this.sandbox);
    const skipped = new Set(results.filter((result) => !wasRun(result)).map(({ id }) => id));
    const checks = knownChecks(task).filter(({ id }) => !skipped.has(id));
    const key = JSON.stringify([task.contract, checks.map(({ id }) => id)]);
    const start = this.starts.get(key) ?? executeChecks(task, {}, this.sandbox, { checks });
    this.starts.set(key, start);
    return start;
  }
}

/** `task` is a run's task, or a change's title. */
export type Replayed = Receipt & { task: string };

export async function replayAll(
  records: Recorded[],
  sandbox: Sandbox,
  sources: Sources = new Map(),
): Promise<Replayed[]> {
  const replayer = new Replayer(sandbox);
  const replay = async (record: Recorded): Promise<Receipt> => {
    const source = sources.get(record.bundle);
    if (record.kind === 'run') return replayer.replay(record.run, record.bundle, source);
    const { receiptOfChange } = await import('./replay/change.ts');
    return receiptOfChange(record.change, record.bundle, source as string, sandbox);
  };
  const progress = startProgress('Replaying', records.length);
  const limit = pLimit(sandbox.jobs * 2);
  const changes: ReturnType<typeof runtimeChanges> = [];
  const replayed = await limit
    .map(records, async (record) => {
      const receipt = await replay(record);
      changes.push(
        ...runtimeChanges(record.kind === 'run' ? record.run.start?.runtime : record.change.runtime, receipt.runtime),
      );
      progress.advance();
      return { task: subjectOf(record), ...receipt };
    })
    .finally(() => {
      limit.clearQueue();
      progress.finish();
    });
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
