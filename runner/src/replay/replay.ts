import type { Files } from '../../../shared/formats/common.ts';
import type { Receipt } from '../../../shared/formats/receipt.ts';
import type { Execution } from '../../../shared/formats/result.ts';
import type { Run } from '../../../shared/formats/run.ts';
import { knownChecks } from '../../../shared/formats/task.ts';
import { executeChecks } from '../checking/execute.ts';
import { VERSION } from '../installation.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';

type Difference = Receipt['differences'][number];

/** Executes recorded runs again. It calls no model. */
export class Replayer {
  /** Runs of one task share their starting code, which is executed once. */
  private readonly starts = new Map<string, Promise<Execution>>();

  constructor(private readonly sandbox: Sandbox) {}

  async replay(run: Run, bundle: string): Promise<Receipt> {
    const recorded = [{ number: 0, proposal: { files: {} }, execution: run.start }, ...run.attempts].flatMap(
      ({ number, proposal, execution }) => (proposal && execution ? { number, files: proposal.files, execution } : []),
    );
    const runtime = await this.sandbox.prepare(run.task.terms.image);
    const pairs = await Promise.all(
      recorded.map(async ({ number, files, execution }) =>
        pairStatuses(number, execution, await this.execute(run, files)),
      ),
    );
    const compared = pairs.flat();
    const differences = compared.filter((pair) => pair.recorded !== pair.replayed);
    return {
      run: run.id,
      bundle,
      at: new Date().toISOString(),
      runner: VERSION,
      runtime,
      result: resultOf(differences),
      compared: compared.length,
      withheld: recorded.length * run.task.terms.outline.length - compared.length,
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
  const before = new Map(recorded.results.map(({ id, status }) => [id, status]));
  return replayed.results.map(({ id, status }) => ({
    attempt,
    check: id,
    recorded: before.get(id) ?? 'inconclusive',
    replayed: status,
  }));
}

/** A check that was recorded as inconclusive claimed nothing, so no status of the replay contradicts it. */
function resultOf(differences: Difference[]): Receipt['result'] {
  const claims = differences.filter(({ recorded }) => recorded !== 'inconclusive');
  if (claims.some(({ replayed }) => replayed !== 'inconclusive')) return 'differs';
  return claims.length > 0 ? 'inconclusive' : 'agrees';
}
